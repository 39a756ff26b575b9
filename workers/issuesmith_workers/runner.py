"""Runs a job: claims it, renews its lease, and records its result."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from contextvars import ContextVar
from typing import Any

from redis import RedisError

from issuesmith.errors import IssuesmithError
from issuesmith.github.connection import GitHub
from issuesmith.github.credentials import load_app_credentials
from issuesmith.github.errors import RateLimitError
from issuesmith.jobs import AccessChanged, CommandJob, Job, JobResult, PurgeData, Queue, Redeliver
from issuesmith.logs import log_fields
from issuesmith.queue.connection import Store
from issuesmith.queue.history import JobHistoryEntry
from issuesmith.queue.outbox import CRASHED, JobRecord, LeaseLostError
from issuesmith.settings import Settings
from issuesmith.state.rate_limiter import RedisRateLimiter
from issuesmith.stored_credentials import apply_stored_credentials
from issuesmith_features import commands
from issuesmith_features.context import ModelRequiredError
from issuesmith_features.dispatch import Handler, load_handlers, run_handlers
from issuesmith_features.feature import Registry
from issuesmith_features.registry import REGISTRY
from issuesmith_models.registry import Models
from issuesmith_workers import installations, redelivery
from issuesmith_workers.context import WorkerContext
from issuesmith_workers.failures import MAX_CRASH_COUNT, RetryDecision, get_retry_decision

log = logging.getLogger(__name__)

# These jobs maintain the deployment itself, so they belong to no feature.
_WORKER_HANDLERS: dict[type[Job], Callable[[WorkerContext[Any]], Awaitable[JobResult | None]]] = {
    PurgeData: installations.purge_data,
    AccessChanged: installations.handle_access_change,
    Redeliver: redelivery.redeliver_failures,
}

# Jobs share the GitHub client, and each runs in a task of its own.
_current_record: ContextVar[JobRecord] = ContextVar("record")


class _LeaseCheckingRateLimiter(RedisRateLimiter):
    """Rejects requests while writes are paused, and writes after the job's lease is lost."""

    def __init__(self, store: Store, settings: Settings) -> None:
        super().__init__(store.state, settings)
        self._outbox = store.outbox

    async def before_request(
        self,
        installation_id: int,
        *,
        write: bool,
        repository_id: int | None = None,
        delete: bool = False,
    ) -> None:
        await super().before_request(
            installation_id, write=write, repository_id=repository_id, delete=delete
        )
        # Reads wait too: a job that cannot write would spend the rate limit on every attempt.
        if await self._outbox.is_paused():
            raise RateLimitError("the operator paused all writes", wait=self._outbox.lease_seconds)
        if write:
            await self._outbox.renew_lease(_current_record.get())


