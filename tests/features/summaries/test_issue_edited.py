"""An issue that changes after it got our comment."""

import itertools

import pytest

from issuesmith_features.summaries import limits
from issuesmith_features.summaries.spec import PARTS
from tests.support.factories import create_installed_repository
from tests.support.fake_github import faults
from tests.support.job_fixtures import (
    REPORT,
    SETTINGS,
    TITLE,
    WITH_VERSION,
    crash_after,
    get_last_code,
    get_summaries,
    get_write_calls,
)

ALL_PARTS = f"summaries: {{parts: [{', '.join(PARTS)}]}}"
PRIVATE_NAME = "Hartmann"
REPORT_WITH_NAME = REPORT.replace(
    "keep every customer name", f"keep the customer name {PRIVATE_NAME}"
)


@pytest.fixture
def repository(repository, app):
    """The comment quotes the expected behavior too, which the tests edit."""
    app.github.push(repository, {SETTINGS: ALL_PARTS})
    return repository


async def open_summarized_issue(app, repository, body):
    issue = app.github.open_issue(repository, TITLE, body, labels=["bug"])
    await app.run_until_idle()
    (comment,) = issue.comments
    return issue, comment


def join_revisions(issue):
    return " ".join(text for c in issue.comments for text in (c.body, *c.edit_history))


async def test_edit_supplying_version_removes_request_in_place(app, repository):
    issue, comment = await open_summarized_issue(app, repository, REPORT)
    assert "Not found:** version" in comment.body
    app.github.edit_issue(issue, body=WITH_VERSION)
    assert await get_last_code(app) == "updated"
    assert issue.comments == [comment]
    assert "Not found" not in comment.body
    assert "2.4.1" in comment.body


async def test_typo_fix_updates_in_place(app, repository):
    issue, comment = await open_summarized_issue(
        app, repository, REPORT.replace("finish", "finsih")
    )
    app.github.edit_issue(issue, body=REPORT)
    await app.run_until_idle()
    assert issue.comments == [comment]
    assert "should finish" in comment.body


async def test_irrelevant_edit_writes_nothing(app, repository):
    issue, _ = await open_summarized_issue(app, repository, REPORT)
    app.github.edit_issue(issue, body=REPORT.replace("in the spring", "last year"))
    assert await get_last_code(app) == "unchanged"
    assert len(get_write_calls(app)) == 1


async def test_edit_never_posts_first_comment(app, repository):
    issue = app.github.open_issue(repository, TITLE, "Details for 2.4.1 follow.")
    await app.run_until_idle()
    app.github.edit_issue(issue, body=REPORT)
    assert await get_last_code(app) == "no_comment"
    assert issue.comments == []


async def test_removing_summary_sentence_of_common_words_replaces_comment(app, repository):
    sentence = "My manager never reads the weekly export."
    body = REPORT.replace("The weekly export stops", f"{sentence} The weekly export stops")
    issue, _ = await open_summarized_issue(app, repository, body)
    assert f"**Summary:** {sentence}" in join_revisions(issue)
    app.github.edit_issue(issue, body=REPORT)
    assert await get_last_code(app) == "reposted"
    assert sentence not in join_revisions(issue)


async def test_removal_replaces_comment_and_history(app, repository):
    issue, old = await open_summarized_issue(app, repository, REPORT_WITH_NAME)
    assert PRIVATE_NAME in old.body
    app.github.edit_issue(issue, body=REPORT)
    assert await get_last_code(app) == "reposted"
    assert len(issue.comments) == 1
    assert PRIVATE_NAME not in join_revisions(issue)


@pytest.mark.parametrize(
    "change",
    [
        lambda github, issue: github.close_issue(issue),
        lambda github, issue: github.lock_issue(issue),
        lambda github, issue: github.push(issue.repository, {SETTINGS: "summaries: off"}),
        lambda github, issue: github.push(issue.repository, {SETTINGS: "summaries: ["}),
    ],
    ids=["closed", "locked", "off", "broken"],
)
async def test_removal_deletes_comment_where_repost_is_blocked(app, repository, change):
    issue, _ = await open_summarized_issue(app, repository, REPORT_WITH_NAME)
    change(app.github, issue)
    app.github.edit_issue(issue, body=REPORT)
    assert await get_last_code(app) == "withdrawn"
    assert issue.comments == []

    issue.state, issue.locked = "open", False
    app.github.push(repository, {SETTINGS: None})
    app.github.edit_issue(issue, body=WITH_VERSION)
    await app.run_until_idle()
    assert issue.comments == []


async def test_deletion_precedes_inference(app, repository):
    issue, _ = await open_summarized_issue(app, repository, REPORT_WITH_NAME)
    comment_counts = []
    app.models.summarizer.summarize_all = lambda _: [comment_counts.append(len(issue.comments))]
    app.github.edit_issue(issue, body=REPORT)
    await app.run_until_idle()
    assert comment_counts == [0]


async def test_emptied_issue_loses_comment(app, repository):
    issue, _ = await open_summarized_issue(app, repository, REPORT)
    issue.labels.clear()
    app.github.edit_issue(issue, title="Never mind", body="")
    await app.run_until_idle()
    assert issue.comments == []


