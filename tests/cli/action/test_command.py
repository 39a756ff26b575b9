"""`issuesmith action` in one process. Each run starts with an empty store."""

import asyncio
import os
import time
from functools import partial

import pytest
from typer.testing import CliRunner

from issuesmith.errors import IssuesmithError
from issuesmith.github.markers import CommentMarker, has_marker
from issuesmith.github.schemas import ACTIONS_LOGIN
from issuesmith.settings import PREFIX
from issuesmith_cli.action import runner
from issuesmith_cli.demo.fake_github.state import format_timestamp
from issuesmith_cli.main import build_app
from issuesmith_features.inline import InlineQueue
from issuesmith_features.summaries import stateless
from issuesmith_features.summaries.limits import MAX_REPOSTS_PER_ISSUE
from issuesmith_features.triage import storage
from tests.features.triage import conftest as triage
from tests.support.fake_github import faults
from tests.support.fake_models import FakeModelRegistry
from tests.support.job_fixtures import REPORT, SETTINGS, TITLE, WITH_VERSION

SECRET_STEP = "Connect to vault-kestrel9 as the billing user."
WITH_SECRET = REPORT.replace("1. Add", f"1. {SECRET_STEP}\n1. Add")
# The comment no longer quotes the step, but its edit history does.
WITH_SECRET_MOVED = f"{REPORT}\n{SECRET_STEP}\n"


@pytest.fixture
def run_action(workflow, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runner, "ModelRegistry", lambda _: FakeModelRegistry())
    monkeypatch.setattr(runner, "InlineQueue", partial(InlineQueue, retry_delays=(0,)))
    monkeypatch.setattr(runner, "configure_logging", lambda *_: None)

    def run_last_event(*arguments, event_name=None, exit_code=0, **overrides):
        variables = {name: None for name in os.environ if name.startswith(PREFIX)}
        variables |= {"GITHUB_OUTPUT": None, **workflow.build_variables(event_name), **overrides}
        result = CliRunner(env=variables).invoke(
            build_app(), ["action", *arguments], catch_exceptions=False
        )
        assert result.exit_code == exit_code, result.output
        return result.output

    return run_last_event


@pytest.fixture
def issue(local_github, workflow):
    return local_github.open_issue(workflow.repository, TITLE, REPORT)


def list_summary_authors(issue):
    return [comment.user for comment in issue.comments if has_marker(comment.body)]


def test_repeated_run_posts_one_comment(issue, run_action):
    run_action()
    assert "already there" in run_action()
    assert list_summary_authors(issue) == [ACTIONS_LOGIN]


def test_other_workflow_comments_are_not_modified(local_github, issue, run_action):
    bodies = ["Thanks for the report!", f"You wrote:\n{CommentMarker()}\nHello"]
    for body in bodies:
        local_github.add_comment(issue, body, user=ACTIONS_LOGIN)
    run_action()
    local_github.edit_issue(issue, body=WITH_VERSION)
    run_action()
    assert [comment.body for comment in issue.comments[:2]] == bodies
    assert list_summary_authors(issue) == [ACTIONS_LOGIN]


def test_other_workflow_commit_is_not_overwritten(local_github, workflow, issue, run_action):
    local_github.add_comment(issue, "/generate-template bug", user="maria")
    run_action()
    (pull,) = workflow.repository.pulls
    local_github.add_comment(pull, "/generate-template feature", user="maria")
    assert "updated" in run_action()
    files = {".github/ISSUE_TEMPLATE/bug_report.yml": "# formatted\n"}
    sha = local_github.push(workflow.repository, files, branch=pull.head, user=ACTIONS_LOGIN)
    local_github.add_comment(pull, "/generate-template docs", user="maria")
    assert "never overwritten" in run_action()
    assert pull.head_sha == sha


@pytest.mark.parametrize("max_marker_length", [stateless.MAX_MARKER_LENGTH, 100])
def test_text_in_edit_history_is_withdrawn_by_later_run(
    local_github, workflow, run_action, monkeypatch, max_marker_length
):
    monkeypatch.setattr(stateless, "MAX_MARKER_LENGTH", max_marker_length)
    local_github.push(workflow.repository, {SETTINGS: "summaries: {parts: [summary, steps]}"})
    issue = local_github.open_issue(workflow.repository, TITLE, WITH_SECRET)
    run_action()
    local_github.edit_issue(issue, body=WITH_SECRET_MOVED)
    run_action()
    (comment,) = issue.comments
    assert "kestrel9" in comment.edit_history[0]
    assert "kestrel9" not in comment.body

    local_github.edit_issue(issue, body=REPORT)
    run_action()
    (comment,) = issue.comments
    assert "kestrel9" not in "".join([comment.body, *comment.edit_history])


