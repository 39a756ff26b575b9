"""One Celery worker process: a thread pool whose tasks share the models and an event loop."""

import asyncio
import logging
import os
import socket
import threading
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery import signals
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from redis import RedisError

from issuesmith.errors import IssuesmithError
from issuesmith.jobs import Queue
from issuesmith.queue.broker import TASK_NAME, TaskMessage, create_celery_app
from issuesmith.queue.connection import Store
from issuesmith.queue.heartbeats import WorkerInfo
from issuesmith.queue.outbox import JobOutbox, JobRecord
from issuesmith.settings import Settings
from issuesmith_features.summaries.pipeline import warm_up
from issuesmith_models.batching import SharedModels
from issuesmith_models.registry import ModelRegistry
from issuesmith_workers.isolation import ReadWriteLock, get_serial_group
from issuesmith_workers.maintenance import MaintenanceLoop
from issuesmith_workers.runner import Runner
from issuesmith_workers.time_limit import TimeLimit

log = logging.getLogger(__name__)

# One batch reads from GitHub, one is in the model, and one writes to GitHub.
BATCHES_IN_FLIGHT = 3
MIN_THREAD_COUNT = 4
# Executor threads for publishing and DNS lookups, beyond one per job.
_EXTRA_THREAD_COUNT = 4


class MessageHandler:
    """Runs the job that a message names, under the process's isolation rules and time limit."""

    def __init__(
        self, outbox: JobOutbox, runner: Runner, time_limit: TimeLimit, *, has_models: bool
    ) -> None:
        self._has_models = has_models
        self._outbox = outbox
        self._runner = runner
        self._time_limit = time_limit
        self._process_lock = ReadWriteLock()
        self._active_groups: set[str] = set()

    async def handle_message(self, message: TaskMessage) -> None:
        self._outbox.record_receipt(message)
        try:
            record = await self._outbox.find_job(message.job_id)
            if record and (record.state, record.queue) == ("queued", message.queue):
                await self._run_or_defer_job(record)
        except RedisError as error:
            cause = type(error).__name__
            log.warning("job %s will run later: Redis failed (%s)", message.job_id, cause)
        except Exception:
            log.exception("job %s will run again", message.job_id)

    async def _run_or_defer_job(self, record: JobRecord) -> None:
        group = get_serial_group(record, has_models=self._has_models)
        if group is None:
            await self._run_job(record)
        elif group in self._active_groups:
            await self._outbox.defer_job(record.id, delay_seconds=self._outbox.lease_seconds / 15)
        else:
            self._active_groups.add(group)
            try:
                await self._run_job(record)
            finally:
                self._active_groups.remove(group)

    async def _run_job(self, record: JobRecord) -> None:
        # A crash counts against every claimed job in the process. Those jobs then run alone, and
        # are claimed only after this wait, so only the cause can count a second crash.
        async with self._process_lock.acquire(exclusive=record.strikes > 0):
            with self._time_limit.watch_job(record.id):
                await self._runner.run(record.id, record.queue)


def run_worker(
    settings: Settings,
    queues: Sequence[Queue],
    process_count: int,
    models: ModelRegistry,
    parent_pid: int,
) -> int:
    """Run jobs until SIGTERM, finish the running ones, and return the exit status."""
    uses_models = Queue.MODEL in queues
    batch_size = _load_models(models) if uses_models else 1
    thread_count = max(BATCHES_IN_FLIGHT * batch_size, MIN_THREAD_COUNT)
    # The processes of one `issuesmith worker` command renew the same registry record.
    worker_info = WorkerInfo(
        name=f"{socket.gethostname()}:{parent_pid}",
        queues=tuple(queues),
        concurrency=process_count,
        models=models.describe() if uses_models else {},
    )
    store = Store(settings)
    shared_models = SharedModels(models) if uses_models else None
    runner = Runner(settings, models=shared_models)
    time_limit = TimeLimit(settings.job_timeout_seconds)
    handler = MessageHandler(store.outbox, runner, time_limit, has_models=uses_models)

    loop, stop_event = asyncio.new_event_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(thread_count + _EXTRA_THREAD_COUNT))
    threading.Thread(target=loop.run_forever, name="jobs", daemon=True).start()

    def handle_message(message: TaskMessage) -> None:
        asyncio.run_coroutine_threadsafe(handler.handle_message(message), loop).result()

    worker = _create_celery_worker(settings, queues, thread_count, handle_message)
    maintenance = MaintenanceLoop(settings, store, worker_info).run_until(stop_event)
    maintenance_future = asyncio.run_coroutine_threadsafe(maintenance, loop)
    worker.start()
    loop.call_soon_threadsafe(stop_event.set)
    maintenance_future.result()
    asyncio.run_coroutine_threadsafe(runner.close(), loop).result()
    return int(worker.exitcode or 0)


def _create_celery_worker(
    settings: Settings,
    queues: Sequence[Queue],
    thread_count: int,
    handle_message: Callable[[TaskMessage], None],
) -> Any:
    app = create_celery_app(settings.effective_redis_url)
    app.conf.update(
        broker_connection_max_retries=None,
        task_queues={str(queue): {"routing_key": str(queue)} for queue in queues},
        task_default_queue=str(queues[0]),
        # Together these fetch a message only when a thread is idle, which preserves priorities.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
    )

    def run_job(task: Any, job_id: str, queue: str) -> None:
        priority = task.request.delivery_info["priority"]
        handle_message(TaskMessage(job_id, queue, priority, task.request.sent))

    app.task(name=TASK_NAME, bind=True, shared=False)(run_job)
    _configure_celery_logging(queues)
    return app.Worker(
        pool="threads",
        concurrency=thread_count,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )


def _configure_celery_logging(queues: Sequence[Queue]) -> None:
    # Any receiver of this signal stops Celery from configuring logging.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_ready.connect(
        lambda **_: log.info("taking jobs from: %s", ", ".join(queues)), weak=False
    )
    signals.worker_shutting_down.connect(
        lambda **_: log.info("stopping once the running jobs are done"), weak=False
    )
    # Celery writes notices directly to stdout, which would break JSON logs.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    # The warning against running as root concerns pickled messages, which are rejected.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # Celery resets this filter during setup.
    signals.celeryd_after_setup.connect(
        lambda **_: warnings.filterwarnings("ignore", category=CPendingDeprecationWarning),
        weak=False,
    )


def _load_models(models: ModelRegistry) -> int:
    """Load the models before any job's time limit starts, and return the summary batch size."""
    try:
        summarizer, _ = models.summarizer, models.template_writer
        warm_up(models)
    except IssuesmithError as error:
        log.error("%s", error)
        return 1
    except Exception:
        log.exception("the models did not load; each job that needs one tries again")
        return 1
    log.info("models loaded; a batch holds up to %d reports", summarizer.batch_size)
    return summarizer.batch_size
