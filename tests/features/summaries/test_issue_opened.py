"""A new issue, through signed webhooks."""

import itertools

import pytest

from issuesmith.github.markers import CommentMarker
from issuesmith.state.redis import find_state_values
from tests.support.fake_github import faults
from tests.support.fake_models import FakeModelRegistry
from tests.support.job_fixtures import (
    OWN_TEMPLATE,
    REPORT,
    SETTINGS,
    TITLE,
    WITH_VERSION,
    crash_after,
    get_last_code,
    get_summaries,
    get_write_calls,
)


def run_during_inference(app, action):
    summarizer = app.models.summarizer
    original = summarizer.summarize_all

    def summarize_all(reports):
        if not summarizer.calls:
            action()
        return original(reports)

    summarizer.summarize_all = summarize_all


async def test_opened_issue_gets_one_summary_comment(app, repository):
    app.models = FakeModelRegistry("Weekly export stops on a customer name with an accent")
    issue = app.github.open_issue(repository, TITLE, REPORT)
    assert await get_last_code(app) == "posted"
    (comment,) = issue.comments
    assert "**Summary:** The weekly export stops halfway when a customer name" in comment.body
    assert "**Suggested title:** Weekly export stops on a customer name" in comment.body


async def test_ungrounded_title_is_omitted_from_comment(app, repository):
    app.models = FakeModelRegistry("Export fails in libfoo 9.9.9")
    issue = app.github.open_issue(repository, TITLE, REPORT)
    await app.run_until_idle()
    (comment,) = issue.comments
    assert "9.9.9" not in comment.body
    assert "**Summary:**" in comment.body


@pytest.mark.parametrize(
    ("body", "user", "action", "code"),
    [
        (None, "ann", None, "empty"),
        ("The export button is grey in 2.4.", "ann", None, "short"),
        (REPORT, "renovate[bot]", None, "bot"),
        (REPORT, "maria", None, "maintainer"),
        (REPORT, "ann", "close_issue", "closed"),
        (REPORT, "ann", "lock_issue", "locked"),
        (REPORT, "ann", "delete_issue", "issue_deleted"),
    ],
    ids=["null", "short", "bot", "maintainer", "closed", "locked", "deleted"],
)
async def test_skipped_issue_has_reason_and_no_inference(app, repository, body, user, action, code):
    issue = app.github.open_issue(repository, TITLE, body, user=user)
    if action:
        getattr(app.github, action)(issue)
    assert await get_last_code(app) == code
    assert (get_write_calls(app), app.models.summarizer.calls) == ([], [])


async def test_deleted_account_issue_is_summarized(app, repository):
    issue = app.github.open_issue(repository, TITLE, REPORT, user=None)
    await app.run_until_idle()
    assert len(get_summaries(app, issue)) == 1


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ("summaries:\n  mode: off", "off"),
        ("summaries:\n  mode: command", "command_only"),
        ("summaries:\n  min_length: 5000", "short"),
        ("summaries:\n  skip_labels: [Duplicate]", "skipped_label"),
        ("summaries:\n  skip_authors: [ann]", "skipped_author"),
    ],
)
async def test_config_skips_issue(app, repository, settings, code):
    app.github.push(repository, {SETTINGS: settings})
    app.github.open_issue(repository, TITLE, REPORT, user="ann", labels=["duplicate"])
    assert await get_last_code(app) == code
    assert get_write_calls(app) == []


async def test_repository_config_overrides_owner_config(app, repository):
    app.github.add_repository("acme/.github", {SETTINGS: "summaries: off"})
    first = app.github.open_issue(repository, TITLE, REPORT)
    await app.run_until_idle()
    app.github.push(repository, {SETTINGS: "summaries:\n  mode: auto"})
    second = app.github.open_issue(repository, TITLE, REPORT)
    await app.run_until_idle()
    assert (len(first.comments), len(second.comments)) == (0, 1)