def test_retitle_removes_suggestion_in_same_run(local_github, workflow, run_action, monkeypatch):
    title = "Weekly export stops on a name with an accent"
    monkeypatch.setattr(runner, "ModelRegistry", lambda _: FakeModelRegistry(title))
    issue = local_github.open_issue(workflow.repository, "Help", REPORT, user="ann")
    run_action()
    local_github.add_comment(issue, "/retitle", user="ann")
    run_action()
    assert issue.title == title
    assert not any("Suggested title" in comment.body for comment in issue.comments)


def test_harmless_edits_keep_one_comment(local_github, issue, run_action):
    run_action()
    (comment,) = issue.comments
    for body in (WITH_VERSION, f"{WITH_VERSION}\n"):
        local_github.edit_issue(issue, body=body)
        run_action()
    assert (issue.comments, len(comment.edit_history)) == ([comment], 1)


def test_repost_limit_holds_across_runs(local_github, workflow, run_action):
    local_github.push(workflow.repository, {SETTINGS: "summaries: {parts: [summary, steps]}"})
    issue = local_github.open_issue(workflow.repository, TITLE, WITH_SECRET)
    for index in range(MAX_REPOSTS_PER_ISSUE + 3):
        run_action()
        local_github.edit_issue(issue, body=WITH_SECRET.replace("kestrel9", f"heron{index}"))
    post_count = sum(call.method == "POST" for call in local_github.calls)
    assert (post_count, issue.comments) == (1 + MAX_REPOSTS_PER_ISSUE, [])


def test_hourly_limit_holds_across_runs(local_github, workflow, run_action):
    comment_counts = []
    for _ in range(3):
        issue = local_github.open_issue(workflow.repository, TITLE, REPORT)
        run_action(ISSUESMITH_COMMENTS_PER_HOUR="2")
        comment_counts.append(len(issue.comments))
    assert comment_counts == [1, 1, 0]


def test_downvotes_stop_automatic_comments(local_github, workflow, run_action):
    for _ in range(4):
        issue = local_github.open_issue(workflow.repository, TITLE, REPORT)
        run_action()
        issue.comments[0].reactions.append(("maria", "-1"))
    issue = local_github.open_issue(workflow.repository, TITLE, REPORT)
    assert "maintainers rejected 4" in run_action()
    assert issue.comments == []


async def test_app_and_action_write_one_comment(app, workflow, run_action):
    github, repository = app.github, workflow.repository
    github.push(repository, {SETTINGS: "templates: command"})
    github.install(repository)
    app_first = github.open_issue(repository, TITLE, REPORT)
    variables = workflow.build_variables()
    event_text = (workflow.directory / "event.json").read_text()
    await app.run_until_idle()
    (event_path := workflow.directory / "opened.json").write_text(event_text)
    variables["GITHUB_EVENT_PATH"] = str(event_path)
    assert "both installed" in await asyncio.to_thread(run_action, **variables)
    assert list_summary_authors(app_first) == [github.app.login]

    action_first = github.open_issue(repository, TITLE, REPORT)
    await asyncio.to_thread(run_action)
    await app.run_until_idle()
    assert list_summary_authors(action_first) == [ACTIONS_LOGIN]

    github.add_comment(action_first, "/summarize", user="maria")
    await app.run_until_idle()
    assert list_summary_authors(action_first) == [github.app.login]


def test_command_that_app_accepted_is_skipped(local_github, workflow, issue, run_action):
    command = local_github.add_comment(issue, "/generate-template", user="maria")
    command.reactions.append((local_github.app.login, "eyes"))
    run_action()
    assert (workflow.repository.pulls, issue.comments) == ([], [command])


@pytest.mark.parametrize("rival_login", ["issuesmith[bot]", ACTIONS_LOGIN])
def test_simultaneous_posts_leave_one_comment(local_github, issue, run_action, rival_login):
    post = partial(local_github.add_comment, issue, f"{CommentMarker()}\nText", user=rival_login)
    local_github.inject(faults.run_before(post), "POST */comments")
    run_action()
    assert [comment.body[-4:] for comment in issue.comments] == ["Text"]


