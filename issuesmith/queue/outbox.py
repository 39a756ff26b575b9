"""The job outbox: a durable record of every unfinished job.

Celery on Redis can lose a message when a process is killed, so a job is a record that stays until
a worker finishes it, and the message only holds its id. Messages are published after the record
commits. Every record has a time in one due-time set, and `sweep` republishes the overdue ones:

    queued    if its message was consumed or never published, and no worker claimed it
    running   if its worker stopped renewing the lease
    waiting   when the delay has elapsed

A claim acquires the job's lease and its lock together, and they expire together.
"""

import json
import logging
import secrets
import time
from collections.abc import Sequence
from importlib.resources import files
from itertools import batched, compress
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict
from redis import RedisError
from redis.asyncio import Redis

from issuesmith.jobs import InstallationJob, Job, Queue, parse_base_job
from issuesmith.queue.broker import BACKGROUND_PRIORITY, PRIORITIES, Broker, TaskMessage
from issuesmith.state.keys import DAY, PREFIX

log = logging.getLogger(__name__)

DEAD_LETTER_TTL_SECONDS = 30 * DAY
# GitHub Enterprise Server can redeliver a webhook for this long.
DEDUPLICATION_TTL_SECONDS = 7 * DAY
CRASHED = "its worker died or ran out of time; check the memory and the log"

_SCRIPT = files(__package__).joinpath("outbox.lua").read_text(encoding="utf-8")
_REQUEUE_BATCH_SIZE = 500
_BATCH_SIZE = 250
# Each backlog name, with the priority of its first job.
_BACKLOG_PRIORITIES = {"urgent": 0, "other": 1, "background": BACKGROUND_PRIORITY}


class LeaseLostError(Exception):
    """The job was dropped, or reassigned to another worker, while this worker ran it."""


class JobRecord(BaseModel):
    """A job record. The field names are those of its Redis hash."""

    model_config = ConfigDict(frozen=True)

    id: str
    message: str
    state: Literal["queued", "running", "waiting", "aside"]
    queue: Queue
    accepted: int
    """Milliseconds since the epoch."""
    strikes: int
    """Attempts that crashed the worker or raised an unexpected exception."""
    outages: int
    """Attempts that failed with a transient GitHub error."""
    reason: str
    holder: str = ""
    next_attempt_ms: int | None = None
    """When a waiting job is due, in milliseconds since the epoch."""

    @property
    def title(self) -> str:
        return str(parse_base_job(self.message) or "a job of another version")


