"""`issuesmith serve` as the fake GitHub's App, isolated from the operator's own deployment."""

import asyncio
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from issuesmith.errors import IssuesmithError
from issuesmith.queue.connection import open_store
from issuesmith.queue.history import JobHistoryEntry
from issuesmith.settings import PREFIX, Settings, load_settings
from issuesmith.system import get_local_url, open_listening_socket
from issuesmith_cli.demo.fake_github.server import DemoGitHub
from issuesmith_cli.serve.private_redis import find_server
from issuesmith_cli.serve.serve import ISSUESMITH
from issuesmith_models.registry import ModelRegistry

MODEL_SETTINGS = (
    "selection_adapter",
    "summary_adapter",
    "template_adapter",
    "device",
    "cache_dir",
    "bases_dir",
)
TIMEOUT_SECONDS = 600

_ERROR_PREFIX = "issuesmith: "


def load_model_settings() -> Settings:
    """Load only the operator's model settings."""
    defaults = {
        name: field.get_default(call_default_factory=True)
        for name, field in Settings.model_fields.items()
        if name not in MODEL_SETTINGS
    }
    return load_settings(**defaults)


@dataclass(frozen=True)
class Sandbox[G: DemoGitHub = DemoGitHub]:
    """Act on `github`, then call `wait_until_idle`."""

    github: G
    settings: Settings
    process: subprocess.Popen[bytes]
    log: Path

    def wait_until_idle(self) -> list[JobHistoryEntry]:
        """Wait until every job has finished, and return the history, oldest first."""
        self.github.webhooks.flush()
        for delivery in self.github.webhooks.deliveries:
            if delivery.status != "OK":
                raise IssuesmithError(f"the receiver rejected an event: {delivery.status}")
        return asyncio.run(self._wait_for_history())

    async def wait_for_receiver(self, base_url: str) -> None:
        started = time.monotonic()
        async with aiohttp.ClientSession(raise_for_status=True) as session:
            while True:
                with suppress(aiohttp.ClientError):
                    async with session.get(f"{base_url}/readyz"):
                        return
                await self._sleep_and_check(started)

    async def _wait_for_history(self) -> list[JobHistoryEntry]:
        previous_count, last_progress_at = 0, time.monotonic()
        async with open_store(self.settings) as store:
            while True:
                job_count = len(await store.outbox.list_unfinished_jobs())
                if job_count != previous_count:
                    previous_count, last_progress_at = job_count, time.monotonic()
                # A job's result is recorded just after it leaves the outbox.
                await self._sleep_and_check(last_progress_at)
                if not job_count:
                    return (await store.history.list_recent())[::-1]

    async def _sleep_and_check(self, waiting_since: float) -> None:
        """Sleep, and raise if a service crashed, which `serve` would restart indefinitely."""
        await asyncio.sleep(0.3)
        lines = self.log.read_text(encoding="utf-8", errors="replace").splitlines()
        crashes = [_parse_log_line(line)["message"] for line in lines if _is_supervisor_error(line)]
        if crashes or self.process.poll() is not None:
            exit_messages = [line for line in lines if line.startswith(_ERROR_PREFIX)]
            cause = "".join(exit_messages[:1]).removeprefix(_ERROR_PREFIX)
            crash = crashes[0].partition(";")[0] if crashes else "the App stopped"
            raise IssuesmithError(cause or f"{crash}; check the free memory and disk")
        if time.monotonic() - waiting_since > TIMEOUT_SECONDS:
            raise IssuesmithError(
                f"the App made no progress for {TIMEOUT_SECONDS} s; check the memory and CPU load"
            )


@contextmanager
def open_sandbox[G: DemoGitHub](
    github: G, model_settings: Settings, environment: Mapping[str, str], **overrides: object
) -> Iterator[Sandbox[G]]:
    """Run the App against `github`. Only the operator's model cache is shared."""
    find_server()
    models = ModelRegistry(model_settings)
    models.check()
    models.prepare()
    with tempfile.TemporaryDirectory(prefix="issuesmith-") as temporary_path, github:
        directory = Path(temporary_path)
        with open_listening_socket(model_settings.model_copy(update={"port": 0})) as probe_socket:
            base_url, port = get_local_url(probe_socket), probe_socket.getsockname()[1]
        github.app.webhook_url = f"{base_url}/webhook"
        app_settings = {
            **{name: getattr(model_settings, name) or "" for name in MODEL_SETTINGS},
            "selection_adapter": models.selection_adapter.directory,
            "summary_adapter": models.summary_adapter.directory,
            "template_adapter": models.template_adapter.directory,
            "data_dir": directory,
            "port": port,
            "log_format": "json",
            "write_interval_seconds": 0,
            **overrides,
        }
        variables = {
            **{
                name: value
                for name, value in environment.items()
                if not name.upper().startswith(PREFIX)
            },
            **{PREFIX + name.upper(): str(value) for name, value in app_settings.items()},
            **github.environment,
        }
        settings, log = (
            model_settings.model_copy(update={"data_dir": directory}),
            directory / "serve.log",
        )
        with _run_serve(variables, log) as process:
            sandbox = Sandbox(github, settings, process, log)
            asyncio.run(sandbox.wait_for_receiver(base_url))
            yield sandbox


@contextmanager
def _run_serve(variables: Mapping[str, str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Run `serve` in the directory of `log`, which has no `.env`."""
    with (
        log.open("wb") as output,
        subprocess.Popen(
            [*ISSUESMITH, "serve"], env=variables, cwd=log.parent, stdout=output, stderr=output
        ) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()
            process.wait()


def _parse_log_line(line: str) -> dict[str, str]:
    """Parse a JSON log line. Library output and exit messages are plain text."""
    with suppress(ValueError):
        return dict(json.loads(line)) if line.startswith("{") else {}
    return {}


def _is_supervisor_error(line: str) -> bool:
    return _parse_log_line(line).items() >= {("part", "serve"), ("level", "error")}
