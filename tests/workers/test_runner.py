"""The runner, with a handler that generates one line with the model and posts it once."""

import logging

import pytest

from issuesmith.github.issues import create_comment, get_issue, list_comments
from issuesmith.jobs import IssueOpened, JobResult, Queue
from issuesmith.state.keys import PREFIX
from issuesmith.stored_credentials import StoredCredentials, store_credentials
from issuesmith_features.triage.spec import UpdateIndex
from issuesmith_workers.failures import MAX_CRASH_COUNT
from tests.support.fake_github import faults
from tests.support.inline import expire_delays, pop_message
from tests.support.jobs import make_job


async def post_once(context):
    if isinstance(context.job, UpdateIndex):
        return None
    repo, number = await context.open_repository(), context.job.number
    issue = await get_issue(repo, number)
    if await list_comments(repo, number):
        return JobResult.done("already_posted", "")

    def generate():
        context.get_models().summarizer.calls.append(issue.body)
        return f"About {issue.body}"

    await create_comment(
        repo, number, await context.get_or_compute(str, generate, inputs=issue.body)
    )
    return JobResult.done("posted", "")


@pytest.fixture
async def issue(app):
    repository = app.github.add_repository("acme/widget")
    app.github.install(repository)
    await app.wait_for_deliveries()
    await app.store.redis.flushall()
    app.perform = post_once
    return app.github.open_issue(repository, "A title", "private words")


def get_installation(app):
    return next(iter(app.github.installations.values()))


@pytest.mark.parametrize(
    "fault",
    [
        faults.respond_with(500),
        faults.apply_then_fail(502),
        faults.drop_response(),
        faults.respond_with(401, "Bad credentials"),
        faults.respond_with(429, "secondary rate limit", {"retry-after": "3600"}),
        faults.respond_with(403, "You have exceeded a secondary rate limit"),
    ],
    ids=["500", "applied", "lost", "401", "429", "403"],
)
async def test_failed_write_causes_one_comment_and_one_inference(app, issue, fault):
    injection = app.github.inject(fault, "POST */comments")
    (outcome,) = await app.run_until_idle()
    assert (injection.trigger_count, outcome.status) == (1, "done")
    assert [comment.body for comment in issue.comments] == ["About private words"]
    assert len(app.models.summarizer.calls) == 1


async def test_secondary_limit_without_retry_after_backs_off(app, issue):
    app.github.inject(faults.trigger_secondary_limit(72, retry_after=False), "POST */comments")
    delays = []
    for _ in range(2):
        await app.run()
        delays.append(
            await app.store.redis.ttl(
                app.store.state.get_scope(get_installation(app).id).build_key("hold")
            )
        )
        await expire_delays(app.store)
    assert 50 < delays[0] <= 60 < delays[1] <= 120
    app.github.rate_limits.clear()
    await app.run_until_idle()
    assert len(issue.comments) == 1


async def test_cached_result_moves_job_to_quick_queue_until_text_changes(app, issue):
    app.github.inject(faults.respond_with(500), "POST */comments")
    await app.run()
    (entry,) = await app.store.outbox.list_unfinished_jobs()
    assert (entry.state, entry.queue) == ("waiting", Queue.QUICK)
    issue.body = "other words"
    await app.run_until_idle()
    assert [comment.body for comment in issue.comments] == ["About other words"]


async def test_cached_result_is_isolated_by_repository(app, issue):
    repository = app.github.add_repository("acme/gadget")
    get_installation(app).repositories.append(repository)
    other_issue = app.github.open_issue(repository, issue.title, "other words")
    app.github.inject(faults.respond_with(500), "POST */comments", times=2)
    await app.run_until_idle()
    assert [i.comments[0].body for i in (issue, other_issue)] == [
        "About private words",
        "About other words",
    ]
    scopes = {tuple(token.repository_ids) for token in app.github.tokens.values()}
    assert scopes == {(issue.repository.id,), (repository.id,)}


async def test_pause_blocks_reads_and_writes(app, issue):
    await app.store.outbox.pause()
    await app.run()
    assert not [call for call in app.github.calls if call.path.startswith("/repos")]
    await app.store.outbox.resume()
    await app.run_until_idle()
    assert len(issue.comments) == 1


async def test_pause_blocks_write_of_running_job(app, issue, redis_server):
    pause = faults.run_after(lambda: redis_server.client.set(f"{PREFIX}paused", 1))
    app.github.inject(pause, "GET */comments")
    await app.run()
    assert (issue.comments, len(await app.store.outbox.list_unfinished_jobs())) == ([], 1)


@pytest.mark.parametrize(
    ("change", "status", "code"),
    [
        (lambda app, i: app.github.delete_issue(i), "stopped", "issue_deleted"),
        (lambda app, i: app.github.lock_issue(i), "stopped", "issue_locked"),
        (lambda app, i: setattr(i.repository, "archived", True), "stopped", "repository_archived"),
        (
            lambda app, i: app.github.rename_repository(i.repository, "acme/gadget"),
            "done",
            "posted",
        ),
        (
            lambda app, i: setattr(get_installation(app), "suspended", True),
            "set_aside",
            "installation_suspended",
        ),
        (
            lambda app, i: get_installation(app).permissions.update(issues="read"),
            "set_aside",
            "missing_permission",
        ),
        (
            lambda app, i: app.github.transfer_issue(i, app.github.add_repository("acme/other")),
            "stopped",
            "transferred",
        ),
    ],
    ids=["deleted", "locked", "archived", "renamed", "suspended", "permission", "transferred"],
)
async def test_permanent_error_ends_job_with_its_code(app, issue, change, status, code):
    change(app, issue)
    await app.run()
    (outcome,) = await app.get_history()
    assert (outcome.status, outcome.code) == (status, code)
    assert await app.store.outbox.list_unfinished_jobs() == []
    assert len(await app.store.outbox.list_dead_letters()) == (status == "set_aside")


async def test_unexpected_error_is_retried_and_its_message_is_not_stored(app, issue, caplog):
    attempts = []

    async def raise_error(context):
        attempts.append(context)
        raise ValueError(issue.body)

    app.perform = raise_error
    caplog.set_level(logging.INFO)
    (outcome,) = await app.run_until_idle()
    assert (len(attempts), outcome.status) == (MAX_CRASH_COUNT, "set_aside")
    assert "ValueError" in outcome.reason
    assert issue.body not in outcome.reason + " ".join(caplog.messages)


async def test_job_of_newer_version_is_dead_lettered_intact(app):
    class Newer(IssueOpened):
        version: int = 2

    await app.store.outbox.enqueue_job(make_job(Newer))
    await app.run()
    (entry,) = await app.store.outbox.list_dead_letters()
    assert "another version" in entry.reason
    assert '"version":2' in entry.message


async def test_stored_credentials_apply_without_restart(app, issue):
    app.configure(app_id=None, private_key=None)
    (outcome,) = await app.run_until_idle()
    assert outcome.code == "bad_credentials"
    stored = StoredCredentials(
        app_id=str(app.github.app.id),
        private_key=app.github.app.private_key,
        webhook_secret="unused",
        github_api_url=app.github.api_url,
    )
    store_credentials(app.settings, stored)
    await app.store.outbox.retry_job(outcome.job_id)
    await app.get_runner(Queue.MODEL).run(*await pop_message(app.store))
    assert len(issue.comments) == 1
