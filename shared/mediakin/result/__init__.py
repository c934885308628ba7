"""The folder that a run produces: its files, how they are read, and how they get there."""