async def test_removal_of_text_in_edit_history_replaces_comment(app, repository):
    issue, comment = await open_summarized_issue(app, repository, REPORT_WITH_NAME)
    expectation = REPORT_WITH_NAME.partition("behaviour\n\n")[2].partition("\n")[0]
    reordered_body = f"{REPORT}\n{expectation}\n"
    app.github.edit_issue(issue, body=reordered_body)
    await app.run_until_idle()
    app.github.edit_issue(issue, body=f"{reordered_body}\n### Version\n\n2.4.1\n")
    await app.run_until_idle()
    assert issue.comments == [comment]
    assert PRIVATE_NAME not in comment.body
    assert PRIVATE_NAME in comment.edit_history[0]

    app.github.edit_issue(issue, body=WITH_VERSION)
    await app.run_until_idle()
    assert len(issue.comments) == 1
    assert PRIVATE_NAME not in join_revisions(issue)


async def test_repost_completes_after_crash_at_any_write(app, repository):
    for count in itertools.count(1):
        issue, _ = await open_summarized_issue(app, repository, REPORT_WITH_NAME)
        app.github.edit_issue(issue, body=REPORT)
        crashed = await crash_after(app, count, only_writes=True)
        await app.run_until_idle()
        assert len(issue.comments) == 1
        assert PRIVATE_NAME not in join_revisions(issue)
        if not crashed:
            break
    assert count == 3


async def test_user_deletion_persists_until_command(app, repository):
    issue, comment = await open_summarized_issue(app, repository, REPORT_WITH_NAME)
    opened = next(d for d in app.github.webhooks.deliveries if d.action == "opened")
    app.github.delete_comment(comment, user="maria")
    app.github.edit_issue(issue, body=REPORT)
    opened.guid = "sent-again-under-another-id"
    app.github.redeliver(opened)
    await app.run_until_idle()
    assert issue.comments == []

    app.github.add_comment(issue, "/summarize", user="maria")
    await app.run_until_idle()
    app.github.edit_issue(issue, body=WITH_VERSION)
    await app.run_until_idle()
    (comment,) = get_summaries(app, issue)
    assert "2.4.1" in comment.body


async def test_deletion_just_before_update_persists(app, repository):
    issue, comment = await open_summarized_issue(app, repository, REPORT)
    deletion = faults.run_before(lambda: app.github.delete_comment(comment, user="maria"))
    app.github.inject(deletion, "PATCH *")
    app.github.edit_issue(issue, body=WITH_VERSION)
    outcomes = await app.run_until_idle()
    assert issue.comments == []
    assert {outcome.status for outcome in outcomes} == {"done", "skipped"}


async def test_duplicate_bot_comment_is_deleted(app, repository):
    issue, comment = await open_summarized_issue(app, repository, REPORT)
    app.github.add_comment(issue, comment.body, user=comment.user)
    app.github.edit_issue(issue, body=WITH_VERSION)
    await app.run_until_idle()
    assert issue.comments == [comment]


async def test_reposts_are_limited_but_deletions_are_not(app, repository):
    issue, _ = await open_summarized_issue(
        app, repository, REPORT_WITH_NAME.replace(PRIVATE_NAME, "host0.corp")
    )
    comment_counts = []
    for index in range(1, 6):
        app.github.edit_issue(
            issue, body=REPORT_WITH_NAME.replace(PRIVATE_NAME, f"host{index}.corp")
        )
        app.github.edit_issue(issue, title=TITLE)
        await app.run_until_idle()
        comment_counts.append(len(issue.comments))
    assert comment_counts == [1, 1, 1, 0, 0]

    app.github.add_comment(issue, "/summarize", user="maria")
    await app.run_until_idle()
    assert "host5.corp" in get_summaries(app, issue)[0].body


async def test_updates_are_limited_but_deletions_are_not(app, repository, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UPDATES_PER_HOUR", 2)
    issue, comment = await open_summarized_issue(app, repository, REPORT_WITH_NAME)
    for word in ("really", "always", "simply"):
        issue.body = issue.body.replace("should ", f"should {word} ")
        app.github.edit_issue(issue, body=issue.body)
        code = await get_last_code(app)
    assert code == "update_limit"
    assert (issue.comments, len(comment.edit_history)) == ([comment], 2)

    app.github.edit_issue(issue, body=REPORT)
    await app.run_until_idle()
    assert PRIVATE_NAME not in join_revisions(issue)


async def test_exhausted_write_budget_allows_deletion_and_other_repositories(app, repository):
    app.configure(writes_per_hour=2)
    issue, _ = await open_summarized_issue(app, repository, REPORT_WITH_NAME)
    app.github.edit_issue(issue, body=REPORT)
    await app.run()
    assert issue.comments == []

    other_issue = app.github.open_issue(create_installed_repository(app.github), TITLE, REPORT)
    await app.run()
    assert (len(issue.comments), len(other_issue.comments)) == (0, 1)


async def test_edit_replaces_comment_with_expired_history_hashes(app, repository):
    issue, old_comment = await open_summarized_issue(app, repository, REPORT)
    old_comment.created_at, old_comment.updated_at = "2024-01-01T00:00:00Z", "2024-02-01T00:00:00Z"
    app.github.edit_issue(issue, body=WITH_VERSION)
    assert await get_last_code(app) == "reposted"
    assert old_comment not in issue.comments
