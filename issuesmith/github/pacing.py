"""The interface through which workers share GitHub's rate-limit state."""

from dataclasses import dataclass
from typing import Protocol

from issuesmith.github.errors import RateLimitError


@dataclass(frozen=True, kw_only=True)
class Quota:
    """The primary rate limit, from one response's headers."""

    limit: int
    remaining: int
    resets_in: float


class RateLimiter(Protocol):
    """Called before and after each request of an installation."""

    async def before_request(
        self,
        installation_id: int,
        *,
        write: bool,
        repository_id: int | None = None,
        delete: bool = False,
    ) -> None:
        """Wait until the request may be sent, or raise `RateLimitError` if the delay is long."""

    async def record_response(
        self, installation_id: int, *, quota: Quota | None, limited: RateLimitError | None
    ) -> None:
        """Record a response. `limited` is about to be raised; its `wait` may be increased."""
