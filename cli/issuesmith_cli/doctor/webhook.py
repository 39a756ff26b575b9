"""Checks of webhook delivery from GitHub to the receiver."""

import hmac
import uuid
from collections.abc import Sequence

import aiohttp
from yarl import URL

from issuesmith.github.app import Delivery
from issuesmith.proxy import get_proxy_url
from issuesmith.settings import PREFIX, Settings
from issuesmith_cli.doctor.result import CheckResult, Level

TIMEOUT_SECONDS = 10

_URL_FIX = "correct the webhook URL in the App's settings"


async def check_webhook(url: str, settings: Settings) -> CheckResult:
    """Send a signed ping, as GitHub would, to the App's webhook `url`."""
    if not url:
        text = "the App has no webhook URL; in its settings, enter your public URL plus /webhook"
        return CheckResult(Level.FAIL, "webhook", text)
    if settings.webhook_secret is None:
        if settings.redis_url:
            return CheckResult(Level.SKIP, "webhook", f"the ping requires {PREFIX}WEBHOOK_SECRET")
        text = f"no event is accepted; set {PREFIX}WEBHOOK_SECRET to the App's"
        return CheckResult(Level.FAIL, "webhook", text)
    try:
        problem = await _send_ping(url, settings.webhook_secret.get_secret_value())
    except (aiohttp.ClientError, TimeoutError) as error:
        problem = (
            f"is unreachable from this host ({type(error).__name__}); "
            f"start the receiver and its tunnel or proxy, or {_URL_FIX}"
        )
    level = Level.FAIL if problem else Level.OK
    return CheckResult(level, "webhook", f"{url} {problem or 'accepts a signed ping'}")


def check_deliveries(deliveries: Sequence[Delivery]) -> CheckResult:
    """Report the failed `deliveries`, which are ordered newest first.

    Pings are ignored: GitHub sends the first before set-up has stored the secret.
    """
    events = [delivery for delivery in deliveries if delivery.event != "ping"]
    delivered_guids = {event.guid for event in events if event.succeeded}
    failures = [event for event in events if event.guid not in delivered_guids]
    if not failures:
        text = f"all {len(delivered_guids)} recent events arrived" if events else "no event yet"
        return CheckResult(Level.OK, "deliveries", text)
    count, latest = len({event.guid for event in failures}), failures[0]
    fix = (
        f"give the App's settings the same secret as {PREFIX}WEBHOOK_SECRET"
        if latest.status_code == 401
        else "make the webhook URL reachable from GitHub"
    )
    text = (
        f"{count} of {count + len(delivered_guids)} recent events did not arrive, the last at "
        f"{latest.delivered_at:%Y-%m-%d %H:%M} UTC ({latest.status}); {fix}, "
        "and the workers will request their redelivery"
    )
    return CheckResult(Level.WARN if events[0].succeeded else Level.FAIL, "deliveries", text)


async def _send_ping(url: str, secret: str) -> str:
    """Return a description of the failure, or an empty string on success."""
    body = b"{}"
    headers = {
        "Content-Type": "application/json",
        "X-GitHub-Event": "ping",
        "X-GitHub-Delivery": f"doctor-{uuid.uuid4()}",
        "X-Hub-Signature-256": "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex(),
    }
    async with (
        aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS)) as session,
        session.post(
            url, data=body, headers=headers, allow_redirects=False, proxy=get_proxy_url(URL(url))
        ) as response,
    ):
        if 200 <= response.status < 300:
            return ""
        if response.status == 401 and "WWW-Authenticate" not in response.headers:
            return f"rejects the signature; give its receiver this {PREFIX}WEBHOOK_SECRET"
        if response.status >= 500:
            return f"returns {response.status}; see the receiver's log, and its tunnel or proxy"
        return f"returns {response.status}; {_URL_FIX}, which ends in /webhook"
