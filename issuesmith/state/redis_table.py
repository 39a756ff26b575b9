"""A `Table` in Redis: a hash of the entries, and a sorted set of their keys by write order."""

import secrets
from collections.abc import Collection, Mapping
from itertools import batched, chain
from typing import Any

from redis.asyncio import Redis
from redis.client import NEVER_DECODE

from issuesmith.state.tables import Revision, TableChanges

_READ_BATCH_SIZE = 1000

# The empty key holds the generation in the hash, and has the counter 0 in the sorted set.
_READ_REVISION = """
local generation = redis.call('HGET', KEYS[1], '') or ''
local counter = tonumber(redis.call('ZRANGE', KEYS[2], -1, -1, 'WITHSCORES')[2] or 0)
"""
_GET_REVISION = f"{_READ_REVISION} return {{generation, counter}}"
_OPEN = f"""
redis.call('HSETNX', KEYS[1], '', ARGV[1])
redis.call('ZADD', KEYS[2], 0, '')
for _, key in ipairs(KEYS) do redis.call('EXPIRE', key, ARGV[2]) end
{_GET_REVISION}
"""
_PUT_ENTRIES = f"""
{_READ_REVISION}
local base_counter = tonumber(ARGV[2]) or counter
if generation == '' or (ARGV[2] ~= '' and ARGV[1] ~= generation) then return end
for index = 3, #ARGV, 2 do
  if tonumber(redis.call('ZSCORE', KEYS[2], ARGV[index]) or 0) <= base_counter then
    counter = counter + 1
    redis.call('HSET', KEYS[1], ARGV[index], ARGV[index + 1])
    redis.call('ZADD', KEYS[2], counter, ARGV[index])
  end
end
"""


class RedisTable:
    def __init__(self, redis: Redis, key: str) -> None:
        self._redis = redis
        self._entries_key = key
        self._order_key = f"{key}-order"

    async def open(self, *, ttl_seconds: int) -> Revision:
        return Revision(*await self._run_script(_OPEN, secrets.token_hex(8), ttl_seconds))

    async def get_entries(self, keys: Collection[str]) -> dict[str, bytes]:
        entries: dict[str, bytes] = {}
        for batch in batched(keys, _READ_BATCH_SIZE, strict=False):
            values = await self._redis.execute_command(  # type: ignore[no-untyped-call]
                "HMGET", self._entries_key, *batch, **{NEVER_DECODE: True}
            )
            pairs = zip(batch, values, strict=True)
            entries |= {key: value for key, value in pairs if value is not None}
        return entries

    async def put_entries(
        self, entries: Mapping[str, bytes], *, unless_changed_since: Revision | None = None
    ) -> None:
        if entries:
            base = unless_changed_since or ("", "")
            keys_and_values = chain[str | bytes](*entries.items())
            await self._run_script(_PUT_ENTRIES, *base, *keys_and_values)

    async def read_changes(self, since: Revision | None) -> TableChanges:
        # An entry that is written during this call is returned again by the next one.
        revision = Revision(*await self._run_script(_GET_REVISION))
        start = since.counter if since and since.generation == revision.generation else 0
        keys: Any = await self._redis.zrangebyscore(self._order_key, start + 1, "+inf")
        return TableChanges(await self.get_entries(keys), revision)

    async def delete(self) -> None:
        await self._redis.unlink(self._entries_key, self._order_key)

    async def _run_script(self, source: str, *arguments: str | bytes | int) -> Any:
        script = self._redis.register_script(source)
        return await script(keys=[self._entries_key, self._order_key], args=arguments)
