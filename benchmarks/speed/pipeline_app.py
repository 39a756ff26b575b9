"""`issuesmith serve` on the local GitHub, and what its log and its processes tell of it."""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime

import psutil

from issuesmith.errors import IssuesmithError
from issuesmith.issues.language import is_english
from issuesmith.issues.parser import parse_issue_body
from issuesmith.issues.schema import Issue
from issuesmith_cli.demo.fake_github import state
from issuesmith_cli.demo.sandbox import Sandbox, load_model_settings, open_sandbox
from issuesmith_features.summaries.pipeline import SummaryRequest, get_early_skip_reason
from issuesmith_features.summaries.spec import SummaryOptions
from issuesmith_training.summary.reports import ReportRow
from tests.support.fake_github.server import FakeGitHub

MB = 10**6

# Short issues reach the model too, as they do the peer's.
_FILES = {".github/issuesmith.yml": "templates: off\nsummaries:\n  min_length: 0\n"}
_BATCH = re.compile(r"the model read a batch of (\d+) in ([\d.]+) s")
_LOAD_SECONDS = 300


def filter_model_inputs(rows: Iterable[ReportRow]) -> list[ReportRow]:
    """Without those that are empty or not in English: they would be throughput for free."""
    options = SummaryOptions(min_length=0)
    return [
        row
        for row in rows
        if not get_early_skip_reason(
            SummaryRequest(Issue(title=row.title, body=row.body), options=options)
        )
        and is_english(parse_issue_body(row.body))
    ]


class App:
    """One installation, with a repository for each project."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.github = sandbox.github
        self._repositories: dict[str, state.Repository] = {}
        self.ready_seconds = self._wait_for_models()

    def install(self, rows: Sequence[ReportRow]) -> None:
        for name in (
            dict.fromkeys(map(_get_repository_name, rows)).keys() - self._repositories.keys()
        ):
            self._repositories[name] = self.github.add_repository(name, _FILES)
            self.github.install(self._repositories[name])
        self.sandbox.wait_until_idle()

    def open_issue(self, row: ReportRow) -> state.Issue:
        repository = self._repositories[_get_repository_name(row)]
        return self.github.open_issue(repository, row.title, row.body)

    def get_batches(self) -> list[tuple[int, float]]:
        """The size of each so far, and the model's seconds for it."""
        matches = (_BATCH.fullmatch(line["message"]) for line in self._read_log())
        return [(int(match[1]), float(match[2])) for match in matches if match]

    def list_processes(self) -> list[psutil.Process]:
        serve = psutil.Process(self.sandbox.process.pid)
        return [serve, *serve.children(recursive=True)]

    def get_memory_bytes(self) -> int:
        """Bytes, by proportional set size: a page that processes share counts once."""
        total = 0
        for process in self.list_processes():
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
        return total

    def _wait_for_models(self) -> float:
        """`serve` says where webhooks go just after it has launched the model worker."""
        deadline = time.monotonic() + _LOAD_SECONDS
        while not (ready := self._find_log_time("models loaded")):
            errors = [line["message"] for line in self._read_log() if line["level"] == "error"]
            if errors or time.monotonic() > deadline:
                raise IssuesmithError(f"the model worker did not get ready: {errors}")
            time.sleep(0.2)
        return ready - self._find_log_time("webhooks go to")

    def _find_log_time(self, start: str) -> float:
        times = (line["time"] for line in self._read_log() if line["message"].startswith(start))
        return next((datetime.fromisoformat(each).timestamp() for each in times), 0)

    def _read_log(self) -> list[dict[str, str]]:
        lines = self.sandbox.log.read_text(encoding="utf-8").splitlines()
        return [json.loads(line) for line in lines if line.startswith("{") and line.endswith("}")]


@contextmanager
def run_app(**overrides: object) -> Iterator[App]:
    """Run `serve` with the operator's models, and without hourly limits."""
    fixed = {"log_level": "debug", "comments_per_hour": 10**6, "writes_per_hour": 10**6}
    model_settings = load_model_settings()
    with open_sandbox(FakeGitHub(), model_settings, os.environ, **fixed, **overrides) as sandbox:
        sandbox.github.hourly_limit = 10**6
        yield App(sandbox)


def _get_repository_name(row: ReportRow) -> str:
    return f"bench/{row.repo.rpartition('/')[2].lower() or 'unnamed'}"
