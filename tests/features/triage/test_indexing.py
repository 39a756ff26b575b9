"""The stored index: its first pass, its updates, its limit and its deletion."""

import asyncio
from unittest import mock

import pytest

from issuesmith.state.memory import MemoryStateStore
from issuesmith.state.redis_table import RedisTable
from issuesmith_features.inline import InlineQueue
from issuesmith_features.routing import route_event
from issuesmith_features.triage import handlers, storage
from tests.features.triage.conftest import (
    BODY,
    TITLE,
    add_filler_issues,
    configure_repository,
    get_indexed_records,
    open_and_get_comment,
)
from tests.support.inline import expire_delays, pop_message
from tests.support.job_fixtures import crash_after, get_summaries, install_without_webhook


def count_embedded_issues(app):
    """Return a function that returns how many issues were embedded since this call."""
    spy = app.models.embedder.embed_issues = mock.Mock(wraps=app.models.embedder.embed_issues)
    return lambda: sum(len(call.args[0]) for call in spy.call_args_list)


async def test_install_indexes_every_page_without_pull_requests_or_text(app, tracker):
    app.github.push(tracker, {"a.txt": "a"}, branch="topic")
    pull = app.github.open_pull(tracker, "topic", user="maria")
    add_filler_issues(app.github, tracker, 120)
    app.github.install(tracker)
    await app.run_until_idle()
    assert set(await get_indexed_records(app, tracker)) == set(tracker.issues) - {pull.number}
    [key] = await app.store.redis.keys("*:index-[0-9]*[^r]")
    values = await RedisTable(app.store.redis, key).read_changes(None)
    assert not any(b"nvoice" in value for value in values.entries.values())
    assert "/issues/1)" in await open_and_get_comment(app, tracker)


async def test_first_issue_after_upgrade_starts_the_pass(app, tracker):
    add_filler_issues(app.github, tracker, 110)
    await install_without_webhook(app, tracker)
    await open_and_get_comment(app, tracker, "Release notes", "For 2.0.", user="maria")
    assert set(await get_indexed_records(app, tracker)) == set(tracker.issues)


async def test_pass_resumes_after_crash_without_embedding_again(app, tracker):
    add_filler_issues(app.github, tracker, 110)
    get_embedded_count = count_embedded_issues(app)
    app.github.install(tracker)
    with mock.patch.object(handlers, "MAX_PAGES_PER_HOUR", 1):
        await app.run()
    assert len(await get_indexed_records(app, tracker)) == 100
    await expire_delays(app.store)
    assert await crash_after(app, 2)
    await app.run_until_idle()
    assert len(await get_indexed_records(app, tracker)) == get_embedded_count() == 114


async def test_events_update_entries_and_embed_only_new_text(app, indexed_tracker):
    before, get_embedded_count = (
        await get_indexed_records(app, indexed_tracker),
        count_embedded_issues(app),
    )
    first, second, third, fourth = indexed_tracker.issues.values()
    app.github.close_issue(first)
    app.github.label_issue(first, "billing")
    app.github.edit_issue(second, body="The receipt printer prints blank pages.")
    app.github.delete_issue(third)
    app.github.transfer_issue(fourth, app.github.add_repository("acme/other"))
    await app.run_until_idle()
    records = await get_indexed_records(app, indexed_tracker)
    assert (set(records), records[1].labels, get_embedded_count()) == ({1, 2}, ("billing",), 1)
    assert records[1].closed_at is not None
    assert records[2].term_bytes != before[2].term_bytes
    app.github.reopen_issue(first)
    app.github.unlabel_issue(first, "billing")
    await app.run_until_idle()
    assert (await get_indexed_records(app, indexed_tracker))[1] == before[1]


