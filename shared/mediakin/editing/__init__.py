"""A user's corrections: kept as a list, and replayed over whatever the model finds."""
