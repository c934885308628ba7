"""Finding objects by examples of any medium, in the index that the indexer builds."""
