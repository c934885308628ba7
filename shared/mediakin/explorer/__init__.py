"""The page in which people look through a result, and the data that it shows."""
