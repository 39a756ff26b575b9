import cProfile
import gzip
import json
import pstats

import pytest

from issuesmith.issues.schema import Author, Issue, parse_comments
from issuesmith_features.summaries.pipeline import SummaryRequest, SummaryResult, summarize_issue
from issuesmith_features.summaries.skip import MAX_BODY_LENGTH, SkipReason
from issuesmith_features.summaries.spec import SummaryOptions
from tests.features.summaries.reports import FORM, LINE, summarize_body
from tests.support.fake_models import FakeModelRegistry

SKIP_CASES = {
    SkipReason.OFF: ({}, {"mode": "off"}),
    SkipReason.PULL_REQUEST: ({"pull_request": {}}, {}),
    SkipReason.LOCKED: ({"locked": True}, {}),
    SkipReason.TOO_LONG: ({"body": "a" * (MAX_BODY_LENGTH + 1)}, {}),
    SkipReason.EMPTY: ({"body": None}, {}),
    SkipReason.COMMAND_ONLY: ({}, {"mode": "command"}),
    SkipReason.CLOSED: ({"state": "closed"}, {}),
    SkipReason.TRANSFERRED: ({"issue": {"body": FORM}, "changes": {"old_issue": {}}}, {}),
    SkipReason.BOT: ({"user": {"login": "robot", "type": "Bot"}}, {}),
    SkipReason.MAINTAINER: ({"author_association": "MEMBER", "user": None}, {}),
    SkipReason.AUTHOR: ({"user": {"login": "Ann"}}, {"skip_authors": ["ann"]}),
    SkipReason.LABEL: ({"labels": [{"name": "Epic"}]}, {"skip_labels": ["epic"]}),
    SkipReason.SHORT: ({"body": "It hangs on save in 4.2.\n<!-- " + "Say more. " * 99 + "-->"}, {}),
}
UNCONDITIONAL_REASONS = (
    SkipReason.OFF,
    SkipReason.PULL_REQUEST,
    SkipReason.LOCKED,
    SkipReason.TOO_LONG,
    SkipReason.EMPTY,
)


@pytest.mark.parametrize("reason", SKIP_CASES)
def test_skipped_issue_does_not_use_model(reason):
    row, settings = SKIP_CASES[reason]
    issue, options = Issue.from_json({"body": FORM} | row), SummaryOptions(**settings)
    assert summarize_issue(SummaryRequest(issue, options=options), models=None) == SummaryResult(
        None, None, reason
    )
    assert reason.explanation

    result = summarize_issue(
        SummaryRequest(issue, options=options, is_command=True), models=FakeModelRegistry(LINE)
    )
    assert result.skipped == (reason if reason in UNCONDITIONAL_REASONS else None)


@pytest.mark.parametrize("always_title", [False, True])
def test_always_summary_returns_summary_for_skipped_issue(always_title):
    request = SummaryRequest(
        Issue(body=FORM, closed=True),
        options=SummaryOptions(),
        always_summary=True,
        always_title=always_title,
    )
    result = summarize_issue(request, models=FakeModelRegistry(LINE))
    assert result.summary.startswith("We send our customers")
    assert (result.comment, result.skipped) == (None, SkipReason.CLOSED)
    assert result.suggested_title == (LINE if always_title else None)


def test_maintainer_gets_comment_if_not_skipped():
    options = SummaryOptions(skip_maintainers=False)
    assert summarize_body(FORM, options=options, author=Author(is_maintainer=True)).comment


def test_issue_is_skipped_if_comment_repeats_title():
    title = "Add a dark theme"
    body = "Please add a dark theme. " + "Many other tools come with one these days. " * 10
    assert (
        summarize_body(body, title=title, selection={"issue_type": "feature"}).skipped
        == SkipReason.NOTHING_TO_ADD
    )


def count_function_calls(body):
    profile = cProfile.Profile()
    profile.runcall(summarize_body, body, is_command=True)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("unit", ["[", "[a](", "`a ", "- ", "> ", "<!--", "*a ", "a\n", "token="])
def test_call_count_is_linear_for_pathological_body(unit):
    small, large = (
        count_function_calls(f"It fails.\n\n{unit * (size // len(unit))}") for size in (1000, 5000)
    )
    assert large < 7 * small


def test_real_issues_get_comment_or_skip_reason(shared_data):
    paths = sorted((shared_data / "trackers").glob("*.jsonl.gz"))
    assert paths
    for path in paths:
        with gzip.open(path) as lines:
            rows = [json.loads(line) for line in lines][:10]
        assert len(rows) == 10
        for row in rows:
            result = summarize_issue(
                SummaryRequest(
                    Issue.from_json(row),
                    options=SummaryOptions(),
                    is_command=True,
                    thread=parse_comments(row),
                ),
                models=FakeModelRegistry(),
            )
            assert bool(result.comment) != bool(result.skipped)
