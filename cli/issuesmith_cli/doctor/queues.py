"""Checks of Redis, the workers and their jobs."""

from collections.abc import Mapping
from contextlib import aclosing, suppress
from typing import Any

from redis import RedisError

from issuesmith.errors import IssuesmithError
from issuesmith.queue.connection import Store, open_store
from issuesmith.queue.health import find_problems, read_deployment_status
from issuesmith.settings import PREFIX, Settings
from issuesmith_cli.doctor.result import CheckResult, Level, convert_problems, default_to_ok

_CLUSTER_MODE_ERROR = (
    "cluster mode is not supported, because a job's keys span hash slots; "
    f"set {PREFIX}REDIS_URL to a server with `cluster-enabled no`"
)


async def check_queues(settings: Settings) -> list[CheckResult]:
    """Check the Redis server's configuration, then apply the shared health rules."""
    try:
        server_info = await _read_server_info(settings)
        if server_info.get("cluster_enabled"):
            raise IssuesmithError(_CLUSTER_MODE_ERROR)
        async with open_store(settings) as store:
            status = await read_deployment_status(store)
    except IssuesmithError as error:
        skipped = CheckResult(Level.SKIP, "workers", "the worker and job checks require Redis")
        return [CheckResult(Level.FAIL, "redis", str(error)), skipped]
    problems = find_problems(status)
    counts = ", ".join(f"{queue.worker_count} on the {queue.name} queue" for queue in status.queues)
    return [
        *(convert_problems(problems, "redis") or check_persistence(server_info)),
        *default_to_ok(convert_problems(problems, "workers"), "workers", counts),
        *default_to_ok(
            convert_problems(problems, "jobs"), "jobs", "none is delayed or dead-lettered"
        ),
    ]


def check_persistence(server_info: Mapping[str, Any]) -> list[CheckResult]:
    """Report the Redis settings in `server_info` that can lose accepted events."""
    problems = []
    if "aof_enabled" not in server_info:
        problems.append((Level.WARN, "INFO does not report persistence; verify `appendonly yes`"))
    elif not server_info["aof_enabled"]:
        problems.append((Level.FAIL, "a restart would lose accepted events; set `appendonly yes`"))
    elif server_info.get("appendfsync") not in {"always", None}:
        problems.append((Level.WARN, "a power failure can lose events; set `appendfsync always`"))
    if server_info.get("maxmemory") and server_info.get("maxmemory_policy") != "noeviction":
        problems.append((Level.FAIL, "it evicts jobs when full; set `maxmemory-policy noeviction`"))
    results = [CheckResult(level, "redis", message) for level, message in problems]
    return default_to_ok(results, "redis", "it accepts writes and persists them")


async def _read_server_info(settings: Settings) -> dict[str, Any]:
    """Return the INFO fields and `appendfsync`. A hosted Redis may reject either command."""
    server_info: dict[str, Any] = {}
    async with aclosing(Store(settings).redis) as redis:
        with suppress(RedisError):
            server_info |= await redis.info()
            server_info["appendfsync"] = (await redis.config_get("appendfsync")).get("appendfsync")
    return server_info
