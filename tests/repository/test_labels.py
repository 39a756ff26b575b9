import pytest

from issuesmith.repository.labels import select_labels
from issuesmith_features.templates.planning.catalog import load_forms
from tests.support.snapshots import build_issues, build_snapshot

BUG_PATTERNS = load_forms()["bug"].name_patterns
NON_MATCHING_LABELS = ("not a bug", "debug", "bug: fixed", "triaged", "confirmed-bug")


@pytest.mark.parametrize(
    "label",
    [
        "bug",
        "kind/bug",
        "type: bug",
        "type:bug:",
        "C-bug",
        "T: Bug",
        "Bug 🐞",
        ":bug: bug",
        ":bug:",
        "Issue-Bug",
        "defect",
    ],
)
def test_select_labels_matches_normalized_name(label):
    assert select_labels(BUG_PATTERNS, build_snapshot(labels=(*NON_MATCHING_LABELS, label))) == (
        label,
    )


def test_select_labels_returns_only_existing_labels():
    assert (
        select_labels(
            BUG_PATTERNS,
            build_snapshot(labels=NON_MATCHING_LABELS, history=build_issues(3, labels=("bug",))),
        )
        == ()
    )
    assert select_labels(BUG_PATTERNS, build_snapshot()) == ()


def test_select_labels_prefers_most_used_and_adds_triage():
    labels = ("bug", "kind/bug", "status: needs triage")
    snapshot = build_snapshot(labels=labels, history=build_issues(1, labels=("kind/bug",)))
    assert select_labels(BUG_PATTERNS, snapshot) == ("kind/bug", "status: needs triage")
