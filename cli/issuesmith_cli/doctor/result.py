"""The result of a check."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from issuesmith.queue.health import HealthProblem


class Level(StrEnum):
    OK = "ok"
    SKIP = "skip"
    WARN = "warn"
    FAIL = "FAIL"


@dataclass(frozen=True)
class CheckResult:
    """For a warning or a failure, `text` states the cause and then the fix."""

    level: Level
    subject: str
    text: str


def default_to_ok(results: list[CheckResult], subject: str, text: str) -> list[CheckResult]:
    """Return `results`, or one passing result with `text` if there are none."""
    return results or [CheckResult(Level.OK, subject, text)]


def convert_problems(problems: Iterable[HealthProblem], component: str) -> list[CheckResult]:
    """Return a check result for each problem of `component`."""
    levels = {"warning": Level.WARN, "error": Level.FAIL}
    return [
        CheckResult(levels[problem.severity], component, problem.message)
        for problem in problems
        if problem.component == component
    ]