async def test_query_catches_up_on_more_than_a_page_of_missed_issues(app, indexed_tracker):
    with mock.patch.object(app.github.app, "events", []):
        for issue in add_filler_issues(app.github, indexed_tracker, 110):
            issue.updated_at = "2099-01-01T00:00:00Z"
    await open_and_get_comment(app, indexed_tracker)
    assert set(await get_indexed_records(app, indexed_tracker)) == set(indexed_tracker.issues)


async def test_concurrent_new_issues_are_embedded_once(app, indexed_tracker):
    get_embedded_count = count_embedded_issues(app)
    add_filler_issues(app.github, indexed_tracker, 5)
    await app.wait_for_deliveries()
    messages = [await pop_message(app.store) for _ in range(5)]
    await asyncio.gather(*(app.get_runner(queue).run(job_id, queue) for job_id, queue in messages))
    assert (get_embedded_count(), len(await get_indexed_records(app, indexed_tracker))) == (5, 9)


async def test_query_reads_only_changed_entries(app, tracker):
    add_filler_issues(app.github, tracker, 40)
    app.github.install(tracker)
    await open_and_get_comment(app, tracker)
    original = storage._CachedIndex.apply_changes
    with mock.patch.object(
        storage._CachedIndex, "apply_changes", autospec=True, side_effect=original
    ) as spy:
        assert await open_and_get_comment(app, tracker)
    assert 0 < sum(len(call.args[1].entries) for call in spy.call_args_list) < 10


async def test_limit_keeps_the_newest_issues_and_ends_the_pass(app, tracker, monkeypatch):
    monkeypatch.setattr(storage, "MAX_INDEXED_ISSUE_COUNT", 20)
    add_filler_issues(app.github, tracker, 206)
    get_embedded_count = count_embedded_issues(app)
    app.github.install(tracker)
    await app.run_until_idle()
    assert set(await get_indexed_records(app, tracker)) == set(range(191, 211))
    assert get_embedded_count() == 200


async def test_repository_with_everything_off_is_not_indexed(app, tracker):
    configure_repository(app, tracker, "summaries: off\ntemplates: off")
    app.github.install(tracker)
    assert await open_and_get_comment(app, tracker) is None
    assert await app.store.redis.keys("*:index-[0-9]*") == []
    assert not any(call.path.endswith("/issues") for call in app.github.calls)


@pytest.mark.parametrize("cause", ["uninstall", "off"])
async def test_index_is_deleted(app, indexed_tracker, cause):
    assert await app.store.redis.keys("*:index-[0-9]*")
    if cause == "uninstall":
        app.github.uninstall(*app.github.installations.values())
    else:
        configure_repository(app, indexed_tracker, "duplicates: off\nlabels: off")
        app.github.close_issue(indexed_tracker.issues[1])
    await app.run_until_idle()
    assert await app.store.redis.keys("*:index-[0-9]*") == []


@pytest.mark.parametrize("is_restored", [False, True])
async def test_one_process_finds_duplicate_beyond_first_page(app, tracker, github, is_restored):
    add_filler_issues(app.github, tracker, 110)
    await install_without_webhook(app, tracker)
    app.github.app.events, state_store = [], MemoryStateStore()
    [installation_id] = app.github.installations
    ids = {
        "installation": {"id": installation_id},
        "repository": {"id": tracker.id, "full_name": "acme/tally"},
    }

    async def run_event(event, payload):
        queue = InlineQueue(
            settings=app.settings, github=github, models=app.models, state_store=state_store
        )
        jobs = route_event(event, payload | ids, delivery=event)
        return [result.code async for _, result in queue.run_jobs(jobs)]

    if is_restored:
        await run_event("installation", {"action": "created", "repositories": [ids["repository"]]})
    get_embedded_count = count_embedded_issues(app)
    issue = app.github.open_issue(tracker, TITLE, BODY)
    assert await run_event("issues", {"action": "opened", "issue": {"number": issue.number}}) == [
        "posted"
    ]
    assert "/issues/1)" in get_summaries(app, issue)[0].body
    assert get_embedded_count() == (1 if is_restored else 115)
