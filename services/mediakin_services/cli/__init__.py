"""The mediakin command."""
