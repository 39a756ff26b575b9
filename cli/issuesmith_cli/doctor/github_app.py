"""Checks against GitHub: clock skew, the App's permissions, and webhook delivery."""

import time
from collections.abc import AsyncIterator

from issuesmith.errors import IssuesmithError
from issuesmith.github import app as api
from issuesmith.github.client import Transport
from issuesmith.github.connection import GitHub
from issuesmith.github.credentials import AppCredentials
from issuesmith.github.errors import get_server_time
from issuesmith.github.permissions import (
    REQUIRED_EVENTS,
    REQUIRED_PERMISSIONS,
    find_missing_permissions,
)
from issuesmith.queue.health import find_installation_problems
from issuesmith.settings import Settings
from issuesmith_cli.doctor.result import CheckResult, Level, convert_problems, default_to_ok
from issuesmith_cli.doctor.webhook import TIMEOUT_SECONDS, check_deliveries, check_webhook

# GitHub rejects the App's JWT if the local clock is a minute ahead.
MAX_CLOCK_SKEW_SECONDS = 30
RECENT_DELIVERY_COUNT = 100

_SETTINGS_LOCATION = "under Permissions & events in the App's settings"


async def check_github(
    settings: Settings, credentials: AppCredentials
) -> AsyncIterator[CheckResult]:
    """Check the clock, the App, its installations, its webhook URL and its recent deliveries."""
    try:
        yield check_clock(await _measure_clock_skew(settings.github_api_url))
        async with GitHub(settings.github_api_url, credentials=credentials) as github:
            client = github.create_app_client()
            app, installations = await api.get_app(client), await api.list_installations(client)
            problems = find_installation_problems(app, installations, settings.allowed_owners)
            summary = f"{len(installations)}, with all permissions accepted"
            for result in [
                *_check_app(app),
                *default_to_ok(convert_problems(problems, "installs"), "installs", summary),
            ]:
                yield result
            yield await check_webhook((await api.get_hook_config(client)).url, settings)
            deliveries = api.iter_deliveries(client, limit=RECENT_DELIVERY_COUNT)
            yield check_deliveries([delivery async for delivery in deliveries])
    except IssuesmithError as error:
        yield CheckResult(Level.FAIL, "github", str(error))


def check_clock(skew_seconds: float | None) -> CheckResult:
    """Check `skew_seconds`, the local time minus GitHub's, against the limit."""
    if skew_seconds is None:
        return CheckResult(Level.SKIP, "clock", "GitHub's response has no Date header")
    if abs(skew_seconds) <= MAX_CLOCK_SKEW_SECONDS:
        return CheckResult(Level.OK, "clock", f"within {MAX_CLOCK_SKEW_SECONDS} s of GitHub's")
    skew = f"{abs(skew_seconds):.0f} s {'ahead of' if skew_seconds > 0 else 'behind'} GitHub's"
    return CheckResult(
        Level.FAIL, "clock", f"{skew}; turn on time sync (`timedatectl set-ntp true`)"
    )


async def _measure_clock_skew(api_url: str) -> float | None:
    """Use an unauthenticated request, which works even if the skew invalidates the JWT."""
    transport = Transport(api_url, timeout=TIMEOUT_SECONDS)
    try:
        response = await transport.send("GET", transport.base / "app", {}, b"")
    finally:
        await transport.close()
    github_time = get_server_time(response.headers, 0)
    return time.time() - github_time if github_time else None


def _check_app(app: api.AppInfo) -> list[CheckResult]:
    problems = []
    if missing_permissions := ", ".join(find_missing_permissions(app.permissions)):
        problems.append((Level.FAIL, f"it lacks the permission {missing_permissions}; grant it"))
    if missing_events := ", ".join(event for event in REQUIRED_EVENTS if event not in app.events):
        problems.append((Level.FAIL, f"it is not sent the event {missing_events}; subscribe"))
    if unused_permissions := ", ".join(sorted(set(app.permissions) - set(REQUIRED_PERMISSIONS))):
        problems.append(
            (Level.WARN, f"it never uses the permission {unused_permissions}; remove it")
        )
    results = [
        CheckResult(level, "app", f"{text} {_SETTINGS_LOCATION}") for level, text in problems
    ]
    return default_to_ok(results, "app", f"{app.name} has the required permissions and events")
