"""The whole App inside the test's own process: all is real but Celery, the models and time."""

import asyncio
import base64
import json

import pytest
from aiohttp.test_utils import TestServer
from pydantic import SecretStr

from issuesmith.jobs import Queue
from issuesmith.queue.broker import PRIORITIES, TaskMessage
from issuesmith.state.keys import CELERY_PREFIX, PREFIX
from issuesmith_bot.app import create_app
from issuesmith_features.dispatch import run_handlers
from issuesmith_workers.runner import Runner
from tests.support.fake_models import FakeModelRegistry


async def pop_message(store, queues=tuple(Queue)):
    """Take what a worker on these queues would get next: a job id and its queue, or None."""
    for priority in PRIORITIES:
        for queue in queues:
            key = f"{CELERY_PREFIX}{queue}" + (f":{priority}" if priority else "")
            if payload := await store.redis.rpop(key):
                message = json.loads(payload)
                body = message["body"]
                if message["properties"].get("body_encoding") == "base64":
                    body = base64.b64decode(body)
                (job_id, name), _, _ = json.loads(body)
                sent_ms = message["headers"]["sent"]
                store.outbox.record_receipt(TaskMessage(job_id, name, priority, sent_ms))
                return job_id, Queue(name)
    return None


async def expire_delays(store):
    """End every wait, lease, lock and rate-limit hold now."""
    for pattern in ("lock:*", "fact:*:hold"):
        for key in await store.redis.keys(PREFIX + pattern):
            await store.redis.delete(key)
    for job_id in await store.redis.zrange(f"{PREFIX}due", 0, -1):
        await store.redis.zadd(f"{PREFIX}due", {job_id: 0})
    # A sweep ignores a message that was sent after it measured the queue lengths.
    await asyncio.sleep(0.002)
    await store.outbox.requeue_due_jobs()


class InlineApp:
    """Set `models`, `perform` or `configure(...)` before the first job runs."""

    def __init__(self, github, store, settings):
        self.github = github
        self.store = store
        self.settings = settings
        self.models = FakeModelRegistry()
        self.perform = run_handlers
        self._runners = {}

    def configure(self, **changes):
        self.settings = self.settings.model_copy(update=changes)

    async def wait_for_deliveries(self):
        """Wait until the receiver has answered every event so far."""
        await asyncio.to_thread(self.github.webhooks.flush)

    async def run(self):
        """Run each job that is queued, and those that it causes. Waiting jobs stay waiting."""
        await self.wait_for_deliveries()
        while message := await pop_message(self.store):
            await self.get_runner(message[1]).run(*message)
            await self.wait_for_deliveries()

    async def run_until_idle(self):
        """Run until no job is left, with no time spent on waits. Returns the outcomes so far."""
        for _ in range(20):
            await self.run()
            if not await self.store.outbox.list_unfinished_jobs():
                return await self.get_history()
            await expire_delays(self.store)
        raise AssertionError(f"never finished: {await self.store.outbox.list_unfinished_jobs()}")

    async def get_history(self):
        """Oldest first."""
        return (await self.store.history.list_recent())[::-1]

    def get_runner(self, queue):
        if queue not in self._runners:
            models = self.models if queue == Queue.MODEL else None
            self._runners[queue] = Runner(self.settings, models=models, perform=self.perform)
        return self._runners[queue]

    async def close(self):
        for runner in self._runners.values():
            await runner.close()


@pytest.fixture
def app_settings(local_github, store_settings):
    """Settings that make a part the local GitHub's App."""
    return store_settings.model_copy(
        update={
            "github_api_url": local_github.api_url,
            "allowed_owners": frozenset({"*"}),
            "app_id": str(local_github.app.id),
            "private_key": SecretStr(local_github.app.private_key),
            "webhook_secret": SecretStr(local_github.app.webhook_secret),
        }
    )


@pytest.fixture
async def app(local_github, store, app_settings):
    """Act on `app.github`, then `await app.settle()`."""
    inline = InlineApp(local_github, store, app_settings)
    async with TestServer(create_app(app_settings)) as receiver:
        local_github.app.webhook_url = str(receiver.make_url("/webhook"))
        yield inline
        await inline.wait_for_deliveries()
    await inline.close()
