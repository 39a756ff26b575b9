"""The job history: the most recent results in full, and counters for all of them."""

import time
from collections.abc import Callable
from typing import Any, Self

from pydantic import BaseModel
from redis.asyncio import Redis

from issuesmith.jobs import Job, JobResult, JobStatus, PurgeData
from issuesmith.state.keys import DAY, HOUR, PREFIX

MAX_HISTORY_ENTRIES = 500
HISTORY_TTL_SECONDS = 7 * DAY

_ENTRIES_KEY = f"{PREFIX}outcomes"
_TOTALS_KEY = f"{PREFIX}totals"


class JobHistoryEntry(BaseModel):
    job_id: str
    kind: str
    delivery: str
    installation_id: int = 0
    repository_id: int = 0
    place: str = ""
    status: JobStatus
    code: str = ""
    reason: str
    finished: float
    """Seconds since the epoch."""
    seconds: float
    """The duration of the last attempt."""

    @classmethod
    def from_job(cls, job: Job, result: JobResult, seconds: float) -> Self:
        """Build the entry for a job that has just ended."""
        # A purge job must not record the account whose data it deleted.
        target = (
            {} if isinstance(job, PurgeData) else {**job.model_dump(), "place": job.display_target}
        )
        identity = {"job_id": job.id, "kind": job.kind, "delivery": job.delivery}
        outcome = {"status": result.status, "code": result.code, "reason": result.message}
        timing = {"finished": time.time(), "seconds": seconds}
        return cls.model_validate(target | identity | outcome | timing)


class Total(BaseModel):
    kind: str
    status: JobStatus
    count: int
    seconds: float


class JobHistory:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def record(self, entry: JobHistoryEntry) -> None:
        """Append `entry`, trim the history and increment the counters."""
        hour_key = _build_hour_key(entry.finished)
        async with self._redis.pipeline() as pipe:
            pipe.zadd(_ENTRIES_KEY, {entry.model_dump_json(): entry.finished})
            pipe.zremrangebyrank(_ENTRIES_KEY, 0, -MAX_HISTORY_ENTRIES - 1)
            pipe.zremrangebyscore(_ENTRIES_KEY, 0, entry.finished - HISTORY_TTL_SECONDS)
            pipe.expire(_ENTRIES_KEY, HISTORY_TTL_SECONDS)
            pipe.hincrby(hour_key, entry.status)
            pipe.expire(hour_key, 2 * DAY)
            pipe.hincrby(_TOTALS_KEY, f"{entry.kind}:{entry.status}:count")
            pipe.hincrbyfloat(_TOTALS_KEY, f"{entry.kind}:{entry.status}:seconds", entry.seconds)
            await pipe.execute()

    async def list_recent(self, count: int = MAX_HISTORY_ENTRIES) -> list[JobHistoryEntry]:
        """Return at most `count` entries, newest first."""
        rows: Any = await self._redis.zrevrange(_ENTRIES_KEY, 0, count - 1)
        return [JobHistoryEntry.model_validate_json(row) for row in rows]

    async def get_hourly_counts(self) -> dict[int, dict[str, int]]:
        """Return the job count by status for each of the last 24 hours, keyed by its start."""
        current_hour = int(time.time()) // HOUR * HOUR
        hours = range(current_hour - 23 * HOUR, current_hour + 1, HOUR)
        async with self._redis.pipeline(transaction=False) as pipe:
            for hour in hours:
                pipe.hgetall(_build_hour_key(hour))
            counts = await pipe.execute()
        return {
            hour: {status: int(count) for status, count in row.items()}
            for hour, row in zip(hours, counts, strict=True)
        }

    async def get_totals(self) -> list[Total]:
        """Return the all-time job count and duration for each kind and status."""
        fields: Any = await self._redis.hgetall(_TOTALS_KEY)
        rows: dict[tuple[str, str], dict[str, str]] = {}
        for name, value in sorted(fields.items()):
            kind, status, metric = name.split(":")
            rows.setdefault((kind, status), {"kind": kind, "status": status})[metric] = value
        return [Total.model_validate(row) for row in rows.values()]

    async def delete_entries(self, predicate: Callable[[JobHistoryEntry], bool]) -> None:
        """Delete the entries that match `predicate`."""
        rows: Any = await self._redis.zrange(_ENTRIES_KEY, 0, -1)
        if matches := [row for row in rows if predicate(JobHistoryEntry.model_validate_json(row))]:
            await self._redis.zrem(_ENTRIES_KEY, *matches)


def _build_hour_key(timestamp: float) -> str:
    return f"{PREFIX}hour:{int(timestamp) // HOUR}"
