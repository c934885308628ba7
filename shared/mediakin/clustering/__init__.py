"""The mathematics: from each medium's features to one fuzzy clustering."""
