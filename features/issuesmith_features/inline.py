"""Runs jobs one at a time in the calling process, with no Redis or Celery."""

import asyncio
import sys
from collections import deque
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass, field

from issuesmith.errors import IssuesmithError
from issuesmith.github.connection import GitHub
from issuesmith.github.errors import RateLimitError, TransientError
from issuesmith.jobs import Job, JobResult
from issuesmith.settings import Settings
from issuesmith.state.base import StateStore
from issuesmith.state.memory import MemoryStateStore
from issuesmith_features.context import JobContext, ModelRequiredError
from issuesmith_features.dispatch import run_handlers
from issuesmith_features.feature import Registry
from issuesmith_features.registry import REGISTRY
from issuesmith_models.registry import Models

MAX_RATE_LIMIT_WAIT_SECONDS = 120


@dataclass(kw_only=True)
class InlineQueue:
    """A `JobQueue` for the features' jobs. Nothing outlives it, so a failed job is `stopped`."""

    settings: Settings
    github: GitHub
    models: Models | None
    """With None, the first job that needs a model and all later ones stay in `pending_jobs`."""
    state_store: StateStore = field(default_factory=MemoryStateStore)
    registry: Registry = REGISTRY
    retry_delays: Sequence[float] = (10, 20, 40)
    """Seconds before each retry. GitHub can still apply a failed write for up to 10 seconds."""
    max_job_count: int = sys.maxsize
    pending_jobs: deque[Job] = field(default_factory=deque, init=False)
    _job_ids: set[str] = field(default_factory=set, init=False)

    async def enqueue_job(self, job: Job) -> bool:
        if job.id in self._job_ids:
            return False
        self._job_ids.add(job.id)
        self.pending_jobs.append(job)
        return True

    async def run_jobs(self, jobs: Iterable[Job]) -> AsyncIterator[tuple[Job, JobResult]]:
        """Run `jobs` and the jobs that they enqueue, and yield each one that has a result."""
        for job in jobs:
            await self.enqueue_job(job)
        for _ in range(self.max_job_count):
            if not self.pending_jobs:
                return
            job = self.pending_jobs.popleft()
            try:
                result = await self._run_with_retries(job)
            except ModelRequiredError:
                self.pending_jobs.appendleft(job)
                return
            except IssuesmithError as error:
                result = JobResult.from_error("stopped", error)
            if result:
                yield job, result

    async def _run_with_retries(self, job: Job) -> JobResult | None:
        context = JobContext(
            job=job,
            settings=self.settings,
            registry=self.registry,
            state_store=self.state_store,
            queue=self,
            github=self.github,
            models=self.models,
        )
        for delay_seconds in self.retry_delays:
            try:
                return await run_handlers(context)
            except TransientError:
                await asyncio.sleep(delay_seconds)
            except RateLimitError as error:
                if error.wait > MAX_RATE_LIMIT_WAIT_SECONDS:
                    raise
                await asyncio.sleep(error.wait)
        return await run_handlers(context)
