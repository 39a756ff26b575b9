"""`/summarize`."""

import pytest

from tests.support.job_fixtures import (
    REPORT,
    SETTINGS,
    TITLE,
    WITH_VERSION,
    get_last_code,
    get_replies,
    get_summaries,
    get_write_calls,
)

THREAD = [
    ("bo", "I see the same thing on our staging server since the last upgrade."),
    ("cy", "As a workaround, setting the locale to a UTF-8 one lets the export finish."),
    ("maria", "This is caused by the writer opening the file with the default encoding."),
]


@pytest.fixture
async def old_issue(app, repository):
    """Opened by `ann` before the App was listening."""
    issue = app.github.open_issue(repository, TITLE, REPORT, user="ann")
    await app.wait_for_deliveries()
    await app.store.redis.flushall()
    return issue


@pytest.mark.parametrize(
    ("user", "role", "association", "is_allowed"),
    [
        ("ann", None, "NONE", True),
        ("bo", "admin", "NONE", True),
        ("bo", "maintain", "CONTRIBUTOR", True),
        ("bo", "triage", "COLLABORATOR", False),
        ("bo", None, "MEMBER", False),
        ("helper[bot]", "admin", "NONE", False),
    ],
)
async def test_summarize_allows_author_and_writers(
    app, old_issue, user, role, association, is_allowed
):
    if role:
        old_issue.repository.collaborators[user] = role
    command = app.github.add_comment(old_issue, "/summarize", user=user, association=association)
    await app.run_until_idle()
    assert len(get_summaries(app, old_issue)) == len(command.reactions) == is_allowed
    assert get_replies(app, old_issue) == []


async def test_summarize_overrides_skip_rules(app, repository):
    app.github.push(repository, {SETTINGS: "summaries: command"})
    body = "The export stops halfway when a customer name holds an accent."
    issue = app.github.open_issue(repository, TITLE, body, user="maria")
    app.github.close_issue(issue)
    app.github.add_comment(issue, "/summarize", user="maria")
    await app.run_until_idle()
    assert len(get_summaries(app, issue)) == 1


async def test_thread_quotes_share_comment_and_survive_edit(app, repository):
    issue = app.github.open_issue(repository, TITLE, REPORT, user="ann")
    await app.run_until_idle()
    for user, text in [*THREAD, ("ann", "/summarize")]:
        app.github.add_comment(issue, text, user=user)
    await app.run_until_idle()
    app.github.edit_issue(issue, body=WITH_VERSION)
    await app.run_until_idle()
    (comment,) = get_summaries(app, issue)
    assert len(comment.edit_history) == 2
    assert "**Reported cause (maria):** “This is caused by the writer" in comment.body
    assert "**Reported workaround (cy):** “As a workaround" in comment.body
    assert "@" not in comment.body


async def test_bot_comment_is_found_on_second_page(app, old_issue):
    app.github.app.events.remove("issue_comment")
    for _ in range(101):
        app.github.add_comment(old_issue, "+1", user="bo")
    app.github.app.events.append("issue_comment")
    for _ in range(2):
        app.github.add_comment(old_issue, "/summarize", user="ann")
    assert await get_last_code(app) == "unchanged"
    assert len(get_summaries(app, old_issue)) == 1


async def test_empty_issue_gets_reason_reply(app, repository):
    issue = app.github.open_issue(repository, "Customer names", None, user="ann")
    app.github.add_comment(issue, "/summarize", user="ann")
    await app.run_until_idle()
    assert get_replies(app, issue) == [
        "No summary was written: the issue holds none of the reporter's own words."
    ]
    assert get_summaries(app, issue) == []


async def test_pull_request_gets_reason_reply(app, repository):
    app.github.push(repository, {"a": "b"}, branch="work")
    pull = app.github.open_pull(repository, "work", user="maria", body=REPORT)
    app.github.add_comment(pull, "/summarize", user="maria")
    await app.run_until_idle()
    assert get_replies(app, pull) == ["No summary was written: it is a pull request."]


async def test_mode_off_replies_only_to_writers(app, old_issue):
    app.github.push(old_issue.repository, {SETTINGS: "summaries:\n  mode: off"})
    app.github.add_comment(old_issue, "/summarize", user="ann")
    await app.run_until_idle()
    assert get_write_calls(app) == []
    app.github.add_comment(old_issue, "/summarize", user="maria")
    await app.run_until_idle()
    (reply,) = get_replies(app, old_issue)
    assert "summaries are off" in reply
    assert get_summaries(app, old_issue) == []


async def test_invalid_config_is_reported_to_author(app, old_issue):
    app.github.push(old_issue.repository, {SETTINGS: "summaries: of"})
    app.github.add_comment(old_issue, "/summarize", user="ann")
    await app.run_until_idle()
    (reply,) = get_replies(app, old_issue)
    assert "did you mean `off`?" in reply


async def test_locked_issue_is_unchanged(app, old_issue):
    app.github.lock_issue(old_issue)
    app.github.add_comment(old_issue, "/summarize", user="maria")
    assert await get_last_code(app) == "locked"
    assert all(call.status == 403 for call in get_write_calls(app))
