"""GitHub exceptions, and the mapping from error responses to them."""

import json
import re
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from issuesmith.errors import IssuesmithError
from issuesmith.settings import PREFIX

DEFAULT_WAIT_SECONDS = 60.0
MAX_WAIT_SECONDS = 86_400.0


class GitHubError(IssuesmithError):
    """A failed request. `reason` is a stable code; the message contains no token or issue text."""

    reason = "github_error"


class RateLimitError(GitHubError):
    """The request was not applied, and can be retried after `wait` seconds.

    `stated` is false if the response specified no delay; the caller should then back off.
    """

    reason = "rate_limited"

    def __init__(
        self, message: str, *, wait: float = DEFAULT_WAIT_SECONDS, stated: bool = True
    ) -> None:
        super().__init__(message)
        self.wait = wait
        self.stated = stated


class TransientError(GitHubError):
    """A retry may succeed. A write may have been applied, so check before repeating it."""

    reason = "github_unavailable"


class PermanentError(GitHubError):
    """GitHub rejected the request, and a retry fails until the cause is fixed."""

    reason = "refused"


class BadCredentials(PermanentError):
    reason = "bad_credentials"


class Suspended(PermanentError):
    reason = "installation_suspended"


class NotInstalled(PermanentError):
    reason = "not_installed"


class Forbidden(PermanentError):
    reason = "forbidden"


class MissingPermission(Forbidden):
    reason = "missing_permission"


class NotFound(PermanentError):
    reason = "not_found"


class Deleted(PermanentError):
    reason = "issue_deleted"


class Moved(PermanentError):
    """A redirect to another repository: for an issue, a transfer."""

    reason = "transferred"


class UntrustedUrlError(PermanentError):
    reason = "foreign_address"


class IssuesDisabled(PermanentError):
    reason = "issues_disabled"


class Locked(PermanentError):
    reason = "issue_locked"


class Archived(PermanentError):
    reason = "repository_archived"


class EmptyRepository(PermanentError):
    reason = "repository_empty"


class BranchExists(PermanentError):
    reason = "branch_exists"


class NotFastForward(PermanentError):
    reason = "branch_moved"


class BranchBlocked(PermanentError):
    reason = "branch_blocked"


class PullRequestExists(PermanentError):
    reason = "pull_request_exists"


# GitHub's wording is not a contract, so these match loosely. The first match applies.
_ERROR_PATTERNS: tuple[tuple[set[int], str, type[GitHubError], str], ...] = (
    (
        {403},
        "installation.*suspended",
        Suspended,
        "the App's installation is suspended; an owner can unsuspend it in the account's settings",
    ),
    (
        {403},
        "archived",
        Archived,
        "the repository is archived and read-only; unarchive it first",
    ),
    (
        {403},
        "ip allow ?list",
        TransientError,
        "the owner's IP allow list blocks this machine; add its IP address to the list",
    ),
    (
        {403},
        "actions is not permitted to create",
        Forbidden,
        "workflows may not open pull requests here; turn on 'Allow GitHub Actions to create and "
        "approve pull requests' under Settings, Actions, General (first in the organization, if "
        "there is one), then try again",
    ),
    ({403}, "is locked", Locked, "the issue is locked; unlock it first"),
    (
        {410},
        "issues.*disabled",
        IssuesDisabled,
        "issues are turned off in this repository; turn them on in its settings",
    ),
    ({410}, "deleted", Deleted, "the issue was deleted"),
    (
        {409},
        "empty",
        EmptyRepository,
        "the repository is empty; push a first commit",
    ),
    ({422}, "reference already exists", BranchExists, "the branch already exists"),
    (
        {422},
        "not a fast.forward|reference does not exist",
        NotFastForward,
        "the branch was updated or deleted concurrently; try again",
    ),
    (
        {409, 422},
        "rule violation|reference update failed|protected branch",
        BranchBlocked,
        "a ruleset, or a branch whose name clashes, blocks the App's branch; "
        "let the App bypass the ruleset, or rename that branch",
    ),
    (
        {422},
        "pull request already exists",
        PullRequestExists,
        "a pull request for this branch is already open",
    ),
    (
        {422},
        "not accessible to the parent installation",
        NotInstalled,
        "the App has no access to this repository; add it to the App's installation",
    ),
    (
        {401},
        "'(iat|exp)'",
        BadCredentials,
        "GitHub rejected the timestamps of the App's JWT; set this machine's clock",
    ),
    (
        {401},
        "",
        BadCredentials,
        "GitHub refused the credentials; check the token, or the App's ID and private key",
    ),
    (
        {404},
        "",
        NotFound,
        "not found on GitHub; check the name, and that the App or token has access",
    ),
)


