"""Work in child processes, so that a crash or a hang costs only that work."""
