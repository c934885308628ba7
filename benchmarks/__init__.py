"""Quality and speed beside the peers. Run a module with `python -m benchmarks.NAME`."""
