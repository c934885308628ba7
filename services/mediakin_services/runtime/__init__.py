"""The Celery backend, its workers, and `mediakin up`."""
