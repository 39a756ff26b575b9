"""Batches the jobs that arrive during a Redis write into one round trip and one fsync."""

import asyncio
from collections.abc import Sequence

from issuesmith.jobs import Job
from issuesmith.queue.outbox import JobOutbox


class EnqueueBatcher:
    """Adds no delay when no write is in progress."""

    def __init__(self, outbox: JobOutbox) -> None:
        self._outbox = outbox
        self._write_lock = asyncio.Lock()
        self._pending_batch: tuple[list[Job], asyncio.Task[list[bool]]] | None = None

    async def enqueue_jobs(self, jobs: Sequence[Job]) -> list[bool]:
        """Enqueue `jobs` as `Ledger.accept_all` does, and return once Redis has stored them."""
        if self._pending_batch is None:
            batch: list[Job] = []
            self._pending_batch = batch, asyncio.create_task(self._write_batch(batch))
        batch, write_task = self._pending_batch
        result_slice = slice(len(batch), len(batch) + len(jobs))
        batch += jobs
        return (await asyncio.shield(write_task))[result_slice]

    async def _write_batch(self, batch: list[Job]) -> list[bool]:
        async with self._write_lock:
            self._pending_batch = None
            return await self._outbox.enqueue_jobs(batch)
