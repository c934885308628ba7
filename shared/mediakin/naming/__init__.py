"""Names for clusters, made from the terms of their texts."""
