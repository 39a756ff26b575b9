"""A `StateStore` in Redis, shared by all processes."""

from collections.abc import Collection
from typing import Any, ClassVar, Self

from redis.asyncio import Redis

from issuesmith.state.keys import DAY, PREFIX
from issuesmith.state.redis_table import RedisTable

_ACQUIRE_RATE_LIMIT = """
local id, limit, window = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local now = tonumber(redis.call('TIME')[1])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window)
if redis.call('ZSCORE', KEYS[1], id) then return 0 end
if redis.call('ZCARD', KEYS[1]) >= limit then
  local last = math.min(tonumber(ARGV[4]), limit) - 1
  return (redis.call('ZRANGE', KEYS[1], last, last, 'WITHSCORES')[2] or now) + window - now
end
redis.call('ZADD', KEYS[1], now, id)
redis.call('EXPIRE', KEYS[1], window)
return 0
"""
_ADMIT_EVENT = """
local id, limit, window = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local timestamp, retention, dry_run = tonumber(ARGV[4]), tonumber(ARGV[5]), ARGV[6] == '1'
if redis.call('ZSCORE', KEYS[1], id) then return 1 end
local rows = redis.call(
  'ZRANGEBYSCORE', KEYS[1], timestamp - window + 1, timestamp + window - 1, 'WITHSCORES')
local times = {timestamp}
for index = 2, #rows, 2 do times[#times + 1] = tonumber(rows[index]) end
table.sort(times)
for index = 1, #times - limit do
  if times[index + limit] - times[index] < window then return 0 end
end
if not dry_run then
  redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', timestamp - retention)
  redis.call('ZADD', KEYS[1], timestamp, id)
  redis.call('EXPIRE', KEYS[1], retention)
end
return 1
"""
# Longer than the 7 days for which GitHub Enterprise Server redelivers an event.
EVENT_RETENTION_SECONDS = 8 * DAY

_SCOPE_PREFIX = f"{PREFIX}fact:"
_RESULT_PREFIX = f"{PREFIX}draft:"  # The outbox deletes a result together with its job.


class RedisStateStore:
    is_durable: ClassVar[bool] = True

    def __init__(self, redis: Redis, prefix: str = PREFIX) -> None:
        self.redis = redis
        self._prefix = prefix

    def get_scope(self, installation_id: int, repository_id: int = 0) -> Self:
        return type(self)(self.redis, f"{_SCOPE_PREFIX}{installation_id}:{repository_id}:")

    def build_key(self, name: str) -> str:
        return self._prefix + name

    def get_table(self, name: str) -> RedisTable:
        return RedisTable(self.redis, self.build_key(name))

    async def get(self, name: str) -> str | None:
        value: Any = await self.redis.get(self.build_key(name))
        return None if value is None else str(value)

    async def put(self, name: str, value: str = "yes", *, ttl_seconds: int) -> None:
        await self.redis.set(self.build_key(name), value, ex=ttl_seconds)

    async def replace(self, name: str, value: str) -> None:
        await self.redis.set(self.build_key(name), value, xx=True, keepttl=True)

    async def delete(self, name: str) -> None:
        await self.redis.delete(self.build_key(name))

    async def get_result(self, job_id: str, fingerprint: str) -> str | None:
        result: Any = await self.redis.hget(_RESULT_PREFIX + job_id, fingerprint)
        return None if result is None else str(result)

    async def put_result(self, job_id: str, fingerprint: str, result: str) -> None:
        key = _RESULT_PREFIX + job_id
        async with self.redis.pipeline() as pipeline:
            pipeline.delete(key)
            pipeline.hset(key, fingerprint, result)
            pipeline.expire(key, DAY)
            await pipeline.execute()

    async def acquire_rate_limit(
        self, name: str, entry_id: str, *, limit: int, window_seconds: int, min_free: int = 1
    ) -> int:
        arguments = (entry_id, limit, window_seconds, min_free)
        return await self.run_script(_ACQUIRE_RATE_LIMIT, name, *arguments)

    async def count_entries(self, name: str, *, window_seconds: int) -> int:
        """Count the slots of `name` that `acquire_rate_limit` gave in the last `window_seconds`."""
        now, _ = await self.redis.time()
        return int(await self.redis.zcount(self.build_key(name), now - window_seconds + 1, "+inf"))

    async def admit_event(
        self,
        name: str,
        event_id: str,
        *,
        timestamp: int,
        limit: int,
        window_seconds: int,
        dry_run: bool = False,
    ) -> bool:
        arguments = (limit, window_seconds, timestamp, EVENT_RETENTION_SECONDS, int(dry_run))
        return bool(await self.run_script(_ADMIT_EVENT, name, event_id, *arguments))

    async def remove_event(self, name: str, event_id: str) -> None:
        await self.redis.zrem(self.build_key(name), event_id)

    async def run_script(self, source: str, name: str, *arguments: str | int) -> int:
        """Run the Lua `source` on the key of `name`, and return its integer reply."""
        script = self.redis.register_script(source)
        return int(await script(keys=[self.build_key(name)], args=arguments))


async def find_state_values(redis: Redis, name: str) -> dict[tuple[int, int], str]:
    """Return the value of `name` in every scope, by installation id and repository id."""
    keys = [key async for key in redis.scan_iter(f"{_SCOPE_PREFIX}*:*:{name}", count=1000)]
    values = await redis.mget(keys) if keys else []
    return {_parse_scope(key): str(value) for key, value in zip(keys, values, strict=True) if value}


async def delete_state(
    redis: Redis, installation_id: int, repository_ids: Collection[int] | None
) -> None:
    """Delete the state of `repository_ids`, or with None all state of the installation."""
    keys = [
        key
        async for key in redis.scan_iter(f"{_SCOPE_PREFIX}{installation_id}:*", count=1000)
        if repository_ids is None or _parse_scope(key)[1] in repository_ids
    ]
    if keys:
        await redis.unlink(*keys)


def _parse_scope(key: str) -> tuple[int, int]:
    installation_id, repository_id, _ = key.removeprefix(_SCOPE_PREFIX).split(":", 2)
    return int(installation_id), int(repository_id)
