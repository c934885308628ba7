"""Sources to objects, split by medium into shards."""