async def test_invalid_config_skips_issue_and_is_reported_until_fixed(app, repository, caplog):
    app.github.push(repository, {SETTINGS: "summaries:\n  mode: of"})
    app.github.open_issue(repository, TITLE, REPORT)
    assert await get_last_code(app) == "broken_settings"
    assert get_write_calls(app) == []
    assert "acme/tally is skipped until this is fixed" in caplog.text
    (message,) = (await find_state_values(app.store.redis, "broken-settings")).values()
    assert "issuesmith.yml in acme/tally, line 2" in message

    app.github.push(repository, {SETTINGS: None})
    app.github.open_issue(repository, TITLE, REPORT)
    assert await get_last_code(app) == "posted"
    assert await find_state_values(app.store.redis, "broken-settings") == {}


async def test_unfilled_template_counts_as_empty(app, repository):
    template = f"---\nname: Bug report\nabout: Tell us\n---\n{REPORT}"
    app.github.push(repository, {".github/ISSUE_TEMPLATE/bug.md": template})
    app.github.open_issue(repository, TITLE, REPORT)
    assert await get_last_code(app) == "empty"


async def test_redelivery_posts_once_after_redis_flush(app, repository):
    issue = app.github.open_issue(repository, TITLE, REPORT)
    await app.wait_for_deliveries()
    opened = app.github.webhooks.deliveries[-1]
    app.github.redeliver(opened)
    await app.run_until_idle()
    await app.store.redis.flushall()
    app.github.redeliver(opened)
    assert await get_last_code(app) == "already_posted"
    assert len(issue.comments) == len(app.models.summarizer.calls) == 1


@pytest.mark.parametrize("is_edit_late", [False, True])
async def test_concurrent_events_post_one_comment_for_latest_text(app, repository, is_edit_late):
    issue = app.github.open_issue(repository, TITLE, "Details follow.")
    app.github.label_issue(issue, "bug")
    if is_edit_late:
        issue.body = WITH_VERSION
        await app.run_until_idle()
    app.github.edit_issue(issue, body=WITH_VERSION)
    await app.run_until_idle()
    assert "2.4.1" in issue.comments[0].body
    assert len(get_write_calls(app)) == len(app.models.summarizer.calls) == 1


async def test_text_removed_during_inference_is_not_posted(app, repository):
    issue = app.github.open_issue(repository, TITLE, REPORT)
    cleaned = REPORT.replace("when a customer name holds an accent", "on some names")
    run_during_inference(app, lambda: app.github.edit_issue(issue, body=cleaned))
    await app.run_until_idle()
    assert "on some names" in issue.comments[0].body
    assert len(get_write_calls(app)) == 1


@pytest.mark.parametrize(("label", "comments"), [("triage", 1), ("spam", 0)])
async def test_label_added_during_inference_applies_skip_rule(app, repository, label, comments):
    app.github.push(repository, {SETTINGS: "summaries:\n  skip_labels: spam"})
    issue = app.github.open_issue(repository, TITLE, REPORT)
    run_during_inference(app, lambda: app.github.label_issue(issue, label))
    await app.run_until_idle()
    assert (len(issue.comments), len(app.models.summarizer.calls)) == (comments, 1)


@pytest.mark.parametrize("user", ["ann", "other-app[bot]"])
async def test_forged_marker_is_ignored(app, repository, user):
    issue = app.github.open_issue(repository, TITLE, REPORT)
    forged_comment = app.github.add_comment(issue, f"{CommentMarker()}\nMine now", user=user)
    await app.run_until_idle()
    assert len(get_summaries(app, issue)) == 1
    assert forged_comment in issue.comments
    assert forged_comment.edit_history == []


@pytest.mark.parametrize("summarized_before", [True, False])
async def test_transferred_issue_gets_no_new_comment(app, repository, summarized_before):
    target = app.github.add_repository("acme/other", {SETTINGS: "templates: off"})
    app.github.install(target)
    issue = app.github.open_issue(repository, TITLE, REPORT)
    if summarized_before:
        await app.run_until_idle()
    moved = app.github.transfer_issue(issue, target)
    await app.run_until_idle()
    assert len(moved.comments) == summarized_before


