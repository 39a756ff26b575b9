import asyncio

import pytest
from redis import RedisError

from issuesmith.jobs import IssueOpened, Queue
from issuesmith.queue.broker import Broker
from issuesmith.queue.outbox import LeaseLostError
from issuesmith_features.summaries.spec import IssueEdited
from issuesmith_features.templates.spec import OfferTemplates
from tests.support.inline import expire_delays, pop_message
from tests.support.jobs import make_command, make_job


async def claim_next(store):
    return await store.outbox.claim_job(*await pop_message(store))


async def count_messages_before(store, job):
    message_count = 0
    while (await pop_message(store))[0] != job.id:
        message_count += 1
    return message_count


async def test_finished_job_is_fully_removed(store):
    await store.outbox.enqueue_job(job := make_job())
    entry = await claim_next(store)
    await store.state.put_result(job.id, "inputs", "text")
    assert entry.id == job.id
    await store.outbox.finish_job(entry, remember=False)
    assert await store.redis.keys() == []


@pytest.mark.parametrize("remember", [True, False])
async def test_repeat_runs_again_only_if_job_was_not_done(store, remember):
    await store.outbox.enqueue_job(job := make_job())
    assert not await store.outbox.enqueue_job(job)
    await store.outbox.finish_job(await claim_next(store), remember=remember)
    assert await store.outbox.enqueue_job(job) is not remember


async def test_message_that_celery_lost_is_sent_again(store):
    await store.outbox.enqueue_job(job := make_job())
    await pop_message(store)
    await expire_delays(store)
    entry = await claim_next(store)
    assert (entry.id, entry.strikes) == (job.id, 0)


async def test_lost_message_is_republished_while_queue_has_a_backlog(store):
    await store.outbox.enqueue_job(command := make_command())
    entry = await claim_next(store)
    await store.outbox.reschedule_job(entry.model_copy(update={"queue": Queue.MODEL}))
    await store.outbox.enqueue_jobs([make_job(number=number) for number in range(2, 12)])
    await pop_message(store)
    await asyncio.sleep(0.01)
    await claim_next(store)
    await expire_delays(store)
    assert await pop_message(store) == (command.id, Queue.MODEL)
    assert await store.outbox.get_queue_length(Queue.MODEL) == 10


async def test_job_is_accepted_and_later_published_if_publishing_fails(store, monkeypatch):
    async def fail_to_publish(*_):
        raise RedisError

    with monkeypatch.context() as patch:
        patch.setattr(Broker, "publish", fail_to_publish)
        assert await store.outbox.enqueue_job(job := make_job())
    assert await pop_message(store) is None
    await expire_delays(store)
    assert (await claim_next(store)).id == job.id


async def test_background_job_is_delivered_after_every_other_job(store):
    class BackgroundJob(IssueOpened):
        is_background = True

    await store.outbox.enqueue_job(job := make_job(BackgroundJob, number=1000))
    await store.outbox.enqueue_jobs([make_job(number=number) for number in range(600)])
    assert len(await store.outbox.list_unfinished_jobs(job.installation_id)) == 601
    assert await count_messages_before(store, job) == 600


async def test_long_queue_is_not_published_twice(store):
    for number in range(600):
        await store.outbox.enqueue_job(make_job(number=number))
    await expire_delays(store)
    assert await store.outbox.get_queue_length(Queue.MODEL) == 600


async def test_duplicate_message_claims_nothing(store):
    await store.outbox.enqueue_job(job := make_job())
    assert await store.outbox.claim_job(job.id, Queue.QUICK) is None
    assert await store.outbox.claim_job(job.id, Queue.MODEL)
    assert await store.outbox.claim_job(job.id, Queue.MODEL) is None


async def test_expired_lease_reassigns_job_and_rejects_previous_owner(store):
    await store.outbox.enqueue_job(make_job())
    old = await claim_next(store)
    await expire_delays(store)
    new = await claim_next(store)
    assert new.strikes == 1
    with pytest.raises(LeaseLostError):
        await store.outbox.renew_lease(old)
    with pytest.raises(LeaseLostError):
        await store.outbox.finish_job(old, remember=True)
    await store.outbox.finish_job(new, remember=True)


