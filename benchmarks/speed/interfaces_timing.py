"""Calling a command or a page as a user does, and turning its times into a line of the table."""

import os
import subprocess
import time
import urllib.request
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from benchmarks.speed.interfaces_inputs import PROFILE, Sizes
from benchmarks.speed.schema import Measurement
from issuesmith.errors import IssuesmithError
from issuesmith.settings import PREFIX
from issuesmith_cli.serve.serve import ISSUESMITH
from tests.support.fake_github.server import FakeGitHub

REPEATS = 5
TIME_BUDGET_SECONDS = 1.5


@dataclass(frozen=True)
class Terminal:
    """Runs commands against the local GitHub. `settings` are named as in `Settings`."""

    github: FakeGitHub
    directory: Path
    settings: Mapping[str, object]

    def run(self, *arguments: object, statuses: Collection[int] = (0,)) -> float:
        overrides = {"summary_adapter": PROFILE, "data_dir": self.directory, **self.settings}
        environment = {
            **{name: v for name, v in os.environ.items() if not name.upper().startswith(PREFIX)},
            **{PREFIX + name.upper(): str(value) for name, value in overrides.items()},
            **self.github.environment,
            "GITHUB_TOKEN": self.github.create_personal_token("reader"),
        }
        command, started = [*ISSUESMITH, *map(str, arguments)], time.perf_counter()
        process = subprocess.run(
            command,
            env=environment,
            cwd=self.directory,
            capture_output=True,
            text=True,
            check=False,
        )
        if process.returncode not in statuses:
            raise IssuesmithError(process.stderr.strip().rpartition("\n")[2])
        return time.perf_counter() - started


@dataclass(frozen=True)
class Browser:
    base_url: str
    token: str

    def open(self, path: str, form: Mapping[str, str] | None = None) -> str:
        """The path that it ends on, after redirects."""
        data = None if form is None else urlencode(form).encode()
        headers = {"Authorization": f"Bearer {self.token}"}
        request = urllib.request.Request(self.base_url + path, data, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            reply.read()
            return str(reply.url).removeprefix(self.base_url)

    def time_request(self, path: str, form: Mapping[str, str] | None = None) -> float:
        started = time.perf_counter()
        self.open(path, form)
        return time.perf_counter() - started


def measure_median(run: Callable[[], float]) -> float:
    """Return the median duration of `run`, with fewer repeats if it is slow."""
    started, times = time.perf_counter(), [run()]
    while len(times) < REPEATS and time.perf_counter() - started < TIME_BUDGET_SECONDS:
        times.append(run())
    return median(times)


def measure_single(name: str, run: Callable[[], float]) -> Measurement:
    try:
        return Measurement(name, format_duration(measure_median(run)))
    except IssuesmithError as error:
        return _describe_failure(name, error)


def measure_growth(name: str, sizes: Sizes, run: Callable[[int], float]) -> Measurement:
    try:
        small, large = (
            measure_median(lambda: run(sizes.small)),
            measure_median(lambda: run(sizes.large)),
        )
    except IssuesmithError as error:
        return _describe_failure(name, error)
    return compare_sizes(name, sizes, small, large)


def compare_sizes(name: str, sizes: Sizes, small: float, large: float) -> Measurement:
    """Compare the durations for a small and a large input. Both include a fixed cost."""
    return Measurement(
        name,
        value=f"{format_duration(large)} for {sizes.large:,} {sizes.unit}",
        baseline=f"{format_duration(small)} for {sizes.small:,}",
        result=f"{large / small:.1f} times as long",
    )


def format_duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def _describe_failure(name: str, error: IssuesmithError) -> Measurement:
    return Measurement(name, "failed", result=str(error))
