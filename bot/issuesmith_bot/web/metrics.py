"""`/metrics`, for Prometheus. Worker metrics come from Redis, so any receiver exports them all."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from redis import RedisError

from issuesmith.queue.health import DeploymentStatus, read_deployment_status
from issuesmith_bot.state import STATE
from issuesmith_bot.web.setup import is_set_up

WEBHOOK_STATUS_COUNTS = web.AppKey("webhook_status_counts", Counter[int])

_Samples = Iterable[tuple[dict[str, str], float]]


@dataclass(frozen=True)
class _StaticCollector:
    metrics: Sequence[Metric]

    def collect(self) -> Sequence[Metric]:
        return self.metrics


def create_status_counter() -> Counter[int]:
    """Start each usual status code at zero, so that Prometheus detects its first increase."""
    return Counter(dict.fromkeys((200, 202, 400, 401, 503), 0))


async def count_webhook_response(request: web.Request, response: web.StreamResponse) -> None:
    """Count `response` by status code if it is a response to `/webhook`."""
    if request.path == "/webhook":
        request.app[WEBHOOK_STATUS_COUNTS][response.status] += 1


async def export_metrics(request: web.Request) -> web.Response:
    """Export the receiver's metrics, and the deployment's if Redis is reachable."""
    state = request.app[STATE]
    try:
        status = await read_deployment_status(state.store)
    except RedisError:
        status = None
    metrics = [
        *_build_receiver_metrics(
            request.app[WEBHOOK_STATUS_COUNTS],
            is_redis_up=status is not None and not status.write_error,
            has_credentials=is_set_up(state.settings),
        ),
        *(_build_deployment_metrics(status) if status else ()),
    ]
    body = generate_latest(_StaticCollector(metrics))
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})


def _build_receiver_metrics(
    status_counts: Mapping[int, int], *, is_redis_up: bool, has_credentials: bool
) -> Iterator[Metric]:
    yield _build_metric("redis_up", "Whether Redis accepts writes.", [({}, is_redis_up)])
    yield _build_metric("set_up", "Whether the App has its credentials.", [({}, has_credentials)])
    yield _build_metric(
        "webhook_answers_total",
        "This receiver's webhook responses, by HTTP status.",
        (({"code": str(code)}, count) for code, count in sorted(status_counts.items())),
    )


def _build_deployment_metrics(status: DeploymentStatus) -> Iterator[Metric]:
    yield _build_metric("paused", "Whether writes are paused.", [({}, status.is_paused)])
    for name, attribute, description in (
        ("workers", "worker_count", "Workers that consume this queue."),
        ("queue_length", "queued_count", "Jobs that are ready for a worker."),
        ("jobs_running", "running_count", "Jobs that a worker has leased."),
        ("jobs_waiting", "waiting_count", "Jobs delayed by a rate limit, a pause or an outage."),
        ("oldest_job_age_seconds", "oldest_age_seconds", "Age of the oldest unfinished job."),
    ):
        samples = [({"queue": str(q.name)}, getattr(q, attribute)) for q in status.queues]
        yield _build_metric(name, description, samples)
    yield _build_metric(
        "worker_processes",
        "A worker's process count, with its device and adapters.",
        (
            ({"worker": worker.name, **worker.models}, worker.concurrency)
            for worker in status.workers
        ),
    )
    yield _build_metric(
        "jobs_set_aside", "Dead-lettered jobs.", [({}, len(status.dead_lettered_jobs))]
    )
    totals = [({"kind": total.kind, "status": total.status}, total) for total in status.totals]
    yield _build_metric(
        "jobs_total", "Jobs that ended.", ((labels, total.count) for labels, total in totals)
    )
    yield _build_metric(
        "job_seconds_total",
        "Duration of the last attempt of the jobs that ended.",
        ((labels, total.seconds) for labels, total in totals),
    )
    yield _build_metric(
        "rate_limit_remaining",
        "An installation's remaining requests, from GitHub's latest response.",
        (({"installation": str(id_)}, quota.remaining) for id_, quota in status.quotas.items()),
    )
    yield _build_metric(
        "broken_settings",
        "Repositories that are skipped because issuesmith.yml is invalid.",
        [({}, len(status.config_errors))],
    )


def _build_metric(name: str, description: str, samples: _Samples) -> Metric:
    name, metric_type = f"issuesmith_{name}", "counter" if name.endswith("_total") else "gauge"
    metric = Metric(name.removesuffix("_total"), description, metric_type)
    for labels, value in samples:
        metric.add_sample(name, labels, float(value))
    return metric
