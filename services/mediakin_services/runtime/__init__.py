"""The Celery executor, its workers, and `mediakin up`."""
