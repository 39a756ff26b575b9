"""`/healthz`: the process responds. `/readyz`: a webhook sent now would be accepted."""

from aiohttp import web
from redis import RedisError

from issuesmith.jobs import Queue
from issuesmith_bot.state import STATE


async def handle_liveness(_: web.Request) -> web.Response:
    return web.json_response({"alive": True})


async def handle_readiness(request: web.Request) -> web.Response:
    """Report readiness. Workers are listed but not required, since jobs are stored."""
    state = request.app[STATE]
    try:
        await state.store.check_writable()
        workers = await state.store.workers.list_workers()
        redis = True
    except RedisError:
        workers, redis = [], False
    checks = {"redis": redis, "webhook_secret": bool(state.settings.webhook_secret)}
    is_ready = all(checks.values())
    has_worker = {queue: any(queue in worker.queues for worker in workers) for queue in Queue}
    return web.json_response(
        {"ready": is_ready, **checks, "workers": has_worker}, status=200 if is_ready else 503
    )
