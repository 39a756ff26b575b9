import pytest

from issuesmith_features.summaries.render import INFORMATION_REQUEST
from issuesmith_features.summaries.spec import SummaryOptions
from tests.features.summaries.reports import summarize_body
from tests.support.factories import create_installed_repository, get_bot_comments
from tests.support.job_fixtures import crash_after

VAGUE = "it crashes, pls fix"


def test_vague_report_gets_request_and_nothing_else():
    comment = summarize_body(VAGUE, title="Bug").comment
    assert "**Not found:** steps to reproduce, version" in comment
    assert INFORMATION_REQUEST in comment
    assert comment.count("**") == 2


@pytest.mark.parametrize(
    ("body", "arguments"),
    [
        ("It crashes in 4.2.0.", {}),
        ("It crashes when I open a sheet.", {}),
        (f"{VAGUE}\n\n![crash](crash.png)", {}),
        (VAGUE, {"selection": {"issue_type": "question"}}),
        (VAGUE, {"options": SummaryOptions(parts=["summary"])}),
    ],
)
def test_other_short_report_is_skipped(body, arguments):
    assert summarize_body(body, title="Bug", **arguments).skipped == "short"


async def test_request_shrinks_and_disappears_as_reporter_replies(app):
    repository = create_installed_repository(app.github)
    issue = app.github.open_issue(repository, "Bug", VAGUE, user="ann")
    await app.run_until_idle()

    app.github.add_comment(issue, "Same here on 4.2.0 when I open a sheet.", user="bo")
    await app.run_until_idle()
    assert "steps to reproduce, version" in get_bot_comments(app.github, issue)[0].body

    app.github.add_comment(issue, "I am on version 4.2.0.", user="ann")
    await app.run_until_idle()
    assert "**Not found:** steps to reproduce\n" in get_bot_comments(app.github, issue)[0].body

    app.github.add_comment(issue, "It happens when I open a sheet.", user="ann")
    await app.run_until_idle()
    assert not get_bot_comments(app.github, issue)


@pytest.mark.parametrize("quote_prefix", ["", "> "])
async def test_original_message_in_email_reply_supplies_nothing(app, quote_prefix):
    repository = create_installed_repository(app.github)
    issue = app.github.open_issue(repository, "Bug", VAGUE, user="ann")
    await app.run_until_idle()
    reply = (
        "I will check tomorrow.\n\nOn Fri, May 1, 2026 at 8:05 PM Bo ***@***.***> wrote:\n\n"
        f"{quote_prefix}Does it also happen on version 4.2.0 when you open a sheet?"
    )
    app.github.add_comment(issue, reply, user="ann")
    await app.run_until_idle()
    assert "steps to reproduce, version" in get_bot_comments(app.github, issue)[0].body


async def test_reply_reposts_deleted_comment_after_restart(app):
    repository = create_installed_repository(app.github)
    issue = app.github.open_issue(repository, "Bug", VAGUE, user="ann")
    await app.run_until_idle()
    (old_comment,) = issue.comments
    # The hashes of its edit history have expired, so it is replaced and not updated.
    old_comment.created_at, old_comment.updated_at = "2024-01-01T00:00:00Z", "2024-02-01T00:00:00Z"
    app.github.add_comment(issue, "I am on version 4.2.0.", user="ann")
    assert await crash_after(app, 1, only_writes=True)
    await app.run_until_idle()
    (comment,) = get_bot_comments(app.github, issue)
    assert comment is not old_comment
    assert "**Not found:** steps to reproduce\n" in comment.body
