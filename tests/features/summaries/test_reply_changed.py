"""Replies that are edited or deleted after our comment quoted them."""

import itertools

import pytest

from issuesmith.state.keys import PREFIX
from tests.support.fake_github import faults
from tests.support.job_fixtures import REPORT, TITLE, crash_after, get_summaries, get_write_calls

HOST = "billing7.corp"
WORKAROUND = f"As a workaround, pointing the exporter at {HOST} lets the export finish."
THREAD = [
    ("bo", "I see the same thing on our staging server since the last upgrade."),
    ("di", "The monthly report on my laptop stops at the same row."),
    ("maria", "This is caused by the writer opening the file with the default encoding."),
    ("cy", WORKAROUND),
]


async def request_summary(app, issue):
    app.github.add_comment(issue, "/summarize", user="maria")
    await app.run_until_idle()


async def create_quoted_thread(app, repository):
    """Return an issue with a thread summary, and the quoted reply that contains `HOST`."""
    issue = app.github.open_issue(repository, TITLE, REPORT, user="ann")
    *_, reply = (app.github.add_comment(issue, text, user=user) for user, text in THREAD)
    await request_summary(app, issue)
    assert HOST in join_revisions(app, issue)
    return issue, reply


def join_revisions(app, issue):
    comments = get_summaries(app, issue)
    return " ".join(text for comment in comments for text in (comment.body, *comment.edit_history))


def delete_reply(github, reply):
    github.delete_comment(reply, user="maria")


def remove_host(github, reply):
    github.edit_comment(reply, reply.body.replace(HOST, "another server"))


@pytest.mark.parametrize("remove", [delete_reply, remove_host])
@pytest.mark.parametrize("superseded", [False, True], ids=["quoted", "in_history"])
async def test_removed_reply_text_leaves_every_revision(app, repository, remove, superseded):
    issue, reply = await create_quoted_thread(app, repository)
    if superseded:
        app.github.add_comment(
            issue, "My workaround is to strip accents from each name.", user="ed"
        )
        await request_summary(app, issue)
        assert HOST not in get_summaries(app, issue)[0].body
    remove(app.github, reply)
    await app.run_until_idle()
    (comment,) = get_summaries(app, issue)
    assert "Reported cause (maria)" in comment.body
    assert HOST not in join_revisions(app, issue)


async def test_history_without_stored_hashes_is_deleted(app, repository):
    issue, reply = await create_quoted_thread(app, repository)
    app.github.add_comment(issue, "My workaround is to strip accents from each name.", user="ed")
    await request_summary(app, issue)
    get_summaries(app, issue)[0].created_at = "2026-01-01T00:00:00Z"
    await app.store.redis.delete(*await app.store.redis.keys(f"{PREFIX}fact:*:quote-hashes-*"))
    delete_reply(app.github, reply)
    await app.run_until_idle()
    assert HOST not in join_revisions(app, issue)


async def test_another_authors_copy_does_not_keep_the_attribution(app, repository):
    issue, reply = await create_quoted_thread(app, repository)
    app.github.add_comment(issue, f"> {WORKAROUND}\n\nThat helped on my machine.", user="bo")
    delete_reply(app.github, reply)
    await app.run_until_idle()
    assert HOST not in join_revisions(app, issue)


async def test_small_edit_of_a_quoted_reply_updates_in_place(app, repository):
    issue, reply = await create_quoted_thread(app, repository)
    (comment,) = get_summaries(app, issue)
    app.github.edit_comment(reply, WORKAROUND.replace("lets the export", "lets the whole export"))
    await app.run_until_idle()
    assert get_summaries(app, issue) == [comment]
    assert "whole export" in comment.body


@pytest.mark.parametrize(
    "text",
    [
        "This was fixed in [the writer patch](https://github.com/acme/tally/pull/42) last week.",
        "Could you share `tally run -u | tee out_1.log` with $LANG set, @bo (#12 & <b>docs</b>)?",
        f"Fixed in 1a2b3c4d, and ghp_{'a1B2c3' * 6} is revoked.",
        "Could you post the output of this:\n```\ntally check\ntally run\n```",
    ],
    ids=["link", "markup", "secret", "ellipsis"],
)
async def test_unquoted_reply_change_writes_nothing(app, repository, text):
    issue, _ = await create_quoted_thread(app, repository)
    app.github.add_comment(issue, text, user="maria")
    await request_summary(app, issue)
    assert get_summaries(app, issue)[0].body.count("maria)") == 2
    app.github.calls.clear()
    delete_reply(app.github, next(reply for reply in issue.comments if reply.user == "bo"))
    await app.run_until_idle()
    assert get_write_calls(app) == []


async def test_reply_edits_without_a_thread_summary_call_github_once(app, repository):
    issue = app.github.open_issue(repository, TITLE, REPORT, user="ann")
    *_, reply = (app.github.add_comment(issue, text, user=user) for user, text in THREAD)
    app.github.edit_comment(reply, f"{WORKAROUND} Good luck.")
    outcomes = await app.run_until_idle()
    app.github.calls.clear()
    app.github.edit_comment(reply, WORKAROUND)
    assert await app.run_until_idle() == outcomes
    assert app.github.calls == []

    await request_summary(app, issue)
    assert HOST in join_revisions(app, issue)
    delete_reply(app.github, reply)
    await app.run_until_idle()
    assert HOST not in join_revisions(app, issue)


async def test_reply_deleted_during_generation_is_never_posted(app, repository):
    issue = app.github.open_issue(repository, TITLE, REPORT, user="ann")
    *_, reply = (app.github.add_comment(issue, text, user=user) for user, text in THREAD)
    await app.run_until_idle()
    deletion = faults.run_before(lambda: delete_reply(app.github, reply))
    app.github.inject(deletion, "GET */collaborators/cy/permission")
    app.github.add_comment(issue, "/summarize", user="maria")
    await app.run_until_idle()
    assert reply not in issue.comments
    assert [call.method for call in get_write_calls(app)].count("DELETE") == 0
    assert HOST not in join_revisions(app, issue)


async def test_repost_completes_after_a_crash_at_any_write(app, repository):
    for write_count in itertools.count(1):
        issue, reply = await create_quoted_thread(app, repository)
        delete_reply(app.github, reply)
        crashed = await crash_after(app, write_count, only_writes=True)
        await app.run_until_idle()
        assert len(get_summaries(app, issue)) == 1
        assert HOST not in join_revisions(app, issue)
        if not crashed:
            break
    assert write_count == 3


async def test_private_member_is_quoted_as_a_maintainer(app, repository):
    issue, _ = await create_quoted_thread(app, repository)
    repository.collaborators["ines"] = "write"
    text = "Could you attach the export log?"
    app.github.add_comment(issue, text, user="ines", association="CONTRIBUTOR")
    await request_summary(app, issue)
    assert "(asked by ines)" in get_summaries(app, issue)[0].body
