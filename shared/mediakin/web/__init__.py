"""What the crawler and the separator both know about the web."""
