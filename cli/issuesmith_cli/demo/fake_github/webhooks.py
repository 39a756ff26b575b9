"""Signed webhook deliveries, sent in order and attempted once each."""

import asyncio
import hmac
import json
import uuid
from concurrent.futures import Future
from dataclasses import dataclass, field

import aiohttp
from yarl import URL

from issuesmith_cli.demo.fake_github.serializer import Json
from issuesmith_cli.demo.fake_github.state import App, format_timestamp, generate_id

TIMEOUT_SECONDS = 10
_LOOPBACK_HOSTS = {"127.0.0.1", "::1", "localhost"}


@dataclass(kw_only=True)
class Delivery:
    """`status_code` is 0 if there was no response."""

    id: int = field(default_factory=generate_id)
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))
    event: str
    payload: Json = field(repr=False)
    redelivery: bool = False
    delivered_at: str = field(default_factory=format_timestamp)
    status: str = "failed to connect to host"
    status_code: int = 0

    @property
    def action(self) -> str | None:
        return self.payload.get("action")


class WebhookSender:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.deliveries: list[Delivery] = []
        self._loop = loop
        self._lock = asyncio.Lock()
        self._last_delivery: Future[None] | None = None

    def send(self, app: App, delivery: Delivery) -> None:
        """Queue a delivery, from any thread."""
        body = json.dumps(delivery.payload).encode()
        digest = hmac.new(app.webhook_secret.encode(), body, "sha256").hexdigest()
        headers = {
            "content-type": "application/json",
            "x-github-event": delivery.event,
            "x-github-delivery": delivery.guid,
            "x-hub-signature-256": f"sha256={digest}",
        }
        coroutine = self._deliver(delivery, app.webhook_url, headers, body)
        self._last_delivery = asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def flush(self) -> None:
        """Wait until every delivery so far has succeeded or failed."""
        if self._last_delivery is not None:
            self._last_delivery.result()

    async def _deliver(
        self, delivery: Delivery, url: str, headers: dict[str, str], body: bytes
    ) -> None:
        async with self._lock:
            # Fake events are sent only to loopback, whatever URL the App has.
            if URL(url).host in _LOOPBACK_HOSTS:
                delivery.status_code, delivery.status = await _post_payload(url, headers, body)
            self.deliveries.append(delivery)


async def _post_payload(url: str, headers: dict[str, str], body: bytes) -> tuple[int, str]:
    timeout = aiohttp.ClientTimeout(total=TIMEOUT_SECONDS)
    try:
        async with aiohttp.request(
            "POST", url, headers=headers, data=body, timeout=timeout, allow_redirects=False
        ) as response:
            code = response.status
            return code, "OK" if code < 300 else f"Invalid HTTP Response: {code}"
    except TimeoutError:
        return 0, "timed out"
    except aiohttp.ClientError:
        return 0, "failed to connect to host"
