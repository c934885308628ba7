"""Bytes, arrays and tables by key, in a folder or a bucket."""
