"""`/generate-template`, through signed webhooks."""

import itertools

import pytest

from issuesmith_features.templates.spec import TEMPLATE_BRANCH
from tests.support.fake_github import faults
from tests.support.job_fixtures import (
    OWN_TEMPLATE,
    PROJECT,
    SETTINGS,
    TEMPLATE_DIRECTORY,
    crash_after,
    get_added_files,
    get_commits_ahead,
    get_replies,
    get_write_calls,
    install_without_webhook,
)

BUG_FORM = f"{TEMPLATE_DIRECTORY}/bug_report.yml"


async def run_command(app, target, arguments=""):
    """Run the command on an issue, or on a new one in a repository. Return its one reply."""
    issue = target if hasattr(target, "comments") else open_empty_issue(app, target)
    before = len(get_replies(app, issue))
    command = app.github.add_comment(issue, f"/generate-template {arguments}", user="maria")
    await app.run_until_idle()
    assert command.reactions == [(app.github.app.login, "eyes")]
    (reply,) = get_replies(app, issue)[before:]
    return reply


def open_empty_issue(app, repository):
    return app.github.open_issue(repository, "We need templates", "", user="maria")


async def test_command_opens_pull_request_and_replies_with_link(app, repository):
    reply = await run_command(app, repository, "bug ask for the GPU model")
    (pull,) = repository.pulls
    assert reply.startswith("Opened a pull request")
    assert reply.endswith(f"/pull/{pull.number}\n\nChanged:\n\n- Bug report: added `GPU model`.")
    assert set(get_added_files(pull)) == {BUG_FORM, f"{TEMPLATE_DIRECTORY}/config.yml"}
    assert "GPU model" in get_added_files(pull)[BUG_FORM]


async def test_command_overrides_skip_rules(app, repository):
    files = {
        SETTINGS: "templates: command",
        f"{TEMPLATE_DIRECTORY}/config.yml": "blank_issues_enabled: false\n",
        "ISSUE_TEMPLATE.md": "Say it\n",
    }
    app.github.push(repository, files)
    repository.fork = True
    app.configure(pull_requests_per_day=0)
    await run_command(app, repository)
    (pull,) = repository.pulls
    assert set(get_added_files(pull)) == {BUG_FORM, f"{TEMPLATE_DIRECTORY}/feature_request.yml"}


async def test_command_adds_only_named_kind_beside_existing_templates(app, repository):
    app.github.push(repository, OWN_TEMPLATE)
    assert "they stay as they are" in await run_command(app, repository)
    assert "bug" in (await run_command(app, repository, "bug")).lower()
    assert repository.pulls == []
    await run_command(app, repository, "docs")
    (pull,) = repository.pulls
    assert repository.read_files(pull.head).items() >= repository.read_files().items()
    assert not any("bug" in path or "feature" in path for path in get_added_files(pull))


async def test_inherited_templates_get_explanation(app, repository):
    app.github.add_repository("acme/.github", OWN_TEMPLATE)
    assert "would hide all of them" in await run_command(app, repository, "docs")
    assert set(repository.branches) == {"main"}


@pytest.mark.parametrize(
    ("files", "arguments", "expected"),
    [
        ({}, "", "the repository is empty"),
        ({SETTINGS: "templates:\n  mode: off"}, "", "`templates.mode` is `off`"),
        (PROJECT, "--force", "`/generate-template [kind]"),
    ],
)
async def test_skipped_command_replies_with_reason(app, files, arguments, expected):
    repository = app.github.add_repository("acme/tally", files, collaborators={"maria": "write"})
    await install_without_webhook(app, repository)
    assert expected in await run_command(app, repository, arguments)
    assert len(get_write_calls(app)) == 2


