import time

from issuesmith.github.app import Delivery
from issuesmith.jobs import Redeliver
from issuesmith.state.keys import DAY
from issuesmith_cli.demo.fake_github.state import format_timestamp
from issuesmith_workers.redelivery import BATCH_SIZE, MAX_ATTEMPTS, FailedDelivery, RedeliveryState
from tests.support.fake_github import faults
from tests.support.jobs import make_job


async def run_redelivery(app, **fields):
    await app.store.outbox.enqueue_job(make_job(Redeliver, **fields))
    await app.run_until_idle()


async def fail_install_delivery(app, owner):
    url, app.github.app.webhook_url = app.github.app.webhook_url, ""
    app.github.install(*(app.github.add_repository(f"{owner}/r{n}") for n in range(6)))
    await app.wait_for_deliveries()
    app.github.app.webhook_url = url
    return app.github.webhooks.deliveries[-1]


async def list_handled_owners(app):
    return [outcome.place for outcome in await app.get_history() if outcome.place]


def count_redelivery_requests(app):
    return sum(call.path.endswith("/attempts") for call in app.github.calls)


async def test_failures_within_window_are_redelivered_once_in_order(app):
    for owner, age in [("ancient", 3.1 * DAY), ("old", 2.99 * DAY), ("new", 0)]:
        (await fail_install_delivery(app, owner)).delivered_at = format_timestamp(time.time() - age)
    await run_redelivery(app)
    await run_redelivery(app, at_start=True)
    assert await list_handled_owners(app) == ["old", "new"]
    assert count_redelivery_requests(app) == 2


async def test_restarts_stop_requests_after_max_attempts(app):
    await fail_install_delivery(app, "acme")
    app.github.app.webhook_url = ""
    for _ in range(MAX_ATTEMPTS + 2):
        await run_redelivery(app, at_start=True)
    assert count_redelivery_requests(app) == MAX_ATTEMPTS


async def test_next_check_resumes_failed_check(app):
    for owner in ("first", "second"):
        await fail_install_delivery(app, owner)
    app.github.inject(faults.respond_with(500), "POST */attempts", skip=1)
    await run_redelivery(app)
    assert await list_handled_owners(app) == ["first"]
    await run_redelivery(app)
    assert await list_handled_owners(app) == ["first", "second"]


async def test_long_list_is_requested_in_batches(app):
    owners = [f"owner{n}" for n in range(BATCH_SIZE + 2)]
    for owner in owners:
        await fail_install_delivery(app, owner)
    await run_redelivery(app)
    assert await list_handled_owners(app) == owners
    assert count_redelivery_requests(app) == len(owners)


async def test_app_rate_limit_is_respected(app):
    await fail_install_delivery(app, "acme")
    app.github.inject(
        faults.respond_with(429, "rate limit", {"retry-after": "3600"}), "POST */attempts"
    )
    await run_redelivery(app)
    calls = len(app.github.calls)
    await run_redelivery(app)
    assert len(app.github.calls) == calls


async def test_unconfigured_app_sends_no_request(app):
    app.configure(app_id=None, private_key=None)
    await run_redelivery(app)
    assert (await app.get_history(), app.github.calls) == ([], [])


def test_attempts_outlast_three_day_outage():
    state = RedeliveryState(missed={"guid": FailedDelivery(delivery_id=1, failed_at=10 * DAY)})
    for now in range(10 * DAY, 20 * DAY, 300):
        for failure in state.list_due(now=now, interval=300, at_start=False):
            failure.attempts, failure.requested_at = failure.attempts + 1, now
    assert state.failures["guid"].requested_at > 13 * DAY


def test_successful_delivery_ends_backoff():
    now = time.time()
    failure = FailedDelivery(delivery_id=1, failed_at=now - 60, attempts=9, asked_at=now - 60)
    state = RedeliveryState(missed={"guid": failure})
    assert state.list_due(now=now, interval=300, at_start=False) == []
    fields = {"id": 2, "guid": "other", "redelivery": False, "status": "OK", "event": "ping"}
    state.add_deliveries(
        [Delivery(**fields, status_code=200, delivered_at=format_timestamp(now))], now=now
    )
    assert state.list_due(now=now, interval=300, at_start=False) == [failure]


def test_exhausted_delivery_is_retried_slowly_for_three_days():
    failure = FailedDelivery(delivery_id=1, failed_at=0, attempts=MAX_ATTEMPTS, asked_at=600)
    state = RedeliveryState(missed={"guid": failure})
    due = [state.list_due(now=now, interval=300, at_start=True) for now in (3600, DAY, 4 * DAY)]
    assert due == [[], [failure], []]
