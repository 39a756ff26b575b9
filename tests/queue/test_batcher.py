import asyncio

from redis import RedisError

from issuesmith.queue.batcher import EnqueueBatcher
from tests.support.jobs import make_job


async def script_calls(store):
    return (await store.redis.info("commandstats"))["cmdstat_evalsha"]["calls"]


async def test_deliveries_that_come_together_share_one_write_and_get_their_own_answers(store):
    intake, (old, first, second) = EnqueueBatcher(store.outbox), [make_job() for _ in range(3)]
    assert await intake.enqueue_jobs([old]) == [True]
    before = await script_calls(store)
    answers = await asyncio.gather(*map(intake.enqueue_jobs, [[first], [old, second], [first]]))
    assert answers == [[True], [False, True], [False]]
    assert await script_calls(store) == before + 1
    assert len(await store.outbox.list_unfinished_jobs()) == 3


async def test_cancelled_delivery_does_not_affect_others(store):
    intake = EnqueueBatcher(store.outbox)
    gone, staying = (asyncio.create_task(intake.enqueue_jobs([make_job()])) for _ in range(2))
    await asyncio.sleep(0)
    gone.cancel()
    assert await staying == [True]


async def test_each_hears_of_a_refusal_and_the_next_is_tried_afresh(store):
    intake, jobs = EnqueueBatcher(store.outbox), [make_job(), make_job()]
    await store.redis.config_set("maxmemory", 1)
    try:
        answers = await asyncio.gather(
            *(intake.enqueue_jobs([j]) for j in jobs), return_exceptions=True
        )
    finally:
        await store.redis.config_set("maxmemory", 0)
    assert all(isinstance(answer, RedisError) for answer in answers)
    assert await intake.enqueue_jobs(jobs) == [True, True]
