"""CPU time grows linearly with users' text: for each pattern, and end to end."""

import re

import pytest

from issuesmith.issues.schema import Issue
from issuesmith.text.grounding import find_ungrounded_terms
from issuesmith_features.summaries.pipeline import SummaryRequest, summarize_issue
from issuesmith_features.summaries.spec import PARTS, SummaryOptions
from issuesmith_features.templates.detection.project import detect_project
from issuesmith_features.templates.detection.rules import load_detection_rules
from tests.support.fake_models import FakeModelRegistry
from tests.support.pattern_growth import (
    MAX_TIME_RATIO,
    collect_patterns,
    find_superlinear_input,
    measure_cpu_seconds,
)
from tests.support.snapshots import build_snapshot

PACKAGES = (
    "issuesmith",
    "issuesmith_features",
    "issuesmith_bot",
    "issuesmith_models",
    "issuesmith_workers",
)
# A fragment of each superlinear pattern whose input is truncated first, and that limit.
TRUNCATED_INPUTS = {
    r"with \S+\(.*\) as \w+:$": "a pasted line, 600 characters",
    "/(?:pull|commit)/": "a reply, or 400 characters of a sentence in it",
    "(?:can|could|would|will) you": "the start of a past comment",
    r"sponsors\b.*?sponsors": "a README, 12,000 characters",
    "(?P<state>required|mandatory": "a command, 500 characters",
    "field|question|section|dropdown|please": "a command, 500 characters",
    "(?<=output from )": "a line that the model wrote",
    "priority|prio|severity": "a label's name",
}


def collect_signal_patterns(value, key=""):
    if isinstance(value, dict):
        for child_key, child in value.items():
            yield from collect_signal_patterns(child, child_key)
    elif isinstance(value, list | tuple):
        for child in value:
            yield from collect_signal_patterns(child, key)
    elif isinstance(value, str) and key in ("text", "about", "readme"):
        yield "signal", re.compile(value.replace("{name}", "a"), re.I | re.M), "search"


@pytest.mark.parametrize("pattern", [r"(?m)^\s*x", r"\w+@", r"a\S+\(.*x", r"<!--.*?-->"])
def test_superlinear_pattern_is_detected(pattern):
    assert find_superlinear_input(re.compile(pattern), "search")


def test_every_pattern_is_linear_or_has_truncated_input():
    patterns = [entry for package in PACKAGES for entry in collect_patterns(package)]
    signals = set(collect_signal_patterns(load_detection_rules().model_dump()))
    assert len(patterns) > 200
    assert len(signals) > 100
    failures = [
        f"{location} {method} {example} {pattern.pattern[:150]}"
        for location, pattern, method in [*patterns, *signals]
        if not any(fragment in pattern.pattern for fragment in TRUNCATED_INPUTS)
        and (example := find_superlinear_input(pattern, method))
    ]
    assert not failures, "\n".join(failures)


def assert_linear(function, build_input, size):
    """Compare `size` with an eighth of it. A repeat of the measurement absorbs noise."""
    small, large = build_input(size // 8), build_input(size)
    function(small)
    assert any(
        measure_cpu_seconds(function, large)
        < MAX_TIME_RATIO * max(measure_cpu_seconds(function, small), 0.002)
        for _ in range(2)
    )


def repeat_unit(unit, size):
    """Repeat `unit` up to `size` characters, with a counter in place of each `{}`."""
    return "".join(unit.replace("{}", str(index)) for index in range(size // len(unit) * 2))[:size]


def summarize_body(body):
    issue = Issue(title="Export writes grey cells", body=body, labels=("bug",))
    request = SummaryRequest(issue, options=SummaryOptions(parts=PARTS), is_command=True)
    return summarize_issue(request, models=FakeModelRegistry())


BODY_FRAMES = {
    "log": "The export writes grey cells.\n\n```\nstart%send\n```",
    "prose": "### Actual behavior\n\nThe export fails for %s rows.",
}


@pytest.mark.parametrize("frame", BODY_FRAMES)
@pytest.mark.parametrize(
    "unit",
    [
        "\n",
        " ",
        "a",
        "id_{} ",
        "Row {} fails. ",
        "\n\n### H{}\nx",
        "\n1. Open f{}",
        "<!--",
        "`a{}` ",
    ],
)
def test_summary_time_is_linear(frame, unit):
    assert_linear(summarize_body, lambda size: BODY_FRAMES[frame] % repeat_unit(unit, size), 24_000)


@pytest.mark.parametrize("unit", ["a", "a-", "\n", "pip install "])
def test_detect_project_time_is_linear(unit):
    def build_input(size):
        manifest = f'[project]\nname = "{"a" * (size // 2)}b"\n'
        return build_snapshot({"pyproject.toml": manifest, "README.md": repeat_unit(unit, size)})

    assert_linear(detect_project, build_input, 48_000)


def test_grounding_time_is_linear():
    def find_ungrounded(text):
        return find_ungrounded_terms(text, text)

    assert_linear(find_ungrounded, lambda size: repeat_unit("id_{} ", size), 32_000)
