"""The classifier: from labels for some objects of a result to labels for the others."""
