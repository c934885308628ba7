"""Jobs: their store, their plan, and the executor that needs no server."""
