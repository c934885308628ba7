"""The papers' own features, which need no model. What they learn comes from the collection."""
