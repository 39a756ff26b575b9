"""Ends a child process when a process that it works for dies, even by SIGKILL."""

import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

# Set by `serve` for all its descendants. It is not a setting, so it lacks the settings' prefix.
SUPERVISOR_PID_VARIABLE = "_ISSUESMITH_SUPERVISOR_PID"
POLL_INTERVAL_SECONDS = 0.2


def start_orphan_guard(parent_pid: int) -> None:
    """Start a thread that exits this process once `parent_pid` or the supervisor is gone.

    It polls because macOS has no parent-death signal, so a worker there outlives its supervisor.
    """
    pids = [parent_pid, int(os.environ.get(SUPERVISOR_PID_VARIABLE, parent_pid))]
    threading.Thread(target=_exit_after_any, args=(pids,), daemon=True).start()


def _exit_after_any(pids: Sequence[int]) -> None:
    with suppress(psutil.NoSuchProcess):
        processes = [psutil.Process(pid) for pid in pids]
        while all(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes):
            time.sleep(POLL_INTERVAL_SECONDS)
    os._exit(1)
