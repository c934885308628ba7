"""Listing what folders, manifests and zips hold: for the separator, and for uploading."""
