"""The video features of a collection, and their own clustering."""
