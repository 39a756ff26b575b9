"""Validates the settings, then runs the services until a stop signal arrives."""

import asyncio
import logging
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress

from filelock import FileLock, Timeout

from issuesmith.errors import IssuesmithError
from issuesmith.queue.connection import wait_for_redis
from issuesmith.settings import PREFIX, Settings
from issuesmith.system import get_local_url, open_listening_socket
from issuesmith_cli.serve.private_redis import RedisLog, prepare_redis_command
from issuesmith_cli.serve.sign_in import load_operator_token, print_sign_in_link
from issuesmith_cli.serve.supervisor import Supervisor, install_stop_handlers, stop_orphans

log = logging.getLogger(__name__)

ISSUESMITH = (sys.executable, "-P", "-m", "issuesmith_cli")


def serve(settings: Settings, environment: Mapping[str, str]) -> int:
    """Run the services and return the exit status. Each reads `environment` and `.env`."""
    install_stop_handlers()
    pid_file = settings.data_dir / "parts.json"
    with suppress(KeyboardInterrupt), _lock_data_directory(settings), ExitStack() as stack:
        stop_orphans(pid_file)
        with open_listening_socket(settings) as sock:
            base_url, port = get_local_url(sock), sock.getsockname()[1]
        if status := subprocess.call([*ISSUESMITH, "worker", "--check"], env=environment):
            return status
        redis_log = stack.enter_context(closing(RedisLog(settings)))
        with _report_write_errors(settings):
            redis_command = (
                None if settings.redis_url else stack.enter_context(prepare_redis_command(settings))
            )
            token = load_operator_token(settings).get_secret_value()
        overrides = {f"{PREFIX}PORT": str(port), f"{PREFIX}OPERATOR_TOKEN": token}
        supervisor = stack.enter_context(Supervisor({**environment, **overrides}, pid_file))
        if redis_command:
            _start_redis(settings, supervisor, redis_command, redis_log)
        else:
            asyncio.run(wait_for_redis(settings))
        receiver = supervisor.start("receiver", [*ISSUESMITH, "receiver", "--shared-data-dir"])
        supervisor.start("quick worker", [*ISSUESMITH, "worker", "--queues", "quick"])
        supervisor.start("model worker", [*ISSUESMITH, "worker", "--queues", "model"])
        _log_next_steps(settings, base_url)
        stack.callback(log.info, "stopping; running jobs finish first (Ctrl-C again to hurry)")
        print_sign_in_link(settings, base_url, receiver)
        while True:
            time.sleep(0.2)
            redis_log.forward_messages()
            supervisor.restart_exited_processes()
    return 0


@contextmanager
def _report_write_errors(settings: Settings) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise IssuesmithError(
            f"cannot write to {settings.data_dir} ({error.strerror}); "
            f"fix that, or set {PREFIX}DATA_DIR elsewhere"
        ) from None


@contextmanager
def _lock_data_directory(settings: Settings) -> Iterator[None]:
    directory = settings.data_dir
    with _report_write_errors(settings):
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock = FileLock(directory / "serve.lock").acquire(timeout=0)
        except Timeout:
            raise IssuesmithError(
                f"another `issuesmith serve` is using {directory}; stop it, or set {PREFIX}DATA_DIR"
            ) from None
    with lock:
        yield


def _start_redis(
    settings: Settings, supervisor: Supervisor, command: list[str], redis_log: RedisLog
) -> None:
    redis = supervisor.start("redis", command, stops_last=True, stdout=redis_log.write_descriptor)
    while redis.running:
        with suppress(IssuesmithError):
            asyncio.run(wait_for_redis(settings, seconds=0.5))
            return
    redis_log.forward_messages()
    raise IssuesmithError(
        f"{command[0]} did not start in {settings.data_dir}: {redis_log.last_message}"
    )


def _log_next_steps(settings: Settings, base_url: str) -> None:
    log.info(
        "webhooks go to %s/webhook; data is kept in %s; Ctrl-C stops", base_url, settings.data_dir
    )
    if not settings.app_id:
        log.warning("the GitHub App is not set up yet; the link below leads through it")
    elif not settings.webhook_secret:
        log.warning("no event is accepted until %sWEBHOOK_SECRET is set", PREFIX)