async def test_revision_fast_forwards_open_pull_request(app, repository):
    await run_command(app, repository, "ask for the GPU model")
    (pull,) = repository.pulls
    repository.rules.add("non_fast_forward")
    parents = (pull.head_sha, app.github.push(repository, {"NEWS": "Moved on"}))
    assert (await run_command(app, pull, "--format markdown")).startswith(
        "Updated the pull request"
    )
    assert repository.pulls == [pull]
    assert repository.objects.commits[pull.head_sha].parents == parents
    assert repository.read_files(pull.head) == repository.read_files() | get_added_files(pull)
    assert BUG_FORM not in get_added_files(pull)
    assert "GPU model" in get_added_files(pull)[f"{TEMPLATE_DIRECTORY}/bug_report.md"]
    assert "bug_report.md" in pull.body

    head = pull.head_sha
    assert "needs no change" in await run_command(app, repository)
    assert pull.head_sha == head


async def test_user_commit_on_open_pull_request_is_preserved(app, repository):
    await run_command(app, repository)
    (pull,) = repository.pulls
    user_commit = app.github.push(repository, {BUG_FORM: "edited"}, branch=pull.head, user="maria")
    assert "never overwritten" in await run_command(app, pull, "--format markdown")
    assert repository.branches[pull.head] == user_commit


@pytest.mark.parametrize("endpoint", ["POST */git/commits", "PATCH */git/refs/*"])
async def test_concurrent_push_is_preserved(app, repository, endpoint):
    await run_command(app, repository)
    (pull,) = repository.pulls
    push = faults.run_before(lambda: app.github.push(repository, {"a": "b"}, branch=pull.head))
    app.github.inject(push, endpoint)
    assert "never overwritten" in await run_command(app, pull, "--format markdown")
    assert repository.read_files(pull.head)["a"] == "b"


async def test_concurrent_push_to_closed_pull_request_branch_is_preserved(app, repository):
    await run_command(app, repository)
    app.github.close_issue(repository.pulls[0])
    push = faults.run_before(
        lambda: app.github.push(repository, {"a": "b"}, branch=TEMPLATE_BRANCH)
    )
    app.github.inject(push, "PATCH */git/refs/*")
    await run_command(app, repository, "feature")
    assert repository.read_files(TEMPLATE_BRANCH)["a"] == "b"
    assert repository.pulls[1].head == f"{TEMPLATE_BRANCH}-2"


async def test_merged_branch_is_reused_after_templates_are_deleted(app, repository):
    await run_command(app, repository)
    files = get_added_files(repository.pulls[0])
    app.github.merge_pull(repository.pulls[0])
    app.github.push(repository, dict.fromkeys(files))
    await run_command(app, repository)
    _, pull = repository.pulls
    assert (pull.head, get_commits_ahead(pull)) == (TEMPLATE_BRANCH, 1)
    assert get_added_files(pull) == files


async def test_retargeted_pull_request_is_unchanged(app, repository):
    await run_command(app, repository)
    (pull,) = repository.pulls
    app.github.push(repository, {"NEWS": "Soon"}, branch="next")
    pull.base = "next"
    assert "not for the default branch" in await run_command(app, pull, "--format markdown")


async def test_closed_pull_request_branch_is_reused(app, repository):
    await run_command(app, repository)
    app.github.close_issue(repository.pulls[0])
    await run_command(app, repository, "feature")
    _, pull = repository.pulls
    assert (pull.head, pull.state, get_commits_ahead(pull)) == (TEMPLATE_BRANCH, "open", 2)
    assert BUG_FORM not in get_added_files(pull)


async def test_stale_branch_with_user_commit_selects_second_branch(app, repository):
    await run_command(app, repository)
    user_commit = app.github.push(repository, {"a": "b"}, branch=TEMPLATE_BRANCH, user="maria")
    app.github.close_issue(repository.pulls[0])
    await run_command(app, repository)
    _, pull = repository.pulls
    assert repository.branches[TEMPLATE_BRANCH] == user_commit
    assert (pull.head, get_commits_ahead(pull)) == (f"{TEMPLATE_BRANCH}-2", 1)

    app.github.delete_branch(repository, TEMPLATE_BRANCH)
    assert "Updated" in await run_command(app, repository, "--format markdown")
    assert len(repository.pulls) == 2


