"""Builds the relationship network, its categories, and the index that search reads."""
