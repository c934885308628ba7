"""Submitted jobs: their states in the store, and what runs next. Shared by both backends."""
