"""Listing what folders, manifests, archives and buckets hold, for the separator and for uploads."""
