"""GitHub's rate limits for each installation, shared by all workers."""

import asyncio
import math
import secrets
import time

from pydantic import BaseModel
from redis.asyncio import Redis

from issuesmith.github.errors import RateLimitError
from issuesmith.github.pacing import Quota
from issuesmith.settings import Settings
from issuesmith.state.keys import HOUR
from issuesmith.state.redis import RedisStateStore, find_state_values

# After a longer delay the job is rescheduled, and the worker runs other jobs meanwhile.
MAX_SLEEP_SECONDS = 10
# A pull request takes several consecutive writes, so a job resumes only when this many are free.
MIN_FREE_WRITES = 50

# Reserve the next write slot unless it is too distant. Return the milliseconds until it.
_RESERVE_WRITE = """
local interval, max_delay = tonumber(ARGV[1]), tonumber(ARGV[2])
local delay = math.max(redis.call('PTTL', KEYS[1]), 0)
if delay <= max_delay then redis.call('SET', KEYS[1], 1, 'PX', delay + interval) end
return delay
"""
# Block all requests for ARGV[1] milliseconds, unless they are already blocked for longer.
_BLOCK_REQUESTS = """
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[1]) then
  redis.call('SET', KEYS[1], 1, 'PX', ARGV[1])
end
return 0
"""
_BLOCK_KEY = "hold"


class ObservedQuota(BaseModel):
    limit: int
    remaining: int
    resets_at: float


class RedisRateLimiter:
    def __init__(self, state_store: RedisStateStore, settings: Settings) -> None:
        self._state_store = state_store
        self._write_interval_ms = round(settings.write_interval_seconds * 1000)
        self._writes_per_hour = settings.writes_per_hour

    async def before_request(
        self,
        installation_id: int,
        *,
        write: bool,
        repository_id: int | None = None,
        delete: bool = False,
    ) -> None:
        """Wait for the write interval, and charge a write to the hourly budgets.

        Reads and deletions are exempt from those budgets, so that an exhausted budget never
        keeps removed text public.
        """
        state = self._state_store.get_scope(installation_id)
        await _raise_if_blocked(state)
        if not write:
            return
        if await self._wait_for_write_slot(state):
            await _raise_if_blocked(state)
        if delete:
            return
        if repository_id is not None:
            repository_state = self._state_store.get_scope(installation_id, repository_id)
            share = await self._get_write_share(state, repository_state)
            await _charge_write(
                repository_state, share, "this repository has used its share of the hour's writes"
            )
        await _charge_write(
            state, self._writes_per_hour, "this installation has used its writes for the hour"
        )

    async def record_response(
        self, installation_id: int, *, quota: Quota | None, limited: RateLimitError | None
    ) -> None:
        """Record `quota`, and block the installation's requests while a limit is reached."""
        state = self._state_store.get_scope(installation_id)
        if quota:
            observed = ObservedQuota(
                limit=quota.limit,
                remaining=quota.remaining,
                resets_at=time.time() + quota.resets_in,
            )
            await state.put("quota", observed.model_dump_json(), ttl_seconds=HOUR)
            if quota.remaining == 0:
                await _block_requests(state, quota.resets_in)
        if limited:
            if not limited.stated:
                limited.wait = await _increase_backoff(state, limited.wait)
            await _block_requests(state, limited.wait)

    async def _get_write_share(
        self, installation_state: RedisStateStore, repository_state: RedisStateStore
    ) -> int:
        """Return half of the hourly writes that the other repositories have not used."""
        total_count = await installation_state.count_entries("writes", window_seconds=HOUR)
        own_count = await repository_state.count_entries("writes", window_seconds=HOUR)
        other_count = max(total_count - own_count, 0)
        return max(math.ceil((self._writes_per_hour - other_count) / 2), 0)

    async def _wait_for_write_slot(self, state: RedisStateStore) -> bool:
        """Sleep until the reserved slot, and return whether there was a delay."""
        if not self._write_interval_ms:
            return False
        arguments = (self._write_interval_ms, MAX_SLEEP_SECONDS * 1000)
        delay_seconds = await state.run_script(_RESERVE_WRITE, "gap", *arguments) / 1000
        if delay_seconds > MAX_SLEEP_SECONDS:
            raise RateLimitError(
                "earlier writes to this installation are pending", wait=delay_seconds
            )
        await asyncio.sleep(delay_seconds)
        return delay_seconds > 0


async def _raise_if_blocked(state: RedisStateStore) -> None:
    if (remaining_ms := await state.redis.pttl(state.build_key(_BLOCK_KEY))) > 0:
        raise RateLimitError("this installation is at a rate limit", wait=remaining_ms / 1000)


async def _block_requests(state: RedisStateStore, seconds: float) -> None:
    await state.run_script(_BLOCK_REQUESTS, _BLOCK_KEY, max(1, round(seconds * 1000)))


async def _increase_backoff(state: RedisStateStore, min_seconds: float) -> float:
    """Return the next delay, which is twice the previous one if that ended recently."""
    factor = 1 if await state.get(_BLOCK_KEY) else 2
    delay_seconds = min(max(min_seconds, factor * float(await state.get("last-wait") or 0)), HOUR)
    await state.put("last-wait", str(delay_seconds), ttl_seconds=round(2 * delay_seconds) + 1)
    return delay_seconds


async def _charge_write(state: RedisStateStore, limit: int, message: str) -> None:
    if delay_seconds := await state.acquire_rate_limit(
        "writes", secrets.token_hex(6), limit=limit, window_seconds=HOUR, min_free=MIN_FREE_WRITES
    ):
        raise RateLimitError(message, wait=delay_seconds)


async def get_quotas(redis: Redis) -> dict[int, ObservedQuota]:
    """Return GitHub's last reported primary limit for each installation used in the last hour."""
    values = await find_state_values(redis, "quota")
    return {scope[0]: ObservedQuota.model_validate_json(value) for scope, value in values.items()}
