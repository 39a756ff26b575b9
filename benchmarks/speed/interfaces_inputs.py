"""Inputs of a chosen size, made from real reports."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import count, cycle, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.schema import BenchmarkConfig
from issuesmith_cli.demo.fake_github.state import Issue, Repository
from issuesmith_training.summary.reports import ReportRow
from tests.support.fake_github.server import FakeGitHub
from tests.support.job_fixtures import OWN_TEMPLATE, SETTINGS
from tests.support.snapshots import LANTERN

PROFILE = "small"
TITLE = "It does not work"
# It needs no pull request, and a report of 300 characters reaches the model.
CONFIGURED_FILES = OWN_TEMPLATE | {SETTINGS: "summaries:\n  min_length: 0\n"}

_COMMENT_CHARACTERS = 600


class Sizes(NamedTuple):
    small: int
    large: int
    unit: str


class Inputs:
    def __init__(self, bench: BenchmarkConfig) -> None:
        def scale_sizes(small: int, large: int, unit: str) -> Sizes:
            return Sizes(small, max(bench.scale_count(large), 2 * small), unit)

        self.characters = scale_sizes(300, 65_000, "characters")
        self.issues = scale_sizes(10, 1_000, "issues")
        self.previewed = scale_sizes(10, 50, "issues")
        self.files = scale_sizes(10, 100_000, "files")
        self.pasted_paths = scale_sizes(10, 5_000, "paths")
        self.comments = scale_sizes(3, 1_000, "comments")
        self.prepared = scale_sizes(bench.scale_count(3_000), 30_000, "rows")
        self.jobs = scale_sizes(10, 10_000, "jobs")
        self.templates = scale_sizes(4, 400, "templates")
        self.history = bench.scale_count(200)
        self.directory = bench.output_directory / "interfaces"
        self.directory.mkdir(parents=True, exist_ok=True)
        self._source_rows = [row for row in bench.read_rows(self.issues.large) if row.body]
        self._names = count(1)

    def create_path(self, suffix: str = "") -> Path:
        return self.directory / f"input-{next(self._names)}{suffix}"

    def generate_rows(self, row_count: int) -> Iterator[ReportRow]:
        """The real ones. Past their end they come again, marked so that none is a duplicate."""
        for number, row in enumerate(islice(cycle(self._source_rows), row_count)):
            suffix = f" {number}" if number >= len(self._source_rows) else ""
            title, body = row.title + suffix, row.body + suffix
            yield replace(row, title=title, summary="", body=body, number=str(number))

    def write_rows_file(self, row_count: int) -> Path:
        path = self.create_path(".jsonl")
        with path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(asdict(row)) + "\n" for row in self.generate_rows(row_count))
        return path

    def build_report(self, characters: int) -> str:
        """Real reports, one after another."""
        bodies, text = cycle(row.body for row in self._source_rows), ""
        while len(text) < characters:
            text += next(bodies) + "\n\n"
        return text[:characters]

    def build_project(self, files: int) -> dict[str, str]:
        """A Python command-line tool, with 40 modules to a package."""
        numbers = range(files - len(LANTERN))
        modules = (f"src/lantern/part{n // 2000}/package{n // 40}/module{n}.py" for n in numbers)
        return LANTERN | dict.fromkeys(modules, "")

    def create_repository(
        self, github: FakeGitHub, files: dict[str, str], *, issues: int = 0, comments: int = 0
    ) -> Repository:
        """Each has a new owner, so it meets no limit and no kept reply of an earlier one."""
        repository = github.add_repository(f"owner{next(self._names)}/lantern", files)
        repository.labels += ["bug", "enhancement", "question"]
        for row in self.generate_rows(issues):
            self._add_comments(github, github.open_issue(repository, row.title, row.body), comments)
        return repository

    def _add_comments(self, github: FakeGitHub, issue: Issue, comments: int) -> None:
        users = cycle([issue.repository.owner, issue.user, "bystander"])
        for row, user in zip(self.generate_rows(comments), users, strict=False):
            github.add_comment(issue, row.body[:_COMMENT_CHARACTERS], user=user)