def create_error(
    endpoint: str, status: int, headers: Mapping[str, str], body: bytes, *, now: float
) -> GitHubError:
    """Map a response with `status` >= 400 to an exception. `endpoint` is its method and path."""
    if status >= 500 or status == 408:
        return TransientError(f"GitHub answered {status}; try again later ({endpoint})")
    data = _parse_json_object(body)
    message = _extract_message(data)
    if _is_rate_limit(status, message, headers):
        return _create_rate_limit_error(headers, now)
    if not _is_from_github(status, data, headers):
        return create_unexpected_response_error(status)
    if status == 403 and "not accessible by" in message.lower():
        permission = headers.get("x-accepted-github-permissions") or "that this request needs"
        return MissingPermission(
            f"the permission {permission} is missing; grant it in the App's or the token's "
            f"settings, and have the installation's owner accept it ({endpoint})"
        )
    for statuses, pattern, error_type, description in _ERROR_PATTERNS:
        if status in statuses and re.search(pattern, message, re.IGNORECASE):
            return error_type(f"{description} ({endpoint})")
    error_type = Forbidden if status == 403 else PermanentError
    return error_type(f"GitHub refused with {status}: {message or 'no reason given'} ({endpoint})")


def create_unexpected_response_error(status: int) -> TransientError:
    """Create the error for a response that GitHub's API did not send, such as a proxy's page."""
    return TransientError(
        f"the response (HTTP {status}) is not from GitHub's API; "
        f"check any proxy, and {PREFIX}GITHUB_API_URL"
    )


def get_server_time(headers: Mapping[str, str], default: float) -> float:
    """Return the `Date` header as a timestamp. Reset and expiry times are relative to it."""
    try:
        return parsedate_to_datetime(headers.get("date", "")).timestamp()
    except ValueError:
        return default


def _parse_json_object(body: bytes) -> dict[str, Any]:
    try:
        data = json.loads(body)
    except ValueError:
        return {}
    return data if isinstance(data, dict) else {}


def _extract_message(data: Mapping[str, Any]) -> str:
    """Join `message` and the messages in `errors` into one line of at most 300 characters."""
    details = data.get("errors")
    items = [data, *(details if isinstance(details, list) else [details])]
    texts = [item.get("message") if isinstance(item, dict) else item for item in items]
    return " ".join("; ".join(text for text in texts if isinstance(text, str)).split())[:300]


def _is_from_github(status: int, data: Mapping[str, Any], headers: Mapping[str, str]) -> bool:
    """A 404 needs more evidence, because callers act on it and gateways also send it as JSON."""
    if status == 407 or not isinstance(data.get("message"), str):
        return False
    has_github_header = "x-github-request-id" in headers or "x-ratelimit-resource" in headers
    return status != 404 or "documentation_url" in data or has_github_header


def _is_rate_limit(status: int, message: str, headers: Mapping[str, str]) -> bool:
    if status == 422:
        return "submitted too quickly" in message.lower()
    if status == 403:
        return (
            "retry-after" in headers
            or headers.get("x-ratelimit-remaining") == "0"
            or re.search("rate limit|abuse detection", message, re.IGNORECASE) is not None
        )
    return status == 429


def _create_rate_limit_error(headers: Mapping[str, str], now: float) -> RateLimitError:
    delay = _parse_retry_delay(headers, now)
    wait = DEFAULT_WAIT_SECONDS if delay is None else min(max(delay, 1.0), MAX_WAIT_SECONDS)
    return RateLimitError(
        f"GitHub's rate limit is reached; try again in {wait:.0f} seconds",
        wait=wait,
        stated=delay is not None,
    )


def _parse_retry_delay(headers: Mapping[str, str], now: float) -> float | None:
    if (retry_after := headers.get("retry-after", "")).isdecimal():
        return float(retry_after)
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return float(reset) - get_server_time(headers, now) + 1
    return None
