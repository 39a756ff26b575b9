"""Both backends meet the `Table` contract."""

import pytest

from issuesmith.state.memory import MemoryStateStore
from issuesmith.state.redis import delete_state


@pytest.fixture(params=["redis", "memory"])
def table(request, store):
    state_store = store.state if request.param == "redis" else MemoryStateStore()
    return state_store.get_scope(1, 10).get_table("name")


async def test_read_changes_returns_only_later_writes(table):
    await table.open(ttl_seconds=60)
    await table.put_entries({"a": b"\xff\x00", "b": b"2"})
    first = await table.read_changes(None)
    await table.put_entries({"b": b"", "c": b"3"})
    second = await table.read_changes(first.revision)
    assert first.entries == {"a": b"\xff\x00", "b": b"2"}
    assert second.entries == {"b": b"", "c": b"3"}
    assert (await table.read_changes(second.revision)).entries == {}
    assert await table.get_entries(["a", "b", "d"]) == {"a": b"\xff\x00", "b": b""}


async def test_conditional_write_keeps_newer_entry(table):
    await table.open(ttl_seconds=60)
    await table.put_entries({"a": b"old", "b": b"old"})
    revision = await table.open(ttl_seconds=60)
    await table.put_entries({"a": b"event"})
    await table.put_entries(dict.fromkeys("abc", b"page"), unless_changed_since=revision)
    assert await table.get_entries("abc") == {"a": b"event", "b": b"page", "c": b"page"}


async def test_deleted_table_rejects_writes_and_restarts_readers(table):
    await table.open(ttl_seconds=60)
    await table.put_entries({"a": b"1"})
    revision = await table.open(ttl_seconds=60)
    await table.delete()
    await table.put_entries({"late": b"1"})
    await table.open(ttl_seconds=60)
    await table.put_entries({"later": b"1"}, unless_changed_since=revision)
    await table.put_entries({"b": b"2"})
    changes = await table.read_changes(revision)
    assert changes.entries == {"b": b"2"}
    assert changes.revision.generation != revision.generation


async def test_redis_table_expires_and_is_deleted_with_its_scope(store):
    table = store.state.get_scope(1, 10).get_table("name")
    await table.open(ttl_seconds=60)
    await table.put_entries({"a": b"1"})
    assert [await store.redis.ttl(key) > 0 for key in await store.redis.keys()] == [True, True]
    await delete_state(store.redis, 1, [10])
    assert await store.redis.keys() == []
