import asyncio
import gzip
import hmac
import io
import json
import logging
from contextlib import AsyncExitStack
from urllib.parse import urlencode

import pytest
from aiohttp.test_utils import TestClient, TestServer
from pydantic import SecretStr

from issuesmith.jobs import Queue
from issuesmith.queue.heartbeats import WorkerInfo
from issuesmith.stored_credentials import StoredCredentials, store_credentials
from issuesmith_bot.app import create_app
from issuesmith_bot.webhook import MAX_BODY_BYTES

SECRET = "a secret"
OPENED = {
    "action": "opened",
    "installation": {"id": 1},
    "repository": {"id": 10, "full_name": "acme/widget"},
    "issue": {"number": 7, "body": "Private naïve text"},
}
BODY = json.dumps(OPENED).encode()
NO_REDIS = SecretStr("unix:///nonexistent/redis.sock")


@pytest.fixture
async def receiver(store_settings):
    async with AsyncExitStack() as stack:

        async def start(**changes):
            settings = store_settings.model_copy(
                update={"webhook_secret": SecretStr(SECRET), **changes}
            )
            server = TestServer(create_app(settings))
            await server.start_server(auto_decompress=False)
            return await stack.enter_async_context(TestClient(server))

        yield start


async def post(client, body=BODY, *, secret=SECRET, **changes):
    headers = {
        "content-type": "application/json",
        "x-github-event": "issues",
        "x-github-delivery": "d-1",
        "x-hub-signature-256": f"sha256={hmac.new(secret.encode(), body, 'sha256').hexdigest()}",
    } | {name.replace("_", "-"): value for name, value in changes.items()}
    sent = {name: value for name, value in headers.items() if value is not None}
    async with client.post("/webhook", data=io.BytesIO(body), headers=sent) as reply:
        assert "Private" not in await reply.text()
        return reply.status


async def test_webhook_returns_202_after_job_is_stored(receiver, store):
    assert await post(await receiver()) == 202
    (entry,) = await store.outbox.list_unfinished_jobs()
    assert (entry.title, json.loads(entry.message)["delivery"]) == (
        "issue_opened acme/widget#7",
        "d-1",
    )


async def test_concurrent_duplicate_deliveries_create_one_job(receiver, store):
    client = await receiver()
    assert set(await asyncio.gather(*(post(client) for _ in range(20)))) == {202}
    assert await store.outbox.get_queue_length(Queue.MODEL) == 1


async def test_delivery_that_failed_can_be_repeated(receiver, store):
    assert await post(await receiver(redis_url=NO_REDIS)) == 503
    assert await post(await receiver()) == 202
    assert len(await store.outbox.list_unfinished_jobs()) == 1


async def test_form_encoded_payload_equals_json_payload(receiver, store):
    client = await receiver()
    form = urlencode({"payload": json.dumps(OPENED, ensure_ascii=False)}).encode()
    assert await post(client, form, content_type="application/x-www-form-urlencoded") == 202
    assert await post(client) == 202
    assert len(await store.outbox.list_unfinished_jobs()) == 1


async def test_size_limit(receiver):
    client = await receiver()
    assert await post(client, BODY.ljust(2_000_000)) == 202
    assert await post(client, BODY.ljust(MAX_BODY_BYTES)) == 202
    assert await post(client, BODY.ljust(MAX_BODY_BYTES + 1)) == 413


@pytest.mark.parametrize("signature", [None, "", "sha256=", "sha256=é" + "0" * 63, "0" * 64])
async def test_missing_or_malformed_signature(receiver, signature):
    sha1 = f"sha1={hmac.new(SECRET.encode(), BODY, 'sha1').hexdigest()}"
    assert await post(await receiver(), x_hub_signature_256=signature, x_hub_signature=sha1) == 401


async def test_wrong_signature(receiver, store):
    assert await post(await receiver(), secret="another") == 401
    assert await store.outbox.list_unfinished_jobs() == []


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (b"", {}),
        (b"{", {}),
        (b"[]", {}),
        (b"\xff\xfe", {}),
        (b"[" * 100_000, {}),
        (b"other=1", {"content_type": "application/x-www-form-urlencoded"}),
        (BODY, {"content_type": "text/plain"}),
        (BODY, {"content_type": "application/json; charset=nothing"}),
        (BODY, {"x_github_event": None}),
        (BODY, {"x_github_delivery": None}),
        (BODY, {"x_github_delivery": "two words"}),
        (gzip.compress(BODY, mtime=0), {"content_encoding": "gzip"}),
        (json.dumps(OPENED | {"issue": {"number": "Private"}}).encode(), {}),
        (BODY.replace(b"acme/", rb"\ud800/"), {}),
    ],
    ids=range(14),
)
async def test_body_that_cannot_be_read(receiver, caplog, body, headers):
    caplog.set_level(logging.DEBUG)
    assert await post(await receiver(), body, **headers) == 400
    assert "Private" not in caplog.text


async def test_ignored_event_needs_no_redis(receiver):
    assert await post(await receiver(redis_url=NO_REDIS), b"{}", x_github_event="ping") == 200


async def test_webhook_rejects_deliveries_until_secret_is_stored(receiver, store_settings):
    client = await receiver(webhook_secret=None)
    assert await post(client, secret="") == 503
    assert await post(client, x_hub_signature_256=None) == 401
    assert (await client.get("/readyz")).status == 503
    stored = StoredCredentials(app_id="1", private_key="", webhook_secret=SECRET, github_api_url="")
    store_credentials(store_settings, stored)
    assert await post(client) == 202
    assert (await client.get("/readyz")).status == 200


async def test_readiness_names_the_queues_that_have_a_worker(receiver, store):
    worker = WorkerInfo(name="one", queues=[Queue.QUICK], concurrency=1, models={})
    await store.workers.send_heartbeat(worker, seconds=60)
    assert await (await (await receiver()).get("/readyz")).json() == {
        "ready": True,
        "redis": True,
        "webhook_secret": True,
        "workers": {"quick": True, "model": False},
    }


async def test_alive_but_not_ready_without_redis(receiver):
    client = await receiver(redis_url=NO_REDIS)
    assert (await client.get("/healthz")).status == 200
    assert (await client.get("/readyz")).status == 503


async def test_full_redis_fails_readiness_and_rejects_deliveries(receiver, store):
    client = await receiver()
    await store.redis.config_set("maxmemory", 1)
    try:
        assert (await client.get("/readyz")).status == 503
        assert await post(client) == 503
    finally:
        await store.redis.config_set("maxmemory", 0)
    assert await store.redis.keys() == []
