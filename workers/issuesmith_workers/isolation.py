"""Decides which jobs may run concurrently in one process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from issuesmith.errors import IssuesmithError
from issuesmith.queue.outbox import JobRecord
from issuesmith_features.registry import REGISTRY


class ReadWriteLock:
    """A first-in, first-out lock with shared and exclusive modes."""

    def __init__(self) -> None:
        self._entry_lock = asyncio.Lock()
        self._holder_count = 0
        self._released = asyncio.Event()

    @asynccontextmanager
    async def acquire(self, *, exclusive: bool) -> AsyncIterator[None]:
        async with self._entry_lock:
            if exclusive:
                while self._holder_count:
                    self._released.clear()
                    await self._released.wait()
                yield
                return
            self._holder_count += 1
        try:
            yield
        finally:
            self._holder_count -= 1
            self._released.set()


def get_serial_group(entry: JobRecord, *, has_models: bool) -> str | None:
    """Return the job's group, if it has one. A process runs one job per group at a time.

    These jobs are slow and cannot be batched, so several would occupy every thread.
    """
    with suppress(IssuesmithError):
        job = REGISTRY.parse_job(entry.message)
        if job.is_background:
            return "background"
        if has_models and job.is_slow:
            return "slow"
    return None
