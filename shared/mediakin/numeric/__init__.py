"""Array routines that know nothing of objects, media or files."""
