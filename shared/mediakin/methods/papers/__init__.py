"""Published methods that the default is measured against."""