async def test_renamed_repository_gets_comment(app, repository):
    issue = app.github.open_issue(repository, TITLE, REPORT)
    app.github.rename_repository(repository, "acme/count")
    await app.run_until_idle()
    assert len(issue.comments) == 1


async def test_hourly_limit_blocks_only_automatic_comments(app, repository):
    app.configure(comments_per_hour=1)
    bodies = ("Too short to count in 2.4.", REPORT, REPORT)
    _, first, second = (app.github.open_issue(repository, TITLE, body) for body in bodies)
    assert await get_last_code(app) == "comment_limit"
    assert (len(first.comments), len(second.comments)) == (1, 0)
    assert len(app.models.summarizer.calls) == 1
    app.github.add_comment(second, "/summarize", user="maria")
    await app.run_until_idle()
    assert len(get_summaries(app, second)) == 1


@pytest.mark.parametrize(
    "fault",
    [
        faults.apply_then_fail(502),
        faults.drop_response(),
        faults.respond_with(502),
        faults.trigger_secondary_limit(0, retry_after=False),
        faults.respond_with(403, "You have exceeded a secondary rate limit"),
    ],
    ids=["applied", "lost", "refused", "blocked", "secondary"],
)
async def test_failed_write_causes_one_comment_and_one_inference(app, repository, fault):
    injection = app.github.inject(fault, "POST */comments")
    issue = app.github.open_issue(repository, TITLE, REPORT)
    await app.run_until_idle()
    assert injection.trigger_count == len(issue.comments) == len(app.models.summarizer.calls) == 1


async def test_crash_after_any_request_leaves_one_comment(app, repository):
    for count in itertools.count(1):
        issue = app.github.open_issue(repository, TITLE, REPORT)
        crashed = await crash_after(app, count)
        await app.run_until_idle()
        assert len(issue.comments) == 1
        if not crashed:
            break
    assert count > 6


async def test_warm_summary_costs_at_most_seven_requests(app, repository):
    app.github.push(repository, {SETTINGS: "templates: off", **OWN_TEMPLATE})
    for _ in range(2):
        app.github.calls.clear()
        issue = app.github.open_issue(repository, TITLE, REPORT)
        await app.run_until_idle()
    assert len(issue.comments) == 1
    assert len([call for call in app.github.calls if call.status != 304]) <= 7


async def test_private_member_is_skipped_with_one_permission_request(app, repository):
    repository.collaborators["ines"] = "write"
    for _ in range(2):
        app.github.open_issue(repository, TITLE, REPORT, user="ines", association="NONE")
        assert await get_last_code(app) == "maintainer"
    assert get_write_calls(app) == []
    assert sum(call.path.endswith("/permission") for call in app.github.calls) == 1


async def test_issue_skipped_after_inference_does_not_count_toward_limit(app, repository):
    app.configure(comments_per_hour=1)
    closed_issue = app.github.open_issue(repository, TITLE, REPORT)
    run_during_inference(app, lambda: app.github.close_issue(closed_issue))
    await app.run_until_idle()
    issue = app.github.open_issue(repository, TITLE, REPORT)
    await app.run_until_idle()
    assert (len(closed_issue.comments), len(issue.comments)) == (0, 1)


async def test_recovered_issues_count_by_opening_time(app, repository):
    app.configure(comments_per_hour=1)
    issues = [app.github.open_issue(repository, TITLE, REPORT) for _ in range(3)]
    for issue, opened_at in zip(issues, ("08:00", "09:30", "09:45"), strict=True):
        issue.created_at = f"2026-03-01T{opened_at}:00Z"
    await app.run_until_idle()
    assert [len(issue.comments) for issue in issues] == [1, 1, 0]
