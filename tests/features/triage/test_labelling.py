"""Labels that the comment suggests, and labels that the bot applies."""

import pytest

from tests.features.triage.conftest import (
    configure_repository,
    get_indexed_records,
    open_and_get_comment,
)
from tests.support.fake_github import faults
from tests.support.job_fixtures import REPORT
from tests.support.triage import generate_words

BUG_TITLE = "[Bug] Export stops halfway"
TOPICS = {
    "billing": "invoice payment refund discount currency",
    "printing": "printer paper margin toner duplex",
}


@pytest.fixture
async def tracker(app, tracker):
    tracker.labels = ["kind/bug", "enhancement", *TOPICS]
    return tracker


async def label_new_issue(app, tracker, config, title=BUG_TITLE, body=REPORT, **fields):
    configure_repository(app, tracker, config)
    comment = await open_and_get_comment(app, tracker, title, body, **fields)
    return list(tracker.issues.values())[-1].labels, comment or ""


@pytest.mark.parametrize(
    ("config", "expected_labels", "is_named"),
    [
        ("", [], True),
        ("labels: apply", ["kind/bug"], False),
        ("labels: off", [], False),
        ("labels: {mode: apply, allowed: KIND/BUG}", ["kind/bug"], False),
        ("labels: {mode: apply, allowed: [billing]}", [], False),
        ("labels: {mode: apply, allowed: []}", [], False),
        ("labels: apply\nsummaries: off", ["kind/bug"], False),
        ("labels: apply\nsummaries: {skip_authors: reporter}", [], False),
    ],
)
async def test_type_label_follows_config(app, indexed_tracker, config, expected_labels, is_named):
    labels, comment = await label_new_issue(app, indexed_tracker, config)
    assert (labels, "**Suggested labels:** `kind/bug`" in comment) == (expected_labels, is_named)


@pytest.mark.parametrize(("confidence", "expected"), [(0.95, ["enhancement"]), (0.6, [])])
async def test_predicted_type_needs_confidence(app, indexed_tracker, confidence, expected):
    app.models.selector.overrides = {"issue_type": "feature", "type_confidence": confidence}
    labels, _ = await label_new_issue(app, indexed_tracker, "labels: apply", "Accents in exports")
    assert labels == expected


async def test_suggestion_alone_causes_no_comment(app, indexed_tracker):
    config = "summaries: {parts: summary}"
    assert await label_new_issue(app, indexed_tracker, config, body="It stops.") == ([], "")


@pytest.mark.parametrize("state", ["archived", "missing", "typed"])
async def test_unusable_label_is_not_applied(app, indexed_tracker, state):
    existing = ["enhancement"] if state == "typed" else []
    if state == "archived":
        indexed_tracker.archived_labels.add("kind/bug")
    elif state == "missing":
        indexed_tracker.labels.remove("kind/bug")
    labels, _ = await label_new_issue(app, indexed_tracker, "labels: apply", labels=existing)
    assert labels == existing


async def test_label_is_learned_from_history(app, tracker):
    for seed in range(60):
        label = list(TOPICS)[seed % 2]
        body = f"{TOPICS[label]} {generate_words(seed + 100, 3)}"
        app.github.open_issue(tracker, generate_words(seed + 200, 2), body, labels=[label])
    app.github.install(tracker)
    labels, _ = await label_new_issue(app, tracker, "labels: apply", "Trays", TOPICS["printing"])
    assert labels == ["printing"]


async def test_retry_never_adds_a_label_that_a_user_removed(app, indexed_tracker):
    async def apply_then_fail(request, apply):
        apply()
        app.github.unlabel_issue(indexed_tracker.issues[5], "kind/bug")
        return await faults.respond_with(502, "Bad Gateway")(request, apply)

    app.github.inject(apply_then_fail, "POST */labels")
    labels, _ = await label_new_issue(app, indexed_tracker, "labels: apply")
    assert labels == []
    assert [event.action for event in indexed_tracker.issues[5].events] == ["labeled", "unlabeled"]


@pytest.mark.parametrize("is_state_lost", [False, True])
async def test_own_label_is_not_learned_but_a_correction_is(app, indexed_tracker, is_state_lost):
    await label_new_issue(app, indexed_tracker, "labels: apply")
    issue = indexed_tracker.issues[5]
    if is_state_lost:
        await app.store.redis.flushall()
        await open_and_get_comment(app, indexed_tracker)
    assert issue.labels == ["kind/bug"]
    assert (await get_indexed_records(app, indexed_tracker))[5].labels == ()
    app.github.unlabel_issue(issue, "kind/bug")
    app.github.label_issue(issue, "enhancement")
    await app.run_until_idle()
    assert (await get_indexed_records(app, indexed_tracker))[5].labels == ("enhancement",)