class Runner:
    """Runs a worker process's jobs concurrently, on one event loop."""

    def __init__(
        self,
        settings: Settings,
        *,
        models: Models | None,
        registry: Registry = REGISTRY,
        perform: Handler = run_handlers,
    ) -> None:
        self._settings = settings
        self._models = models
        self._registry = registry
        self._feature_handler = perform
        load_handlers(registry)  # Import them before any job's time limit starts.
        self._store = Store(settings)
        self._outbox = self._store.outbox
        self._rate_limiter = _LeaseCheckingRateLimiter(self._store, settings)
        self._github: GitHub | None = None
        self._connections = AsyncExitStack()

    async def run(self, job_id: str, queue: Queue) -> None:
        """Run the job once. After any failure its record remains and becomes due again."""
        try:
            if record := await self._outbox.claim_job(job_id, queue):
                await self._run_claimed_job(record)
        except LeaseLostError:
            log.warning("job %s was dropped, or passed to another worker, while it ran", job_id)
        except RedisError as error:
            log.warning("job %s will run again: Redis failed (%s)", job_id, type(error).__name__)

    async def close(self) -> None:
        await self._connections.aclose()
        await self._store.close()

    async def _run_claimed_job(self, record: JobRecord) -> None:
        start_time = time.monotonic()
        try:
            job = self._registry.parse_job(record.message)
        except IssuesmithError as error:
            log.error("job %s is dead-lettered: %s", record.id, error)
            await self._outbox.dead_letter_job(record, str(error))
            return
        with log_fields(delivery=job.delivery, job=record.id):
            async with self._hold_lease(record):
                outcome = await self._attempt_job(record, job)
            if isinstance(outcome, RetryDecision):
                await self._reschedule_job(job, outcome)
            elif outcome is None:
                await self._outbox.finish_job(record, remember=False)
            else:
                await self._record_result(record, job, outcome, time.monotonic() - start_time)

    async def _attempt_job(self, record: JobRecord, job: Job) -> JobResult | RetryDecision | None:
        _current_record.set(record)
        if record.strikes >= MAX_CRASH_COUNT:
            # Above MAX_CRASH_COUNT, posting the failure reply has itself crashed a worker.
            if isinstance(job, CommandJob) and record.strikes == MAX_CRASH_COUNT:
                await self._report_command_failure(record, job)
            return JobResult("set_aside", "crashed", record.reason)
        if record.reason == CRASHED:
            log.warning("%s starts again: %s", job, record.reason)
        context = None
        try:
            context = await self._create_context(record, job)
            if rejection := await installations.check_owner(context):
                return rejection
            return await _WORKER_HANDLERS.get(type(job), self._feature_handler)(context)
        except LeaseLostError, RedisError:
            raise
        except Exception as error:
            if not isinstance(error, IssuesmithError | ModelRequiredError):
                log.exception("%s failed", job)
            if context and context.cached_fingerprints:
                record = record.model_copy(update={"queue": Queue.QUICK})
            return get_retry_decision(record, error, lease_seconds=self._outbox.lease_seconds)

    async def _report_command_failure(self, record: JobRecord, job: CommandJob) -> None:
        try:
            await commands.report_command_failure(await self._create_context(record, job))
        except LeaseLostError, RedisError:
            raise
        except Exception as error:
            log.warning("%s gets no reply (%s)", job, type(error).__name__)

    async def _create_context[J: Job](self, record: JobRecord, job: J) -> WorkerContext[J]:
        if self._github is None or not self._settings.app_id:
            self._settings = settings = apply_stored_credentials(self._settings)
            await self._connections.aclose()
            self._github = await self._connections.enter_async_context(
                GitHub(
                    settings.github_api_url,
                    credentials=load_app_credentials(settings),
                    pacer=self._rate_limiter,
                )
            )
        return WorkerContext(
            job=job,
            enqueued_ms=record.accepted,
            settings=self._settings,
            registry=self._registry,
            store=self._store,
            state_store=self._store.state,
            queue=self._outbox,
            github=self._github,
            models=self._models,
        )

    @asynccontextmanager
    async def _hold_lease(self, record: JobRecord) -> AsyncIterator[None]:
        released = asyncio.Event()

        async def renew_until_released() -> None:
            with suppress(LeaseLostError):
                while not released.is_set():
                    try:
                        await asyncio.wait_for(released.wait(), self._outbox.lease_seconds / 4)
                    except TimeoutError:
                        with suppress(RedisError):
                            await self._outbox.renew_lease(record)

        renewal_task = asyncio.create_task(renew_until_released())
        try:
            yield
        finally:
            released.set()
            await renewal_task

    async def _reschedule_job(self, job: Job, retry: RetryDecision) -> None:
        await self._outbox.reschedule_job(retry.entry, delay=retry.delay, keep_lock=retry.keep_lock)
        if retry.delay:
            log.info("%s waits %.0f s: %s", job, retry.delay, retry.entry.reason)
        else:
            log.debug("%s moves to the %s queue", job, retry.entry.queue)

    async def _record_result(
        self, record: JobRecord, job: Job, result: JobResult, duration_seconds: float
    ) -> None:
        if result.status == "set_aside":
            await self._outbox.dead_letter_job(record, result.message)
        else:
            await self._outbox.finish_job(record, remember=result.status == "done")
        level = {"set_aside": logging.ERROR, "stopped": logging.WARNING}.get(result.status)
        status = result.status.replace("_", " ")
        log.log(
            level or logging.INFO,
            "%s %s (%.1f s): %s",
            job,
            status,
            duration_seconds,
            result.message,
        )
        await self._store.history.record(JobHistoryEntry.from_job(job, result, duration_seconds))
