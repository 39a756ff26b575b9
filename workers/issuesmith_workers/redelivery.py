"""Requests failed webhook deliveries again, because GitHub never retries them."""

import asyncio
import time
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from issuesmith.github.app import Delivery, iter_deliveries, redeliver
from issuesmith.github.client import Client
from issuesmith.github.errors import BadCredentials, GitHubError, PermanentError, RateLimitError
from issuesmith.jobs import JobResult, Redeliver
from issuesmith.state.keys import DAY, HOUR
from issuesmith.state.rate_limiter import RedisRateLimiter
from issuesmith_workers.context import WorkerContext

REDELIVERY_WINDOW_SECONDS = 3 * DAY
# After MAX_ATTEMPTS, which restarts can exhaust in minutes, a delivery is requested every
# SLOW_RETRY_SECONDS until the window since its first failure has passed.
MAX_ATTEMPTS = 12
SLOW_RETRY_SECONDS = 6 * HOUR
OVERLAP_SECONDS = 600  # A delivery can be listed minutes after its timestamp.
MAX_LISTED_DELIVERIES = 50_000
# The remainder goes to a new job, so that a long list does not occupy a worker.
BATCH_SIZE = 10

_APP_SCOPE_ID = 0  # Replaces an installation id, because the App has its own rate limit.
_STATE_KEY = "deliveries"


class FailedDelivery(BaseModel):
    """An event with no successful delivery. Times are seconds since the epoch."""

    model_config = ConfigDict(serialize_by_alias=True)

    delivery_id: int
    failed_at: float
    attempts: int = 0
    requested_at: float = Field(default=0, alias="asked_at")
    first_failed_at: float = Field(default_factory=lambda fields: fields["failed_at"])


class RedeliveryState(BaseModel):
    """The position in GitHub's list of deliveries, and the failed ones by GUID."""

    model_config = ConfigDict(serialize_by_alias=True)

    version: Literal[1] = 1
    cursor_time: float = Field(default=0, alias="read_up_to")
    last_success: float = 0
    failures: dict[str, FailedDelivery] = Field(default={}, alias="missed")

    def add_deliveries(self, deliveries: Sequence[Delivery], *, now: float) -> None:
        """Record `deliveries`, given newest first, and drop resolved and expired failures."""
        for delivery in reversed(deliveries):
            timestamp = delivery.delivered_at.timestamp()
            self.cursor_time = max(self.cursor_time, timestamp)
            if delivery.succeeded:
                self.last_success = max(self.last_success, timestamp)
            else:
                failure = self.failures.setdefault(
                    delivery.guid, FailedDelivery(delivery_id=delivery.id, failed_at=timestamp)
                )
                failure.delivery_id, failure.failed_at = delivery.id, timestamp
        delivered_guids = {delivery.guid for delivery in deliveries if delivery.succeeded}
        cutoff_time = now - REDELIVERY_WINDOW_SECONDS - OVERLAP_SECONDS
        self.failures = {
            guid: failure
            for guid, failure in self.failures.items()
            if guid not in delivered_guids and failure.failed_at > cutoff_time
        }

    def list_due(self, *, now: float, interval: float, at_start: bool) -> list[FailedDelivery]:
        """List the failures to request now. The delay doubles until some delivery succeeds."""

        def is_due(failure: FailedDelivery) -> bool:
            elapsed_seconds = now - failure.requested_at
            if failure.attempts >= MAX_ATTEMPTS:
                is_in_window = now - failure.first_failed_at < REDELIVERY_WINDOW_SECONDS
                return is_in_window and elapsed_seconds >= SLOW_RETRY_SECONDS
            if self.last_success > max(failure.failed_at, failure.requested_at):
                delay_seconds = interval / 10
            else:
                delay_seconds = min(interval * 2.0 ** (failure.attempts - 1), DAY)
            return at_start or elapsed_seconds >= delay_seconds

        return list(filter(is_due, self.failures.values()))


async def redeliver_failures(context: WorkerContext[Redeliver]) -> JobResult | None:
    """Request the due deliveries. After an error the next periodic check resumes the work."""
    if not context.settings.app_id:
        return None
    state_store = context.store.state
    rate_limiter = RedisRateLimiter(state_store, context.settings)
    state = RedeliveryState.model_validate_json(await state_store.get(_STATE_KEY) or "{}")
    try:
        await rate_limiter.before_request(_APP_SCOPE_ID, write=False)
        request_count = await _request_due_deliveries(context, state)
    except GitHubError as error:
        if isinstance(error, RateLimitError):
            await rate_limiter.record_response(_APP_SCOPE_ID, quota=None, limited=error)
        return JobResult.from_error("stopped", error)
    finally:
        ttl_seconds = REDELIVERY_WINDOW_SECONDS + DAY
        await state_store.put(_STATE_KEY, state.model_dump_json(), ttl_seconds=ttl_seconds)
    message = f"failed deliveries that GitHub will send again: {request_count}"
    return JobResult.done("redelivered", message) if request_count else None


async def _request_due_deliveries(context: WorkerContext[Redeliver], state: RedeliveryState) -> int:
    client, settings, now = context.github.create_app_client(), context.settings, time.time()
    start_time = max(state.cursor_time - OVERLAP_SECONDS, now - REDELIVERY_WINDOW_SECONDS)
    deliveries = []
    async for delivery in iter_deliveries(client, limit=MAX_LISTED_DELIVERIES):
        if delivery.delivered_at.timestamp() < start_time:
            break
        deliveries.append(delivery)
    state.add_deliveries(deliveries, now=now)
    failures = state.list_due(
        now=now, interval=settings.redelivery_seconds, at_start=context.job.at_start
    )
    request_count = 0
    for index, failure in enumerate(failures[:BATCH_SIZE]):
        await asyncio.sleep(settings.write_interval_seconds if index else 0)
        request_count += await _request_delivery(client, failure)
    if len(failures) > BATCH_SIZE:
        await context.queue.enqueue_job(Redeliver(delivery=f"check-{context.job.id[:8]}"))
    return request_count


async def _request_delivery(client: Client, failure: FailedDelivery) -> bool:
    try:
        await redeliver(client, failure.delivery_id)
    except BadCredentials:
        raise
    except PermanentError:
        failure.attempts, failure.requested_at = MAX_ATTEMPTS, time.time()
        return False
    failure.attempts, failure.requested_at = failure.attempts + 1, time.time()
    return True
