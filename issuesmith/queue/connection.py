"""The Redis connection, and the stores that use it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from redis import AuthenticationError, RedisError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import ConnectionError as RedisConnectionError

from issuesmith.errors import IssuesmithError
from issuesmith.queue.broker import TIMEOUT_SECONDS, Broker
from issuesmith.queue.heartbeats import WorkerRegistry
from issuesmith.queue.history import JobHistory
from issuesmith.queue.outbox import JobOutbox
from issuesmith.settings import Settings
from issuesmith.state.keys import PREFIX
from issuesmith.state.redis import RedisStateStore


class Store:
    """Connects on first use, and is then bound to the running event loop."""

    def __init__(self, settings: Settings) -> None:
        self.redis = Redis.from_pool(
            BlockingConnectionPool.from_url(
                settings.effective_redis_url,
                decode_responses=True,
                timeout=TIMEOUT_SECONDS,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                # One retry replaces a connection that a Redis restart closed.
                retry=Retry(NoBackoff(), 1, (RedisConnectionError,)),
            )
        )
        broker = Broker(settings.effective_redis_url)
        self.outbox = JobOutbox(self.redis, broker, lease_seconds=settings.lease_seconds)
        self.history = JobHistory(self.redis)
        self.workers = WorkerRegistry(self.redis)
        self.state = RedisStateStore(self.redis)

    async def check_writable(self) -> None:
        """Raise `RedisError` if Redis is unreachable, out of memory or read-only."""
        await self.redis.set(f"{PREFIX}probe", 1, ex=10)

    async def acquire_periodic_task(self, name: str, interval_seconds: float) -> bool:
        """Return True once per interval, to the first process that calls."""
        interval_ms = max(1, round(interval_seconds * 1000))
        return bool(await self.redis.set(f"{PREFIX}chore:{name}", 1, nx=True, px=interval_ms))

    async def close(self) -> None:
        await self.redis.aclose()


@asynccontextmanager
async def open_store(
    settings: Settings, *, timeout_seconds: float = 0, require_writable: bool = True
) -> AsyncIterator[Store]:
    """Open a store for a one-off command, and convert Redis errors to `IssuesmithError`."""
    store = Store(settings)
    try:
        await _wait_until_reachable(store, time.monotonic() + timeout_seconds)
        if require_writable:
            await store.check_writable()
        yield store
    except RedisError as error:
        remediation = (
            "check ISSUESMITH_REDIS_URL"
            if settings.redis_url
            else "start `issuesmith serve`, or set ISSUESMITH_REDIS_URL"
        )
        cause = str(error).rstrip(".")
        raise IssuesmithError(f"cannot use Redis ({cause}); {remediation}") from None
    finally:
        await store.close()


async def wait_for_redis(settings: Settings, *, seconds: float = 10) -> None:
    """Wait up to `seconds` for Redis to start and accept writes."""
    async with open_store(settings, timeout_seconds=seconds):
        return


async def _wait_until_reachable(store: Store, deadline: float) -> None:
    while True:
        try:
            await store.redis.exists(f"{PREFIX}probe")
        except RedisConnectionError as error:
            if isinstance(error, AuthenticationError) or time.monotonic() >= deadline:
                raise
            await asyncio.sleep(0.1)
        else:
            return
