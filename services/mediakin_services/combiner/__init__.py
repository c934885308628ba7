"""One fuzzy matrix, with its names, exemplars and report."""
