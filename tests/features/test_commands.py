"""What all slash commands share: permission, the reaction, and the one reply."""

from contextlib import suppress
from unittest import mock

import pytest

from issuesmith.errors import IssuesmithError
from issuesmith_features import commands
from issuesmith_features.commands import INTERNAL_ERROR_REPLY, format_reply
from issuesmith_workers.failures import MAX_CRASH_COUNT
from tests.support.fake_github import faults
from tests.support.inline import expire_delays
from tests.support.job_fixtures import (
    REPORT,
    SETTINGS,
    TITLE,
    SimulatedCrash,
    get_last_code,
    get_replies,
    get_summaries,
    get_write_calls,
)


@pytest.fixture
async def issue(app, repository):
    issue = app.github.open_issue(repository, TITLE, REPORT, user="maria")
    await app.run_until_idle()
    return issue


@pytest.mark.parametrize(
    ("body", "user", "association"),
    [
        ("> /generate-template", "maria", None),
        ("```\n/generate-template\n```", "maria", None),
        ("<!--\n/generate-template\n-->", "maria", None),
        ("/generate-template", "helper[bot]", "OWNER"),
        ("/generate-template", "ann", "MEMBER"),
        ("/generate-template --bad-option", "ann", None),
    ],
    ids=["quoted", "fenced", "hidden", "bot", "no-permission", "stranger"],
)
async def test_hidden_or_unauthorized_command_writes_nothing(app, issue, body, user, association):
    app.github.add_comment(issue, body, user=user, association=association)
    await app.run_until_idle()
    assert get_write_calls(app) == []


async def test_permission_overrides_association(app, issue):
    issue.repository.collaborators["bo"] = "admin"
    app.github.add_comment(
        issue, "Good idea.\r\n/generate-template\r\n", user="bo", association="NONE"
    )
    await app.run_until_idle()
    assert len(issue.repository.pulls) == 1


async def test_deleted_command_is_skipped(app, issue):
    command = app.github.add_comment(issue, "/generate-template", user="maria")
    app.github.delete_comment(command, user="maria")
    assert await get_last_code(app) == "command_deleted"
    assert (issue.comments, issue.repository.pulls) == ([], [])


async def test_locked_issue_gets_pull_request_without_reply(app, issue):
    app.github.lock_issue(issue)
    app.github.add_comment(issue, "/generate-template", user="maria")
    assert await get_last_code(app) == "opened"


@pytest.mark.parametrize("command", ["/summarize", "/generate-template", "/generate-template -x"])
async def test_invalid_config_reply_is_escaped(app, issue, command):
    app.github.push(issue.repository, {SETTINGS: "summaries:\n  '@everyone #12': off"})
    app.github.add_comment(issue, command, user="maria")
    await app.run_until_idle()
    (reply,) = get_replies(app, issue)
    assert "issuesmith.yml in acme/tally, line 2" in reply
    assert "`@everyone #12`" in reply  # GitHub links nothing inside a code span.
    assert reply.count("@everyone") == 1
    assert (get_summaries(app, issue), issue.repository.pulls) == ([], [])


async def test_repeated_command_gets_one_reply(app, issue):
    app.github.inject(faults.apply_then_fail(502), "POST */comments")
    command = app.github.add_comment(issue, "/generate-template", user="maria")
    await app.wait_for_deliveries()
    delivery = app.github.webhooks.deliveries[-1]
    await app.run_until_idle()
    await app.store.redis.flushall()
    app.github.redeliver(delivery)
    await app.run_until_idle()
    assert (
        len(get_replies(app, issue)) == len(command.reactions) == len(issue.repository.pulls) == 1
    )


async def test_forged_reply_marker_is_ignored(app, issue):
    command = app.github.add_comment(issue, "/generate-template", user="maria")
    app.github.add_comment(issue, format_reply("Done", command.id, failed=False), user="ann")
    await app.run_until_idle()
    assert len(get_replies(app, issue)) == 1


async def test_retry_updates_failure_reply(app, issue):
    (installation,) = app.github.installations.values()
    installation.permissions["contents"] = "read"
    app.github.add_comment(issue, "/generate-template", user="maria")
    outcome = (await app.run_until_idle())[-1]
    (reply,) = get_replies(app, issue)
    assert outcome.status == "set_aside"
    assert "contents=write is missing" in reply

    installation.permissions["contents"] = "write"
    await app.store.outbox.retry_job(outcome.job_id)
    await app.run_until_idle()
    (reply,) = get_replies(app, issue)
    assert reply.startswith("Opened a pull request")


async def test_internal_error_is_not_posted(app, issue):
    def fail(*_):
        raise IssuesmithError("/srv/adapters/mine has no weights")

    original, app.models.summarizer.summarize_all = app.models.summarizer.summarize_all, fail
    app.github.add_comment(issue, "/summarize", user="maria")
    outcome = (await app.run_until_idle())[-1]
    (reply,) = get_replies(app, issue)
    assert "/srv/adapters" in outcome.reason
    assert "/srv" not in reply

    app.models.summarizer.summarize_all = original
    await app.store.outbox.retry_job(outcome.job_id)
    await app.run_until_idle()
    assert (len(get_summaries(app, issue)), get_replies(app, issue)) == (1, [])


@pytest.mark.parametrize("crash", [ValueError, SimulatedCrash], ids=["bug", "crash"])
async def test_repeatedly_crashing_command_gets_one_final_reply(app, issue, crash):
    def fail(*_):
        raise crash("private words")

    app.models.summarizer.summarize_all = fail
    app.github.add_comment(issue, "/summarize", user="maria")
    for _ in range(MAX_CRASH_COUNT):
        with suppress(SimulatedCrash):
            await app.run()
        assert get_replies(app, issue) == []
        await expire_delays(app.store)
    assert (await app.run_until_idle())[-1].status == "set_aside"
    assert get_replies(app, issue) == [INTERNAL_ERROR_REPLY]


async def test_crash_before_permission_check_writes_nothing(app, issue, monkeypatch):
    monkeypatch.setattr(commands, "can_write", mock.AsyncMock(side_effect=ValueError))
    app.github.add_comment(issue, "/generate-template", user="ann")
    assert (await app.run_until_idle())[-1].status == "set_aside"
    assert get_write_calls(app) == []


async def test_commands_are_limited_for_each_user(app, issue):
    app.configure(commands_per_hour=1)
    issue.repository.collaborators["bo"] = "write"
    codes = []
    for user in ("maria", "Maria", "bo"):
        app.github.add_comment(issue, "/summarize", user=user)
        codes.append(await get_last_code(app))
    assert codes == ["posted", "command_limit", "unchanged"]
