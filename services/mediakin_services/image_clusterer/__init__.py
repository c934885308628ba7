"""The image features of a collection, and their own clustering."""
