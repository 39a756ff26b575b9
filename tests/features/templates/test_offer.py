"""The automatic pull request, through signed webhooks."""

import itertools

import pytest

from issuesmith.state.keys import PREFIX
from issuesmith.templates.validation.validator import validate_files
from issuesmith_features.dispatch import run_handlers
from issuesmith_features.templates import pipeline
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
    get_last_code,
    get_write_calls,
)


def install_repository(app, files=PROJECT, name="acme/tally", **fields):
    repository = app.github.add_repository(name, files, **fields)
    app.github.install(repository)
    return repository


async def test_offer_adds_only_valid_templates_in_one_commit(app):
    repository = install_repository(app, default_branch="release/2.x", labels=["kind/bug"])
    assert await get_last_code(app) == "opened"
    (pull,) = repository.pulls
    assert (pull.head, pull.base, pull.user) == (TEMPLATE_BRANCH, "release/2.x", "issuesmith[bot]")
    assert get_commits_ahead(pull) == 1
    assert repository.read_files() == PROJECT
    added = get_added_files(pull)
    assert repository.read_files(pull.head) == PROJECT | added
    assert set(added) == {
        f"{TEMPLATE_DIRECTORY}/{name}.yml" for name in ("bug_report", "feature_request", "config")
    }
    assert validate_files(added) == {}
    assert "kind/bug" in added[f"{TEMPLATE_DIRECTORY}/bug_report.yml"]


async def test_added_repository_gets_configured_format(app, repository):
    added = install_repository(app, {SETTINGS: "templates:\n  format: markdown"}, "acme/second")
    await app.run_until_idle()
    assert f"{TEMPLATE_DIRECTORY}/bug_report.md" in get_added_files(added.pulls[0])


@pytest.mark.parametrize(
    ("setup", "code"),
    [
        ({"fork": True}, "fork"),
        ({"archived": True}, "archived"),
        ({"has_issues": False}, "issues_off"),
        ({"has_pull_requests": False}, "pull_requests_off"),
        ({"pull_request_creation_policy": "collaborators_only"}, "collaborators_only"),
        ({"name": "acme/.github"}, "owner_defaults"),
        ({"files": {}}, "empty"),
        ({"files": OWN_TEMPLATE}, "has_templates"),
        ({"files": {".github/issue_template/Bug.YAML": "name: Bug"}}, "has_templates"),
        (
            {"files": {f"{TEMPLATE_DIRECTORY}/config.yml": "blank_issues_enabled: false"}},
            "has_config",
        ),
        ({"files": {"ISSUE_TEMPLATE.md": "Say it"}}, "has_legacy"),
        ({"files": {"docs/issue_template.md": "Say it"}}, "has_legacy"),
        ({"files": {TEMPLATE_DIRECTORY: "Say it"}}, "has_legacy"),
        ({"files": {SETTINGS: "templates:\n  mode: off"}}, "off"),
        ({"files": {SETTINGS: "templates:\n  mode: command"}}, "command_only"),
        ({"files": {SETTINGS: "template:\n  mode: off"}}, "broken_settings"),
    ],
)
async def test_offer_is_skipped_with_reason(app, setup, code):
    install_repository(app, **setup)
    (outcome,) = await app.run_until_idle()
    assert (outcome.status, outcome.code) == ("skipped", code)
    assert (get_write_calls(app), app.models.template_writer.engine.calls) == ([], [])


async def test_inherited_templates_skip_offer(app):
    app.github.add_repository("acme/.github", OWN_TEMPLATE)
    install_repository(app)
    assert await get_last_code(app) == "inherits"
    assert get_write_calls(app) == []


async def test_file_at_template_directory_path_is_not_replaced(app):
    install_repository(app, {".github": "a file"})
    assert await get_last_code(app) == "path_conflict"
    assert get_write_calls(app) == []


async def test_invalid_files_are_never_pushed(app, monkeypatch):
    monkeypatch.setattr(pipeline, "write_template", lambda *_: "name: Bug: crash")
    install_repository(app)
    (outcome,) = await app.run_until_idle()
    assert outcome.status == "set_aside"
    assert get_write_calls(app) == []


@pytest.mark.parametrize("closed", [False, True])
async def test_reinstall_opens_no_second_pull_request(app, closed):
    repository = install_repository(app)
    await app.run_until_idle()
    if closed:
        app.github.delete_branch(repository, TEMPLATE_BRANCH)
    app.github.uninstall(*app.github.installations.values())
    await app.run_until_idle()
    app.github.install(repository)
    assert await get_last_code(app) == ("closed_before" if closed else "already_open")
    assert len(repository.pulls) == 1


async def test_bulk_install_defers_until_next_issue(app):
    repositories = [app.github.add_repository(f"acme/r{n}") for n in range(6)]
    app.github.install(*repositories)
    job_kinds = []

    async def record_job_kind(context):
        job_kinds.append(context.job.kind)
        return await run_handlers(context)

    app.perform = record_job_kind
    await app.run_until_idle()
    assert sorted(job_kinds) == ["hold_repositories"] + ["index_repository"] * 6
    assert get_write_calls(app) == []
    for _ in range(2):
        app.github.open_issue(repositories[2], "A question", "How?")
        await app.run_until_idle()
    assert [len(repository.pulls) for repository in repositories] == [0, 0, 1, 0, 0, 0]


async def test_daily_limit_defers_and_counts_only_opened_pull_requests(app):
    install_repository(app, OWN_TEMPLATE, "acme/has-its-own")
    repositories = [install_repository(app, name=f"acme/r{n}") for n in range(6)]
    assert await get_last_code(app) == "pull_request_limit"
    (deferred,) = [repository for repository in repositories if not repository.pulls]

    await app.store.redis.delete(*await app.store.redis.keys(f"{PREFIX}fact:*:pull-requests"))
    app.github.open_issue(deferred, "A question", "How?")
    await app.run_until_idle()
    assert len(deferred.pulls) == 1


async def test_fixed_config_triggers_offer_on_next_issue(app):
    repository = install_repository(app, {SETTINGS: "templates: ["})
    await app.run_until_idle()
    app.github.push(repository, {SETTINGS: "templates: auto"})
    app.github.open_issue(repository, "A question", "How?")
    await app.run_until_idle()
    assert len(repository.pulls) == 1


async def test_ruleset_dead_letters_job_until_retry(app):
    repository = install_repository(app, rules={"creation"})
    (outcome,) = await app.run_until_idle()
    assert (outcome.status, outcome.code) == ("set_aside", "branch_blocked")
    repository.rules.clear()
    await app.store.outbox.retry_job(outcome.job_id)
    await app.run_until_idle()
    assert len(repository.pulls) == 1


@pytest.mark.parametrize("write", ["git/trees", "git/commits", "git/refs", "pulls"])
async def test_applied_write_with_502_opens_one_pull_request(app, write):
    injection = app.github.inject(faults.apply_then_fail(502), f"POST */{write}")
    repository = install_repository(app)
    await app.run_until_idle()
    (pull,) = repository.pulls
    assert injection.trigger_count == get_commits_ahead(pull) == 1
    assert len(app.models.template_writer.engine.calls) == 1


async def test_offer_completes_after_crash_at_any_write(app):
    for count in itertools.count(1):
        repository = install_repository(app, name=f"acme/r{count}")
        crashed = await crash_after(app, count, only_writes=True)
        await app.run_until_idle()
        (pull,) = repository.pulls
        assert (get_commits_ahead(pull), set(repository.branches)) == (1, {"main", TEMPLATE_BRANCH})
        if not crashed:
            break
    assert count == 5
