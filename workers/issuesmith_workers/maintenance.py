"""Each worker's periodic maintenance: requeueing, heartbeats and redelivery checks."""

import asyncio
import logging
import secrets
from contextlib import suppress

from redis import RedisError

from issuesmith.jobs import Queue, Redeliver
from issuesmith.queue.connection import Store
from issuesmith.queue.heartbeats import WorkerInfo
from issuesmith.settings import Settings

log = logging.getLogger(__name__)

HEARTBEAT_TTL_SECONDS = 10


class MaintenanceLoop:
    def __init__(self, settings: Settings, store: Store, worker: WorkerInfo) -> None:
        self._settings = settings
        self._store = store
        self._worker = worker
        self._is_first_check = True

    async def run_until(self, stop_event: asyncio.Event) -> None:
        """Run the maintenance tasks at least once a second until `stop_event` is set."""
        while not stop_event.is_set():
            try:
                await self._run_tasks()
            except RedisError as error:
                log.debug("maintenance will be retried: Redis failed (%s)", type(error).__name__)
            except Exception:
                log.exception("maintenance failed and will be retried")
            with suppress(TimeoutError):
                await asyncio.wait_for(stop_event.wait(), min(self._settings.lease_seconds / 8, 1))
        with suppress(RedisError):
            await self._store.workers.unregister_worker(self._worker)

    async def _run_tasks(self) -> None:
        await self._store.workers.send_heartbeat(self._worker, seconds=HEARTBEAT_TTL_SECONDS)
        await self._store.outbox.requeue_due_jobs()
        if Queue.QUICK in self._worker.queues and self._settings.redelivery_seconds:
            await self._schedule_redelivery()

    async def _schedule_redelivery(self) -> None:
        interval_seconds = self._settings.redelivery_seconds
        is_due = await self._store.acquire_periodic_task("redelivery", interval_seconds)
        if is_due or self._is_first_check:
            job = Redeliver(delivery=f"check-{secrets.token_hex(4)}", at_start=self._is_first_check)
            await self._store.outbox.enqueue_job(job)
            self._is_first_check = False
