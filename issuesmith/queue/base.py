"""The interface through which jobs enqueue other jobs."""

from typing import Protocol

from issuesmith.jobs import Job


class JobQueue(Protocol):
    async def enqueue_job(self, job: Job) -> bool:
        """Queue `job`. Return False if it duplicates an unfinished or done job."""