class JobOutbox:
    def __init__(self, redis: Redis, broker: Broker, *, lease_seconds: float) -> None:
        self.lease_seconds = lease_seconds
        self._redis = redis
        self._broker = broker
        self._script = redis.register_script(_SCRIPT)
        self._last_received: dict[str, tuple[TaskMessage, float]] = {}

    async def enqueue_job(self, job: Job) -> bool:
        """Record and queue `job`. Return False if it duplicates an unfinished or done job."""
        return (await self.enqueue_jobs([job]))[0]

    async def enqueue_jobs(self, jobs: Sequence[Job]) -> list[bool]:
        """Accept each of `jobs` in order, in one transaction."""
        return list(await self._run_script("accept", jobs=list(map(_build_record, jobs))))

    def record_receipt(self, message: TaskMessage) -> None:
        """Record this process's position in the queue, from which `sweep` infers lost messages."""
        self._last_received[message.queue] = message, time.monotonic()

    async def claim_job(self, job_id: str, queue: Queue) -> JobRecord | None:
        """Acquire a job's lease. Return None for a duplicate message or if the lock is held."""
        record = await self._run_script(
            "claim",
            id=job_id,
            queue=queue,
            holder=secrets.token_hex(8),
            delay=_to_milliseconds(self.lease_seconds / 30),
        )
        return JobRecord.model_validate(record) if record else None

    async def defer_job(self, job_id: str, *, delay_seconds: float) -> None:
        """Delay a queued job without counting an attempt."""
        await self._run_script("defer", id=job_id, delay=_to_milliseconds(delay_seconds))

    async def renew_lease(self, entry: JobRecord) -> None:
        await self._run_with_lease("renew", entry)

    async def finish_job(self, entry: JobRecord, *, remember: bool) -> None:
        """Delete the job. With `remember`, a repeated delivery does not run it again."""
        ttl_seconds = DEDUPLICATION_TTL_SECONDS if remember else 0
        await self._run_with_lease("finish", entry, ttl=ttl_seconds)

    async def reschedule_job(
        self, entry: JobRecord, *, delay: float = 0, keep_lock: bool = False
    ) -> None:
        """Reschedule the job after `delay` seconds, with `entry`'s queue, counts and reason."""
        fields = entry.model_dump(include={"queue", "strikes", "outages", "reason"})
        await self._run_with_lease(
            "reschedule", entry, delay=_to_milliseconds(delay), keep_lock=keep_lock, **fields
        )

    async def dead_letter_job(self, entry: JobRecord, reason: str) -> None:
        """Dead-letter the job."""
        await self._run_with_lease("dead_letter", entry, reason=reason, ttl=DEAD_LETTER_TTL_SECONDS)

    async def retry_job(self, job_id: str) -> bool:
        """Queue a dead-lettered or waiting job now. Return False if `job_id` is neither."""
        return bool(await self._run_script("retry", id=job_id))

    async def retry_all(self, entries: Sequence[JobRecord]) -> list[JobRecord]:
        """Retry `entries` in order. Return those that were still dead-lettered or waiting."""
        return await self._apply_to_each("retry", entries)

    async def drop_all(self, entries: Sequence[JobRecord]) -> list[JobRecord]:
        """Delete `entries`. Return those that still existed."""
        return await self._apply_to_each("drop", entries)

    async def requeue_due_jobs(self) -> None:
        """Republish overdue jobs. Any number of workers may call this concurrently."""
        job_count = _REQUEUE_BATCH_SIZE
        while job_count == _REQUEUE_BATCH_SIZE:
            job_count = await self._run_script(
                "requeue_due",
                limit=_REQUEUE_BATCH_SIZE,
                crash_reason=CRASHED,
                positions=await self._get_queue_positions(),
            )

    async def find_job(self, job_id: str) -> JobRecord | None:
        return next(iter(await self._read_records([job_id])), None)

    async def list_dead_letters(self) -> list[JobRecord]:
        """Return the dead-lettered jobs, newest first."""
        return await self._read_records(await self._redis.zrevrange(f"{PREFIX}aside", 0, -1))

    async def list_unfinished_jobs(self, installation_id: int | None = None) -> list[JobRecord]:
        """Return the queued, running and waiting jobs of `installation_id`, or of all."""
        if installation_id is None:
            return await self._read_records(await self._redis.zrange(f"{PREFIX}due", 0, -1))
        keys = [_build_backlog_key(installation_id, name) for name in _BACKLOG_PRIORITIES]
        return await self._read_records(list(await self._redis.sunion(keys)))

    async def get_queue_length(self, queue: Queue) -> int:
        return await self._broker.count_messages(queue)

    async def pause(self) -> None:
        await self._run_script("pause")

    async def resume(self) -> None:
        await self._redis.delete(f"{PREFIX}paused")

    async def is_paused(self) -> bool:
        return bool(await self._redis.exists(f"{PREFIX}paused"))

    async def _get_queue_positions(self) -> dict[str, dict[str, int]]:
        """Return how far each queue is known to be consumed, and the age of that observation."""
        observations = dict(self._last_received)
        for queue in Queue:
            observed_at = time.monotonic()
            if not await self._broker.count_messages(queue):
                observations[queue] = TaskMessage("", queue, len(PRIORITIES), 0), observed_at
        return {
            queue: {
                "priority": message.priority,
                "sent_ms": message.sent_ms,
                "age_ms": _to_milliseconds(time.monotonic() - observed_at),
            }
            for queue, (message, observed_at) in observations.items()
        }

    async def _read_records(self, job_ids: Sequence[Any]) -> list[JobRecord]:
        """Read in batches, because parsing a reply per field would block the event loop."""
        entries: list[JobRecord] = []
        for batch in batched(job_ids, _BATCH_SIZE, strict=False):
            entries += map(JobRecord.model_validate, await self._run_script("read", ids=batch))
        return entries

    async def _apply_to_each(self, action: str, entries: Sequence[JobRecord]) -> list[JobRecord]:
        """Apply `action` in batches, because a durable Redis syncs to disk after each script."""
        changed_records: list[JobRecord] = []
        for batch in batched(entries, _BATCH_SIZE, strict=False):
            job_ids = [entry.id for entry in batch]
            results = await self._run_script("apply_to_each", action=action, ids=job_ids)
            changed_records += compress(batch, results)
        return changed_records

    async def _run_with_lease(self, operation: str, entry: JobRecord, **arguments: object) -> None:
        if not await self._run_script(operation, id=entry.id, holder=entry.holder, **arguments):
            raise LeaseLostError

    async def _run_script(self, operation: str, **arguments: object) -> Any:
        """Run one operation of outbox.lua, then publish the messages that it queued."""
        arguments |= {
            "lease": _to_milliseconds(self.lease_seconds),
            "background_priority": BACKGROUND_PRIORITY,
        }
        reply = await self._script(args=[PREFIX, operation, json.dumps(arguments)])
        result, rows = json.loads(reply)
        if rows:
            try:
                await self._broker.publish([TaskMessage(*row) for row in rows])
            except RedisError as error:
                log.warning(
                    "publishing failed (%s); a worker will republish %d stored jobs",
                    type(error).__name__,
                    len(rows),
                )
        return result


def _build_record(job: Job) -> dict[str, object]:
    installation_id = job.installation_id if isinstance(job, InstallationJob) else 0
    backlog_name = "background" if job.is_background else "urgent" if job.is_urgent else "other"
    return {
        "id": job.id,
        "message": job.model_dump_json(),
        "lock_name": job.lock_key,
        "queue": job.initial_queue,
        "backlog": _build_backlog_key(installation_id, backlog_name),
        "best_priority": _BACKLOG_PRIORITIES[backlog_name],
    }


def _build_backlog_key(installation_id: int, backlog_name: str) -> str:
    return f"{PREFIX}backlog:{installation_id}:{backlog_name}"


def _to_milliseconds(seconds: float) -> int:
    return max(0, round(seconds * 1000))
