"""Both backends meet the `StateStore` contract."""

import time
from unittest import mock

import pytest

from issuesmith.state.memory import MemoryStateStore
from issuesmith.state.redis import delete_state, find_state_values


@pytest.fixture(params=["redis", "memory"])
def state_store(request, store):
    return store.state if request.param == "redis" else MemoryStateStore()


async def acquire_in_past(state, entry_id, *, age_seconds, limit):
    if isinstance(state, MemoryStateStore):
        with mock.patch("time.time", return_value=time.time() - age_seconds):
            await state.acquire_rate_limit("t", entry_id, limit=limit, window_seconds=3600)
    else:
        await state.acquire_rate_limit("t", entry_id, limit=limit, window_seconds=3600)
        await state.redis.zincrby(state.build_key("t"), -age_seconds, entry_id)


async def test_values_are_isolated_by_scope(state_store):
    await state_store.get_scope(1, 10).put("name", "first", ttl_seconds=60)
    for scope in [(1, 10), (1, 11)]:
        await state_store.get_scope(*scope).replace("name", "second")
    values = [await state_store.get_scope(*scope).get("name") for scope in [(1, 10), (1, 11), (1,)]]
    assert values == ["second", None, None]
    await state_store.get_scope(1, 10).delete("name")
    assert await state_store.get_scope(1, 10).get("name") is None


async def test_memory_value_expires():
    state = MemoryStateStore()
    await state.put("name", ttl_seconds=60)
    with mock.patch("time.time", return_value=time.time() + 61):
        assert await state.get("name") is None


async def test_put_result_replaces_earlier_result(state_store):
    for fingerprint in ("old", "new"):
        await state_store.put_result("job", fingerprint, "text")
    keys = [("job", "old"), ("job", "new"), ("other", "new")]
    assert [await state_store.get_result(*key) for key in keys] == [None, "text", None]


async def test_rate_limit_counts_each_entry_once(state_store):
    state, limits = state_store.get_scope(1, 10), {"limit": 2, "window_seconds": 3600}
    delays = [await state.acquire_rate_limit("t", entry_id, **limits) for entry_id in "aabca"]
    assert [bool(delay) for delay in delays] == [False, False, False, True, False]
    assert 3500 < delays[3] <= 3600
    assert await state_store.get_scope(1, 11).acquire_rate_limit("t", "c", **limits) == 0


async def test_rate_limit_frees_expired_entry(state_store):
    await acquire_in_past(state_store, "a", age_seconds=3600, limit=1)
    assert await state_store.acquire_rate_limit("t", "b", limit=1, window_seconds=3600) == 0


async def test_rate_limit_delay_covers_min_free_slots(state_store):
    for entry_id, age_seconds in [("a", 3000), ("b", 2000), ("c", 1000)]:
        await acquire_in_past(state_store, entry_id, age_seconds=age_seconds, limit=3)
    delay = await state_store.acquire_rate_limit("t", "d", limit=3, window_seconds=3600, min_free=2)
    assert 1500 < delay <= 1600


async def test_zero_limit_admits_nothing(state_store):
    limits = {"limit": 0, "window_seconds": 60}
    assert await state_store.acquire_rate_limit("t", "a", **limits) == 60
    assert not await state_store.admit_event("e", "a", timestamp=0, **limits)


async def test_admit_event_accepts_any_order(state_store):
    async def admit_at(timestamp, **options):
        return await state_store.admit_event(
            "e", str(timestamp), timestamp=timestamp, limit=2, window_seconds=60, **options
        )

    assert await admit_at(10, dry_run=True)
    results = [await admit_at(timestamp) for timestamp in (100, 0, 50, 200, 210, 190, 30, 0)]
    assert results == [True] * 5 + [False, False, True]
    await state_store.remove_event("e", "210")
    assert await admit_at(190)


async def test_delete_state_deletes_only_given_scopes(store):
    for scope in [(1, 10), (1, 11), (12, 10)]:
        await store.state.get_scope(*scope).put("note", ttl_seconds=60)
    await delete_state(store.redis, 1, {10})
    assert set(await find_state_values(store.redis, "note")) == {(1, 11), (12, 10)}
    await delete_state(store.redis, 1, None)
    assert await find_state_values(store.redis, "note") == {(12, 10): "yes"}
