"""URLs and sitemaps to stored pages and media."""
