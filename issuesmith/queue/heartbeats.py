"""The registry of live workers. An entry expires unless a heartbeat renews it."""

from typing import Any

from pydantic import BaseModel
from redis.asyncio import Redis

from issuesmith.jobs import Queue
from issuesmith.state.keys import PREFIX

_WORKERS_KEY = f"{PREFIX}workers"


class WorkerInfo(BaseModel):
    name: str
    queues: tuple[Queue, ...]
    concurrency: int
    models: dict[str, str]
    """The device and the adapters; empty for a worker that runs no model."""


class WorkerRegistry:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def send_heartbeat(self, worker: WorkerInfo, *, seconds: int) -> None:
        now, _ = await self._redis.time()
        async with self._redis.pipeline() as pipe:
            pipe.zremrangebyscore(_WORKERS_KEY, 0, now)
            pipe.zadd(_WORKERS_KEY, {worker.model_dump_json(): now + seconds})
            pipe.expire(_WORKERS_KEY, seconds)
            await pipe.execute()

    async def unregister_worker(self, worker: WorkerInfo) -> None:
        await self._redis.zrem(_WORKERS_KEY, worker.model_dump_json())

    async def list_workers(self) -> list[WorkerInfo]:
        now, _ = await self._redis.time()
        rows: Any = await self._redis.zrangebyscore(_WORKERS_KEY, now, "+inf")
        return sorted(map(WorkerInfo.model_validate_json, rows), key=lambda worker: worker.name)
