"""Runs the pipeline's tasks, in local processes or on Celery workers."""
