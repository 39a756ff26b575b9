"""Runs child processes, restarts those that exit, and leaves no orphans."""

import json
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil
from billiard.util import set_pdeathsig

from issuesmith.orphan_guard import SUPERVISOR_PID_VARIABLE

log = logging.getLogger(__name__)

HAS_PARENT_DEATH_SIGNAL = sys.platform == "linux"


@dataclass
class ManagedProcess:
    name: str
    command: Sequence[str]
    stops_last: bool
    stdout: int | None
    process: psutil.Popen = None
    watchdog: subprocess.Popen[bytes] | None = None
    started_at: float = 0
    restart_at: float | None = None
    restart_delay_seconds: float = 0

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def stop_watchdog(self) -> None:
        if self.watchdog:
            with self.watchdog:
                self.watchdog.kill()
            self.watchdog = None


class Supervisor:
    """A context manager for child processes. The caller must have exclusive use of `pid_file`."""

    def __init__(
        self,
        environment: Mapping[str, str],
        pid_file: Path | None = None,
        *,
        max_restart_delay_seconds: float = 60,
        stop_timeout_seconds: float = 30,
    ) -> None:
        self._environment = {**environment, SUPERVISOR_PID_VARIABLE: str(os.getpid())}
        self._pid_file = pid_file
        self._max_restart_delay_seconds = max_restart_delay_seconds
        self._stop_timeout_seconds = stop_timeout_seconds
        self._children: list[ManagedProcess] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for stops_last in (False, True):
            children = [child for child in self._children if child.stops_last == stops_last]
            processes = [child.process for child in children if child.running]
            _stop_processes(processes, self._stop_timeout_seconds)
            for child in children:
                child.stop_watchdog()
        if self._pid_file:
            self._pid_file.unlink(missing_ok=True)

    def start(
        self,
        name: str,
        command: Sequence[str],
        *,
        stops_last: bool = False,
        stdout: int | None = None,
    ) -> ManagedProcess:
        child = ManagedProcess(name, command, stops_last, stdout)
        self._spawn_process(child)
        return child

    def restart_exited_processes(self) -> None:
        """Restart each exited child: immediately at first, then with exponential backoff."""
        now, max_delay = time.monotonic(), self._max_restart_delay_seconds
        for child in self._children:
            if child.restart_at is None and not child.running:
                child.stop_watchdog()
                was_stable = now - child.started_at >= max_delay
                delay = 0 if was_stable else min(child.restart_delay_seconds, max_delay)
                child.restart_at, child.restart_delay_seconds = now + delay, max(1, 2 * delay)
                status = child.process.returncode
                log.error("%s died (status %s); restarting it in %.0f s", child.name, status, delay)
            if child.restart_at is not None and child.restart_at <= now:
                self._spawn_process(child)

    def _spawn_process(self, child: ManagedProcess) -> None:
        child.process = psutil.Popen(
            child.command,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=child.stdout,
            preexec_fn=_configure_child_signals,
        )
        child.started_at, child.restart_at = time.monotonic(), None
        if child not in self._children:
            self._children.append(child)
        if not HAS_PARENT_DEATH_SIGNAL:
            child.watchdog = _start_watchdog(child.process.pid)
        if self._pid_file:
            self._write_pid_file(self._pid_file)

    def _write_pid_file(self, path: Path) -> None:
        """Write `path` atomically. A failure, such as a full disk, must not stop the services."""
        identities = {child.name: _get_identity(child.process) for child in self._children}
        content = json.dumps({"version": 1, "parts": identities})
        temporary_path = path.with_suffix(".new")
        try:
            temporary_path.write_text(content, encoding="utf-8")
            temporary_path.replace(path)
        except OSError as error:
            log.warning("cannot write %s (%s)", path, error.strerror)


def install_stop_handlers() -> None:
    """Raise `KeyboardInterrupt` on every SIGINT, and on the first SIGTERM or SIGHUP."""

    def handle_stop_signal(*_: object) -> None:
        # A signal to the process group arrives twice: directly, and from the parent supervisor.
        for signal_number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(signal_number, signal.SIG_IGN)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, handle_stop_signal)
    signal.signal(signal.SIGTERM, handle_stop_signal)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, handle_stop_signal)


def stop_orphans(pid_file: Path) -> None:
    """Stop the processes in `pid_file`, except where the start time shows a reused pid."""
    orphans = []
    with suppress(FileNotFoundError, json.JSONDecodeError):
        for identity in json.loads(pid_file.read_bytes())["parts"].values():
            with suppress(psutil.Error):
                if _get_identity(process := psutil.Process(identity["pid"])) == identity:
                    orphans.append(process)
    _stop_processes(orphans, 2)


def _get_identity(process: psutil.Process) -> dict[str, float]:
    return {"pid": process.pid, "started": process.create_time()}


def _configure_child_signals() -> None:
    # Ctrl-C reaches the whole process group. Only the supervisor handles it, to keep stop order.
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    if HAS_PARENT_DEATH_SIGNAL:
        set_pdeathsig(signal.SIGKILL)


def _start_watchdog(pid: int) -> subprocess.Popen[bytes]:
    """Start a shell that kills `pid` when this process exits and so closes the shell's stdin."""
    return subprocess.Popen(
        ["/bin/sh", "-c", f"read -r line; kill -KILL {pid}"],
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _stop_processes(processes: Sequence[psutil.Process], timeout_seconds: float) -> None:
    """Send SIGTERM. After the timeout or another Ctrl-C, kill them and their descendants."""
    process_tree = list(processes)
    with suppress(KeyboardInterrupt):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process_tree += process.children(recursive=True)
                process.terminate()
        _wait_for_exit(processes, timeout_seconds)
    for process in process_tree:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    _wait_for_exit(process_tree, 2)


def _wait_for_exit(processes: Sequence[psutil.Process], timeout_seconds: float) -> None:
    deadline = time.monotonic() + timeout_seconds
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.02)
