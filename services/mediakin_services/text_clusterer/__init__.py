"""The text features of a collection, and their own clustering."""
