"""Terminates the process when a job times out. Celery's thread pool has no time limit."""

import asyncio
import logging
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)

# Time to write the log line before the process terminates.
_GRACE_SECONDS = 0.5


class TimeLimit:
    """Relies on SIGALRM's default action, which works even if the interpreter is blocked."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._deadlines: list[float] = []

    @contextmanager
    def watch_job(self, job_id: str) -> Iterator[None]:
        log_timer = asyncio.get_running_loop().call_later(
            self._seconds, log.error, "job %s is past its time limit; ending its process", job_id
        )
        deadline = time.monotonic() + self._seconds + _GRACE_SECONDS
        self._deadlines.append(deadline)
        self._set_alarm()
        try:
            yield
        finally:
            log_timer.cancel()
            self._deadlines.remove(deadline)
            self._set_alarm()

    def _set_alarm(self) -> None:
        """Arm the timer for the earliest deadline. A value of 0 disarms it."""
        seconds = max(self._deadlines[0] - time.monotonic(), 0.001) if self._deadlines else 0
        signal.setitimer(signal.ITIMER_REAL, seconds)
