"""The audio features of a collection, and their own clustering."""