async def test_lock_delays_another_job_on_issue_and_never_drops_it(store):
    await store.outbox.enqueue_job(make_job())
    first = await claim_next(store)
    await store.outbox.enqueue_job(edit := make_job(IssueEdited))
    await store.outbox.enqueue_job(elsewhere := make_job(IssueEdited, number=2))
    assert await claim_next(store) is None
    assert (await claim_next(store)).id == elsewhere.id
    await store.outbox.finish_job(first, remember=True)
    await expire_delays(store)
    assert edit.id in [(await claim_next(store)).id for _ in range(2)]


@pytest.mark.parametrize("keep_lock", [True, False])
async def test_job_with_in_flight_write_keeps_lock(store, keep_lock):
    await store.outbox.enqueue_job(make_job())
    await store.outbox.reschedule_job(await claim_next(store), delay=10, keep_lock=keep_lock)
    await store.outbox.enqueue_job(make_job())
    assert (await claim_next(store) is None) is keep_lock


async def test_delayed_job_is_not_queued_until_due(store):
    await store.outbox.enqueue_job(job := make_job())
    await store.outbox.reschedule_job(await claim_next(store), delay=3600)
    await store.outbox.requeue_due_jobs()
    assert await pop_message(store) is None
    await expire_delays(store)
    assert (await claim_next(store)).id == job.id


@pytest.mark.parametrize(
    "flood",
    [
        lambda n: make_job(number=n),
        lambda n: make_job(OfferTemplates, repository_id=n),
        lambda n: make_command(number=n),
    ],
    ids=["issues", "repositories", "commands"],
)
async def test_flood_delays_another_installation_by_a_few_jobs(store, flood):
    for number in range(1000):
        await store.outbox.enqueue_job(flood(number))
    await store.outbox.enqueue_job(other := make_job(installation_id=2, repository_id=2000))
    assert await count_messages_before(store, other) <= 3


async def test_command_precedes_its_installation_backlog(store):
    for number in range(100):
        await store.outbox.enqueue_job(make_job(number=number))
    await store.outbox.enqueue_job(command := make_command(number=500))
    entry = await claim_next(store)
    await store.outbox.reschedule_job(entry.model_copy(update={"queue": Queue.MODEL}))
    assert await pop_message(store) == (command.id, Queue.MODEL)


async def test_dead_lettered_job_is_reset_on_retry_or_redelivery(store):
    await store.outbox.enqueue_job(job := make_job())
    for revive in (lambda: store.outbox.retry_job(job.id), lambda: store.outbox.enqueue_job(job)):
        await store.outbox.dead_letter_job(await claim_next(store), "no permission")
        assert [entry.reason for entry in await store.outbox.list_dead_letters()] == [
            "no permission"
        ]
        assert (
            await store.outbox.list_unfinished_jobs()
            == await store.outbox.list_unfinished_jobs(1)
            == []
        )
        assert await revive()
        assert await store.outbox.list_dead_letters() == []
    assert not await store.outbox.retry_job(job.id)
    assert {await store.redis.ttl(key) for key in await store.redis.keys("*:job:*")} == {-1}


async def test_many_jobs_are_retried_in_order_and_dropped(store, monkeypatch):
    monkeypatch.setattr("issuesmith.queue.outbox._BATCH_SIZE", 2)
    entries = []
    for number in range(5):
        await store.outbox.enqueue_job(make_job(number=number))
        entries.append(await store.outbox.claim_job(*await pop_message(store)))
        await store.outbox.dead_letter_job(entries[-1], "why")
    assert await store.outbox.drop_all(entries[2:3]) == entries[2:3]
    left = entries[:2] + entries[3:]
    assert await store.outbox.retry_all(entries) == left
    assert [(await pop_message(store))[0] for _ in left] == [entry.id for entry in left]
    assert await store.outbox.drop_all(entries) == left
    assert await store.outbox.list_unfinished_jobs() == []
