"""Labels for every object, from labels for some."""