async def test_nothing_is_written_when_both_branches_are_in_use(app, repository):
    for name in (TEMPLATE_BRANCH, f"{TEMPLATE_BRANCH}-2"):
        app.github.push(repository, {"a": name}, branch=name, user="maria")
    before = dict(repository.branches)
    assert "rename or delete one" in await run_command(app, repository)
    assert repository.branches == before


async def test_pull_request_closed_before_reply_is_not_reopened(app, repository):
    issue = open_empty_issue(app, repository)
    app.github.add_comment(issue, "/generate-template", user="maria")
    assert await crash_after(app, 5, only_writes=True)
    app.github.close_issue(*repository.pulls)
    await app.run_until_idle()
    assert len(repository.pulls) == len(get_replies(app, issue)) == 1


async def test_crash_after_any_request_leaves_one_pull_request_and_reply(app):
    for count in itertools.count(1):
        repository = app.github.add_repository(f"o{count}/r", collaborators={"maria": "write"})
        await install_without_webhook(app, repository)
        issue = open_empty_issue(app, repository)
        await app.run_until_idle()
        app.github.add_comment(issue, "/generate-template bug", user="maria")
        crashed = await crash_after(app, count)
        await app.run_until_idle()
        ((pull,), (reply,)) = repository.pulls, get_replies(app, issue)
        assert get_commits_ahead(pull) == 1
        assert reply.startswith("Opened")
        if not crashed:
            break
    assert count > 15


async def test_revision_completes_after_crash_at_any_write(app, repository):
    await run_command(app, repository, "bug")
    (pull,) = repository.pulls
    for count, (format, name) in enumerate(
        itertools.cycle([("markdown", "bug_report.md"), ("form", "bug_report.yml")]), 1
    ):
        app.github.add_comment(pull, f"/generate-template --format {format}", user="maria")
        crashed = await crash_after(app, count, only_writes=True)
        await app.run_until_idle()
        assert [reply.split()[0] for reply in get_replies(app, pull)] == ["Updated"] * count
        assert get_commits_ahead(pull) == 1 + count
        assert f"{TEMPLATE_DIRECTORY}/{name}" in get_added_files(pull)
        assert name in pull.body
        if not crashed:
            break
    assert count == 7


async def test_large_repository_takes_under_forty_requests(app):
    """The tree is cut short as one of over 100,000 files is, and no process has made a call yet."""
    app.github.tree_limit = 1_000
    manifests = "CONTRIBUTING.md package.json Cargo.toml go.mod pom.xml composer.json Dockerfile"
    files = {f"lib/m{n // 50}/f{n}.py": "" for n in range(1_100)}
    files |= {f"{directory}/index.md": "" for directory in ("docs", "packages", "src")}
    files |= {
        **PROJECT,
        **{name: f"# {name}" for name in manifests.split()},
        SETTINGS: "summaries: off",
    }
    app.github.add_repository("acme/.github", {SETTINGS: "templates: auto"})
    repository = app.github.add_repository("acme/tally", files, collaborators={"maria": "write"})
    for _ in range(250):
        issue = app.github.open_issue(repository, "Crash", "It crashes.")
        for _ in range(3):
            app.github.add_comment(issue, "Which version?", user="maria")
    await install_without_webhook(app, repository)
    await run_command(app, issue)
    assert len(repository.pulls) == 1
    assert len(app.github.calls) < 40


async def test_improve_replaces_markdown_template_and_persists_across_revisions(app, repository):
    path = f"{TEMPLATE_DIRECTORY}/bug_report.md"
    app.github.push(
        repository, {path: "---\nname: Bug report\nabout: A bug\n---\n## What broke?\n"}
    )
    assert "converted `bug_report.md` to a form" in await run_command(app, repository, "--improve")
    await run_command(app, repository, "ask for the proxy")
    (pull,) = repository.pulls
    files = repository.read_files(pull.head)
    assert path not in files
    assert "label: What broke?" in files[BUG_FORM]
    assert "label: Proxy" in files[BUG_FORM]
