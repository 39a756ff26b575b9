from contextlib import suppress

import pytest

from issuesmith.github.errors import RateLimitError
from issuesmith.github.pacing import Quota
from issuesmith.state import rate_limiter
from issuesmith.state.rate_limiter import RedisRateLimiter, get_quotas


@pytest.fixture
def create_limiter(store, store_settings):
    """Each call creates another worker's rate limiter."""
    return lambda **changes: RedisRateLimiter(
        store.state, store_settings.model_copy(update=changes)
    )


async def get_delay(limiter, installation_id=1, *, write=False):
    with pytest.raises(RateLimitError) as raised:
        await limiter.before_request(installation_id, write=write)
    return raised.value.wait


async def test_writes_are_spaced_across_workers_without_long_sleeps(create_limiter, monkeypatch):
    sleep_durations = []

    async def sleep(seconds):
        sleep_durations.append(seconds)

    monkeypatch.setattr(rate_limiter.asyncio, "sleep", sleep)
    for _ in range(2):
        await create_limiter(write_interval_seconds=9).before_request(1, write=True)
    assert (
        await get_delay(create_limiter(write_interval_seconds=9), write=True)
        > rate_limiter.MAX_SLEEP_SECONDS
    )
    await create_limiter(write_interval_seconds=9).before_request(1, write=False)
    await create_limiter(write_interval_seconds=9).before_request(2, write=True)
    assert [seconds > 0 for seconds in sleep_durations] == [False, True, False]


async def test_hourly_write_limit_raises(create_limiter):
    for _ in range(3):
        await create_limiter(writes_per_hour=3).before_request(1, write=True)
    assert await get_delay(create_limiter(writes_per_hour=3), write=True) > 3500


async def test_stated_delay_blocks_only_that_installation(create_limiter):
    await create_limiter().record_response(1, quota=None, limited=RateLimitError("", wait=600))
    await create_limiter().record_response(1, quota=None, limited=RateLimitError("", wait=5))
    assert 500 < await get_delay(create_limiter()) <= 600
    await create_limiter().before_request(2, write=True)


async def test_exhausted_quota_blocks_until_reset(create_limiter, store):
    for remaining in (1, 0):
        await create_limiter().before_request(1, write=False)
        quota = Quota(limit=5000, remaining=remaining, resets_in=1800)
        await create_limiter().record_response(1, quota=quota, limited=None)
    assert 1700 < await get_delay(create_limiter()) <= 1800
    assert (await get_quotas(store.redis))[1].remaining == 0


async def test_unstated_delay_doubles(create_limiter, store):
    delays = []
    for _ in range(3):
        for _ in range(2):  # Two workers reach the limit at once.
            limited = RateLimitError("", wait=60, stated=False)
            await create_limiter().record_response(1, quota=None, limited=limited)
        delays.append(limited.wait)
        await store.state.get_scope(1).delete("hold")
    assert delays == [60, 120, 240]


async def count_admitted_writes(limiter, repository_id):
    write_count = 0
    with suppress(RateLimitError):
        while True:
            await limiter.before_request(1, write=True, repository_id=repository_id)
            write_count += 1
    return write_count


async def test_repository_gets_half_of_unused_writes(create_limiter):
    limiter = create_limiter(writes_per_hour=40)
    assert [await count_admitted_writes(limiter, index) for index in (10, 11, 12)] == [20, 10, 5]


async def test_exhausted_write_budgets_allow_reads_and_deletions(create_limiter):
    limiter = create_limiter(writes_per_hour=1)
    assert await count_admitted_writes(limiter, 10) == 1
    assert await get_delay(limiter, write=True) > 3500
    await limiter.before_request(1, write=False, repository_id=10)
    await limiter.before_request(1, write=True, repository_id=10, delete=True)