def test_missing_permission_names_workflow_key(workflow, issue, run_action):
    workflow.permissions["issues"] = "read"
    output = run_action(exit_code=1)
    assert "issues=write is missing" in output
    assert "`permissions:` in the workflow" in output


def test_deleted_issue_is_not_a_failure(issue, run_action):
    issue.deleted = True
    assert "the issue was deleted" in run_action()


def test_invalid_config_is_one_warning(local_github, workflow, issue, run_action):
    local_github.push(workflow.repository, {SETTINGS: 'summaries: "##[error]\\n::error::x"'})
    output = run_action()
    assert [line.split()[0] for line in output.splitlines()] == ["::warning"]
    assert "##[" not in output


def test_damaged_state_file_is_ignored(issue, run_action, tmp_path):
    (tmp_path / "state.json").write_text('{"store": ')
    run_action("--state", "state.json")
    assert len(issue.comments) == 1


@pytest.mark.parametrize("name", ["GITHUB_TOKEN", "GITHUB_API_URL", "GITHUB_EVENT_PATH"])
def test_missing_variable_is_named(issue, run_action, name):
    with pytest.raises(IssuesmithError, match=f"{name} is not set"):
        run_action(**{name: None})


def test_saved_index_is_restored_and_caught_up(local_github, workflow, run_action, tmp_path):
    repository = workflow.repository
    indexed = local_github.open_issue(repository, triage.TITLE, triage.BODY)
    for index, old_issue in enumerate(
        [indexed, *triage.add_filler_issues(local_github, repository, 120)]
    ):
        old_issue.updated_at = format_timestamp(time.time() - 3600 * (200 - index))
    run_action("--state", "state.json", event_name="schedule")
    saved_state = (tmp_path / "state.json").read_text()
    assert "discounted" not in saved_state
    unindexed = local_github.open_issue(repository, TITLE, REPORT)

    for original in (indexed, unindexed):
        (tmp_path / "state.json").write_text(saved_state)
        storage._cached_indexes.clear()
        local_github.calls.clear()
        issue = local_github.open_issue(repository, original.title, original.body)
        for stage in ("quick", "model"):
            run_action("--state", "state.json", "--stage", stage)
        assert f"/issues/{original.number})" in issue.comments[0].body
        paths = [call.path for call in local_github.calls]
        assert paths.count("/repos/acme/tally/issues") == 1


@pytest.mark.parametrize("removal", ["deleted", "transferred"])
def test_removed_issue_in_saved_index_is_not_hinted(local_github, workflow, run_action, removal):
    repository = workflow.repository
    removed, existing = (
        local_github.open_issue(repository, triage.TITLE, triage.BODY) for _ in range(2)
    )
    triage.add_filler_issues(local_github, repository, 3)
    run_action("--state", "state.json", event_name="schedule")
    storage._cached_indexes.clear()
    if removal == "deleted":
        local_github.delete_issue(removed)
    else:
        local_github.transfer_issue(removed, local_github.add_repository("acme/other"))

    issue = local_github.open_issue(repository, triage.TITLE, triage.BODY)
    local_github.calls.clear()
    for stage in ("quick", "model"):
        run_action("--state", "state.json", "--stage", stage)

    # The request proves that the restored index still contained the removed issue.
    assert f"/repos/acme/tally/issues/{removed.number}" in [
        call.path for call in local_github.calls
    ]
    (comment,) = issue.comments
    assert f"/issues/{existing.number})" in comment.body
    assert comment.body.count("/issues/") == 1


def test_duplicates_command_works_without_index(local_github, workflow, issue, run_action):
    triage.add_filler_issues(local_github, workflow.repository, 3)
    duplicate = local_github.open_issue(workflow.repository, TITLE, REPORT)
    local_github.add_comment(duplicate, "/duplicates", user="maria")
    run_action()
    (reply,) = duplicate.get_comments_by(ACTIONS_LOGIN)
    assert f"/issues/{issue.number})" in reply.body


def test_label_is_applied(local_github, workflow, run_action):
    workflow.repository.labels.append("bug")
    local_github.push(workflow.repository, {SETTINGS: "labels: apply"})
    issue = local_github.open_issue(workflow.repository, f"[Bug] {TITLE}", REPORT)
    run_action()
    assert issue.labels == ["bug"]


def test_retitle_applies_suggestion_of_earlier_run(local_github, issue, run_action):
    run_action()
    local_github.add_comment(issue, "/retitle", user="maria")
    run_action()
    assert issue.title != TITLE
    assert issue.title.startswith("The weekly export stops")
