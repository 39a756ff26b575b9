"""Real receivers, Celery workers and Redis, as processes that a test may kill."""

import json
import multiprocessing
import os
import signal
import socket
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from issuesmith.settings import PREFIX
from issuesmith.state import keys
from tests.support import fake_cli
from tests.support.factories import open_report
from tests.support.redis import RedisServer
from tests.support.waiting import wait_until

DURABLE = ("--appendonly", "yes", "--appendfsync", "always")

# Parts are forked from a server that has done the imports, so a restart costs next to nothing.
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload([__name__, "issuesmith_bot.app", "issuesmith_workers.worker"])


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as sock:
        return sock.getsockname()[1]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def http_get(url):
    """The status and the text, or (0, "") where nothing answers."""
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return 0, ""


def _run(arguments, environment, directory, log, prelude):
    os.setpgid(0, 0)
    os.chdir(directory)
    with log.open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    for name in [name for name in os.environ if name.startswith(PREFIX)]:
        del os.environ[name]
    os.environ.update(environment)
    sys.argv = ["issuesmith", *arguments]
    if prelude:
        prelude()
    fake_cli.run()


class ServiceProcess:
    """One `issuesmith ...` command, in a process group of its own."""

    def __init__(self, arguments, environment, directory, log, prelude=None):
        self._recipe = (arguments, environment, directory, log, prelude)
        self._log = log
        self.start()

    def start(self):
        self.process = _forks.Process(target=_run, args=self._recipe)
        self.process.start()

    @property
    def log(self):
        return self._log.read_text() if self._log.exists() else ""

    def wait_for_log(self, text, times=1):
        with suppress(TimeoutError):
            wait_until(lambda: self.log.count(text) >= times or not self.process.is_alive())
        assert self.log.count(text) >= times, f"{text!r} is missing from:\n{self.log}"

    def children(self):
        return psutil.Process(self.process.pid).children()

    def signal(self, number):
        os.kill(self.process.pid, number)

    def signal_group(self, number):
        os.killpg(self.process.pid, number)

    def exit_status(self):
        self.process.join(60)
        return self.process.exitcode

    def kill(self):
        """With all that it started."""
        self.process.kill()
        with suppress(ProcessLookupError):
            self.signal_group(signal.SIGKILL)
        self.process.join()


class Deployment:
    """Parts around one local GitHub. Keywords are settings, named as in `Settings`.

    With `redis=False` there is no Redis but the one that `serve` starts.
    """

    def __init__(self, github, directory, *, redis=True, **settings):
        self.github = github
        self.directory = Path(directory)
        self.redis = RedisServer(*DURABLE) if redis else None
        self.parts = []
        self.url = f"http://127.0.0.1:{(port := find_free_port())}"
        self.settings = {
            "port": port,
            "data_dir": self.directory / "data",
            "redis_url": self.redis.url if redis else "",
            "lease_seconds": 1.5,
            "write_interval_seconds": 0,
            "redelivery_seconds": 0,
            **settings,
        }
        github.app.webhook_url = f"{self.url}/webhook"

    def __enter__(self):
        if self.redis:
            self.redis.start()
        return self

    def __exit__(self, *_):
        for part in self.parts:
            part.kill()
        if self.redis:
            self.redis.__exit__()

    def start(self, *arguments, prelude=None, **settings):
        """`prelude` is a module's function, called in the new process before the command."""
        environment = {
            **self.github.environment,
            **{PREFIX + name.upper(): str(v) for name, v in (self.settings | settings).items()},
            "STANDIN_DIR": str(self.directory),
            "PYTHONPATH": str(Path(__file__).parents[2]),
        }
        log = self.directory / f"{len(self.parts)}-{arguments[0]}.log"
        self.parts.append(
            part := ServiceProcess(arguments, environment, self.directory, log, prelude)
        )
        return part

    def run(self, *arguments, **settings):
        """Run a command to its end: its status and all that it printed."""
        part = self.start(*arguments, **settings)
        return part.exit_status(), part.log

    def start_receiver(self, **settings):
        receiver = self.start("receiver", **settings)
        receiver.wait_for_log("listening on")
        return receiver

    def start_worker(self, *arguments, **settings):
        worker = self.start("worker", *arguments, **settings)
        worker.wait_for_log("taking jobs")
        return worker

    def readiness(self):
        return json.loads(http_get(f"{self.url}/readyz")[1] or "{}")

    def get_model_calls(self):
        """For each call, the names of its reports' repositories."""
        calls = self.directory / "calls"
        return [line.split() for line in calls.read_text().splitlines()] if calls.exists() else []

    def wait_until_idle(self, *, seconds=60, restart_count=0):
        """Wait until every event is answered and no job is unfinished.

        The timeout is `seconds`, plus as much for each expected worker restart.
        """

        def idle():
            self.github.webhooks.flush()
            return not self.redis.client.exists(f"{keys.PREFIX}due")

        try:
            wait_until(idle, "the jobs to finish", seconds=seconds * (1 + restart_count))
        except TimeoutError as error:
            raise AssertionError(f"{error}; the logs have:\n{self.logs()[-8000:]}") from None

    def logs(self):
        return "".join(part.log for part in self.parts)

    @contextmanager
    def block_model_on(self, repository):
        """Open a report, and keep the model at work on it for the length of the block."""
        hold, calls = self.directory / "hold", len(self.get_model_calls())
        hold.touch()
        issue = open_report(self.github, repository)
        wait_until(lambda: len(self.get_model_calls()) > calls, "the model to start")
        try:
            yield issue
        finally:
            hold.unlink()
