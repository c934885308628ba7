"""The clustering methods that `--method` chooses from. `catalogue` lists them."""
