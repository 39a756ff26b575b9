"""The Celery app and its jobs."""
