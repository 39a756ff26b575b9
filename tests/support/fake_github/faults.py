"""Injectable faults. Each wraps one request, may apply it, and returns the response."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from issuesmith_cli.demo.fake_github.routing import Response
from tests.support.fake_github.access import get_rate_limit
from tests.support.fake_github.state import Request

Apply = Callable[[], Response]
Fault = Callable[[Request, Apply], Awaitable[Response | None]]
"""A fault that returns None closes the connection."""


@dataclass(kw_only=True)
class Injection:
    """Triggers on requests whose `METHOD /path` matches the pattern `on`."""

    fault: Fault
    on: str
    skip: int
    times: int | None
    chance: float
    rng: random.Random
    trigger_count: int = 0

    def should_trigger(self, request_line: str) -> bool:
        if self.trigger_count == self.times or not fnmatchcase(request_line, self.on):
            return False
        self.skip -= 1
        if self.skip >= 0 or self.rng.random() >= self.chance:
            return False
        self.trigger_count += 1
        return True


def respond_with(
    status: int, message: str = "Server Error", headers: Mapping[str, str] | None = None
) -> Fault:
    """Respond with `status`, without applying the request."""

    async def apply_fault(request: Request, apply: Apply) -> Response:
        return Response({"message": message}, status, headers or {})

    return apply_fault


def proxy_page(status: int) -> Fault:
    """Respond with an HTML page and no GitHub headers, without applying the request."""

    async def apply_fault(request: Request, apply: Apply) -> Response:
        return Response(f"<html><h1>{status}</h1></html>".encode(), status)

    return apply_fault


def deny_new_tokens(status: int, min_age_seconds: float) -> Fault:
    """Respond with `status` to installation tokens that are younger than `min_age_seconds`."""
    messages = {
        401: "Bad credentials",
        403: "Resource not accessible by integration",
        404: "Not Found",
    }

    async def apply_fault(request: Request, apply: Apply) -> Response:
        if (token := request.token) and token.installation:
            created_at = token.expires_at - request.github.token_ttl_seconds
            if time.time() < created_at + min_age_seconds:
                return Response({"message": messages[status]}, status)
        return apply()

    return apply_fault


def apply_then_fail(status: int = 502) -> Fault:
    async def apply_fault(request: Request, apply: Apply) -> Response:
        apply()
        return Response({"message": "Server Error"}, status)

    return apply_fault


def drop_response() -> Fault:
    """Apply the request, then close the connection."""

    async def apply_fault(request: Request, apply: Apply) -> None:
        apply()

    return apply_fault


def exhaust_primary_limit(seconds: float) -> Fault:
    """Exhaust the caller's quota, until it resets in `seconds`."""

    async def apply_fault(request: Request, apply: Apply) -> Response:
        rate_limit = get_rate_limit(request)
        rate_limit.used, rate_limit.resets_at = rate_limit.limit, time.time() + seconds
        return apply()

    return apply_fault


def trigger_secondary_limit(seconds: float, *, retry_after: bool = True) -> Fault:
    """Block the caller for `seconds`: a 429 with Retry-After, or a 403 without it."""

    async def apply_fault(request: Request, apply: Apply) -> Response:
        rate_limit = get_rate_limit(request)
        rate_limit.blocked_until, rate_limit.sends_retry_after = time.time() + seconds, retry_after
        return apply()

    return apply_fault


def run_before(action: Callable[[], object]) -> Fault:
    """Run `action`, then apply the request. `action` may block; it runs in a thread."""

    async def apply_fault(request: Request, apply: Apply) -> Response:
        await asyncio.to_thread(action)
        return apply()

    return apply_fault


def run_after(action: Callable[[], object]) -> Fault:
    """Apply the request, and run `action` before responding."""

    async def apply_fault(request: Request, apply: Apply) -> Response:
        response = apply()
        await asyncio.to_thread(action)
        return response

    return apply_fault
