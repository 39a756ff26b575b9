"""The context of a job on a Celery worker."""

from dataclasses import dataclass

from issuesmith.jobs import Job
from issuesmith.queue.connection import Store
from issuesmith_features.context import JobContext


@dataclass(frozen=True, kw_only=True)
class WorkerContext[J: Job](JobContext[J]):
    """Adds what only the workers' own jobs use: Redis, the outbox and the history."""

    store: Store
    enqueued_ms: int
    """When the job was enqueued, in milliseconds since the epoch."""
