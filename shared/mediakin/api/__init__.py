"""What users call: `run`, `add`, `load`, and the `Result` that they hold."""
