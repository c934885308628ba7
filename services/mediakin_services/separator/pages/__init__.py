"""Web pages to objects: crawled, saved or archived."""
