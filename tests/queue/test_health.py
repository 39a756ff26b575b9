import time

import pytest

from issuesmith.jobs import Queue
from issuesmith.queue.health import find_problems, read_deployment_status
from issuesmith.queue.heartbeats import WorkerInfo
from tests.support.inline import pop_message
from tests.support.jobs import make_job


@pytest.fixture(autouse=True)
async def _worker(store):
    worker = WorkerInfo(name="host:1", queues=tuple(Queue), concurrency=1, models={})
    await store.workers.send_heartbeat(worker, seconds=600)


async def get_problems(store):
    problems = find_problems(await read_deployment_status(store))
    return [(problem.code, problem.severity) for problem in problems]


async def delay_job(store, *, keep_lock=False, **changes):
    await store.outbox.enqueue_job(make_job())
    record = await store.outbox.claim_job(*await pop_message(store))
    record = record.model_copy(update={"reason": "HTTP 500", **changes})
    await store.outbox.reschedule_job(record, delay=600, keep_lock=keep_lock)
    return record.id


@pytest.mark.parametrize(("failure_count", "severity"), [(1, "warning"), (3, "error")])
async def test_failing_job_is_reported_while_waiting_and_queued(store, failure_count, severity):
    job_id = await delay_job(store, outages=failure_count)
    assert await get_problems(store) == [("jobs_delayed", severity)]
    assert await store.outbox.retry_job(job_id)
    assert (await store.outbox.find_job(job_id)).state == "queued"
    assert await get_problems(store) == [("jobs_delayed", severity)]


async def test_retry_waits_for_a_write_in_flight(store):
    job_id = await delay_job(store, keep_lock=True, outages=1)
    assert await store.outbox.retry_job(job_id)
    record = await store.outbox.find_job(job_id)
    assert record.state == "waiting"
    assert record.next_attempt_ms / 1000 < time.time() + store.outbox.lease_seconds


async def test_job_that_waits_for_a_lock_is_not_a_problem(store):
    for _ in range(2):
        await store.outbox.enqueue_job(make_job())
        await store.outbox.claim_job(*await pop_message(store))
    assert {job.state for job in await store.outbox.list_unfinished_jobs()} == {
        "running",
        "waiting",
    }
    assert await get_problems(store) == []


async def test_redis_out_of_memory_is_an_error(store):
    await store.outbox.enqueue_job(make_job())
    await store.redis.config_set("maxmemory", 1)
    try:
        assert await get_problems(store) == [("redis_not_writable", "error")]
    finally:
        await store.redis.config_set("maxmemory", 0)
