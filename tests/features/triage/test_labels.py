import random
from dataclasses import replace

import pytest

from issuesmith_features.triage.label_names import is_workflow_label, match_type_label
from issuesmith_features.triage.pipeline import RepositoryTriage
from tests.support.triage import build_issue, embed_records, generate_words

TOPICS = {"network": "proxy socket timeout", "docs": "tutorial page typo"}


def build_topic_record(number, topic, labels=()):
    title = f"{TOPICS[topic]} {generate_words(-number, 1)}"
    return embed_records([build_issue(number, title, generate_words(number, 4), labels=labels)])[0]


@pytest.fixture(scope="module")
def history():
    topics = random.Random(0).choices(list(TOPICS), k=120)
    return [build_topic_record(n, topic, (topic, "P1")) for n, topic in enumerate(topics, 1)]


def test_consistent_label_is_suggested_without_workflow_or_own_labels(history):
    query = build_topic_record(200, "network", labels=("docs",))
    assert RepositoryTriage(history).suggest_labels(query) == ["network"]


def test_label_outside_allowed_labels_is_not_suggested(history):
    query = build_topic_record(200, "network")
    assert RepositoryTriage(history).suggest_labels(query, {"docs", "bug"}) == []


@pytest.mark.parametrize("seed", range(5))
def test_inconsistent_labels_are_not_suggested(history, seed):
    generator = random.Random(seed)
    triage = RepositoryTriage(replace(r, labels=(generator.choice("xyz"),)) for r in history)
    assert not any(triage.suggest_labels(build_topic_record(200, topic)) for topic in TOPICS)


def test_model_follows_relabelling_and_removal(history):
    triage, query = RepositoryTriage(history), build_topic_record(200, "docs")
    assert triage.suggest_labels(query) == ["docs"]
    triage.upsert_records(replace(r, labels=("manual",)) for r in history if "docs" in r.labels)
    assert triage.suggest_labels(query) == ["manual"]
    for record in history:
        triage.remove_record(record.number)
    assert triage.suggest_labels(query) == []


@pytest.mark.parametrize(
    ("issue_type", "expected"),
    [("bug", "kind/bug"), ("feature", "Enhancement ✨"), ("question", None)],
)
def test_issue_type_selects_an_existing_label(issue_type, expected):
    existing = ["kind/bug", "Enhancement ✨", "closed:question", "not a bug"]
    assert match_type_label(issue_type, existing) == expected


def test_workflow_labels_are_recognized():
    workflow = ["Duplicate", "priority: high", "P-low", "p2", "lifecycle/stale", "won't fix"]
    workflow += ["needs:repro", "status/new", "S-Minor", "good first issue", "X-Needs-Info"]
    topics = ["bug", "P2P", "A-diagnostics", "editor-state", "statusline", "lifecycle", "S3"]
    assert list(filter(is_workflow_label, workflow + topics)) == workflow
