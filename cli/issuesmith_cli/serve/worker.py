"""The parent process of `issuesmith worker`, which restarts crashed or timed-out children."""

import asyncio
import logging
import os
import time
from collections.abc import Sequence
from contextlib import suppress

from issuesmith.jobs import Queue
from issuesmith.queue.connection import wait_for_redis
from issuesmith.settings import Settings
from issuesmith_cli.serve import serve
from issuesmith_cli.serve.supervisor import Supervisor, install_stop_handlers
from issuesmith_models.registry import ModelRegistry

log = logging.getLogger(__name__)

# A crash is usually caused by one job, so the others must not wait out a long backoff.
MAX_RESTART_DELAY_SECONDS = 1


def supervise_workers(
    settings: Settings, queues: Sequence[Queue], process_count: int, models: ModelRegistry
) -> None:
    """Run `process_count` Celery workers until a stop signal, then wait for their running jobs."""
    install_stop_handlers()
    command = [
        *serve.ISSUESMITH,
        "worker",
        f"--queues={','.join(queues)}",
        f"--concurrency={process_count}",
        f"--parent-pid={os.getpid()}",
    ]
    supervisor = Supervisor(
        os.environ,
        max_restart_delay_seconds=MAX_RESTART_DELAY_SECONDS,
        stop_timeout_seconds=settings.job_timeout_seconds,
    )
    with suppress(KeyboardInterrupt), supervisor:
        asyncio.run(wait_for_redis(settings))
        if Queue.MODEL in queues:
            _prepare_models(models)
        for index in range(process_count):
            supervisor.start(f"worker process {index + 1}", command)
        while True:
            time.sleep(0.2)
            supervisor.restart_exited_processes()


def _prepare_models(models: ModelRegistry) -> None:
    log.info("preparing the models; the first start downloads and converts them")
    models.check()
    models.prepare()
    log.info("models ready: %s", ", ".join(map(" ".join, models.describe().items())))
