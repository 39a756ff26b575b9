"""Possible duplicates in the comment, and `/duplicates`."""

import re
from unittest import mock

import pytest

from issuesmith.errors import IssuesmithError
from issuesmith.github.issues import get_issue
from issuesmith_features.triage.render import render_duplicates
from tests.features.triage.conftest import (
    BODY,
    TITLE,
    configure_repository,
    get_indexed_records,
    open_and_get_comment,
)
from tests.support import job_fixtures
from tests.support.job_fixtures import get_replies, get_summaries, install_without_webhook


def get_linked_numbers(comment):
    return sorted(map(int, re.findall(r"/issues/(\d+)\)", comment or "")))


@pytest.mark.parametrize(
    ("reason", "state"),
    [
        (None, "open"),
        ("completed", "fixed"),
        ("not_planned", "not planned"),
        ("duplicate", "closed"),
    ],
)
async def test_short_duplicate_gets_link_title_and_state(app, indexed_tracker, reason, state):
    if reason:
        app.github.close_issue(indexed_tracker.issues[1], reason)
    comment = await open_and_get_comment(app, indexed_tracker)
    link = f"[#\u200b1]({app.github.web_url}/acme/tally/issues/1)"
    assert f"**Possible duplicates:**\n- {link} {TITLE} ({state})\n" in comment
    assert "duplicate of" not in comment.lower()


async def test_long_duplicate_gets_one_comment_with_summary_and_three_hints(app, tracker):
    for _ in range(4):
        app.github.open_issue(tracker, job_fixtures.TITLE, job_fixtures.REPORT)
    app.github.install(tracker)
    comment = await open_and_get_comment(app, tracker, job_fixtures.TITLE, job_fixtures.REPORT)
    assert "weekly export" in comment
    assert len(set(get_linked_numbers(comment)) & {5, 6, 7, 8}) == 3
    assert len(tracker.issues[9].comments) == 1


@pytest.mark.parametrize(
    ("title", "body"),
    [("Dark theme", "Please add a dark theme to the ledger view."), (TITLE, f"{BODY} See #1.")],
    ids=["unrelated", "cited"],
)
async def test_issue_without_new_match_gets_no_comment(app, indexed_tracker, title, body):
    assert await open_and_get_comment(app, indexed_tracker, title, body) is None


async def test_other_repository_is_never_matched(app, indexed_tracker):
    other = app.github.add_repository("acme/other", job_fixtures.OWN_TEMPLATE)
    app.github.install(other)
    assert await open_and_get_comment(app, other) is None


async def test_first_issue_after_upgrade_gets_hint(app, tracker):
    await install_without_webhook(app, tracker)
    assert get_linked_numbers(await open_and_get_comment(app, tracker)) == [1]


async def test_issue_matches_one_whose_webhook_has_not_arrived(app, indexed_tracker):
    title, body = "Backup skips attachments", "The nightly backup leaves out scanned receipts."
    with mock.patch.object(app.github.app, "events", []):
        first = app.github.open_issue(indexed_tracker, title, body)
    comment = await open_and_get_comment(app, indexed_tracker, title, body)
    assert get_linked_numbers(comment) == [first.number]


async def test_issue_indexed_by_an_early_label_event_still_catches_up(app, indexed_tracker):
    title, body = "Backup skips attachments", "The nightly backup leaves out scanned receipts."
    with mock.patch.object(app.github.app, "events", []):
        first, second = (app.github.open_issue(indexed_tracker, title, body) for _ in range(2))
    first.created_at = second.created_at = first.updated_at = "2099-01-01T00:00:00Z"
    app.github.label_issue(second, "billing")
    await app.run_until_idle()
    app.github.send_issue_event(second, "opened", second.user)
    await app.run_until_idle()
    assert get_linked_numbers(second.comments[0].body) == [first.number]


@pytest.mark.parametrize("removal", ["deleted", "transferred"])
async def test_removed_candidate_is_dropped_without_webhook(app, indexed_tracker, removal):
    with mock.patch.object(app.github.app, "events", []):
        if removal == "deleted":
            app.github.delete_issue(indexed_tracker.issues[1])
        else:
            app.github.transfer_issue(
                indexed_tracker.issues[1], app.github.add_repository("acme/b")
            )
    assert await open_and_get_comment(app, indexed_tracker) is None
    assert 1 not in await get_indexed_records(app, indexed_tracker)


async def test_edit_that_cites_the_candidate_removes_the_hint(app, indexed_tracker):
    assert await open_and_get_comment(app, indexed_tracker)
    issue = indexed_tracker.issues[5]
    app.github.edit_issue(issue, body=f"{BODY} Like #1.")
    await app.run_until_idle()
    assert issue.comments == []


@pytest.mark.parametrize(
    ("config", "user", "has_hint"),
    [
        ("summaries: off", "reporter", False),
        ("summaries: command", "reporter", False),
        ("summaries: off\nduplicates: auto", "reporter", True),
        ("duplicates: off", "reporter", False),
        ("duplicates: command", "reporter", False),
        ("summaries: {skip_authors: [reporter]}", "reporter", False),
        ("summaries: auto", "maria", False),
        ("summaries: {skip_maintainers: false}", "maria", True),
    ],
)
async def test_hint_follows_modes_and_skip_rules(app, indexed_tracker, config, user, has_hint):
    configure_repository(app, indexed_tracker, config)
    assert bool(await open_and_get_comment(app, indexed_tracker, user=user)) == has_hint


async def test_summary_is_posted_when_the_encoder_fails(app, indexed_tracker):
    app.models.embedder.embed_issues = mock.Mock(side_effect=IssuesmithError("no encoder"))
    issue = app.github.open_issue(indexed_tracker, job_fixtures.TITLE, job_fixtures.REPORT)
    await app.run_until_idle()
    assert len(get_summaries(app, issue)) == 1
    assert [job.reason for job in await app.store.outbox.list_dead_letters()] == ["no encoder"]


@pytest.mark.parametrize(
    ("mode", "user", "body", "expected"),
    [
        ("command", "reporter", BODY, "**Possible duplicates:**\n- [#\u200b1]"),
        ("command", "maria", f"{BODY} See #1.", "No earlier issue is a close match"),
        ("command", "passerby", BODY, None),
        ("off", "maria", BODY, "No search was made: duplicates are off"),
        ("off", "reporter", BODY, None),
    ],
)
async def test_command_replies_once(app, indexed_tracker, mode, user, body, expected):
    configure_repository(app, indexed_tracker, f"duplicates: {mode}")
    issue = app.github.open_issue(indexed_tracker, TITLE, body)
    app.github.add_comment(issue, "/duplicates", user=user)
    await app.run_until_idle()
    replies = [reply[: len(expected or "")] for reply in get_replies(app, issue)]
    assert replies == ([expected] if expected else [])


async def test_render_makes_no_backlink_mention_or_leak(local_github, open_as_app):
    repository = local_github.add_repository("acme/tally")
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    local_github.open_issue(repository, f"Duplicate of #7 @maria <img> [x](y) {secret}", "")
    issue = await get_issue(await open_as_app(repository), 1)
    text = render_duplicates(
        [issue.model_copy(update={"html_url": "https://github.com/a/b/issues/1"})]
    )
    assert "(https://redirect.github.com/a/b/issues/1)" in text
    assert not any(part in text for part in ("#7", "#1", "@maria", "<img", "[x]", secret[:12]))
