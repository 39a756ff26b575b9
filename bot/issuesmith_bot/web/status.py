"""`/status`: health problems, queues, jobs, workers and installations."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import get_args

from aiohttp import web
from yarl import URL

from issuesmith.github.urls import get_web_url
from issuesmith.jobs import JobStatus
from issuesmith.queue import health
from issuesmith.queue.health import DeploymentStatus, HealthProblem
from issuesmith.settings import Settings
from issuesmith.state.backoff import BACKOFF_KEY, Backoff, clear_backoff
from issuesmith.state.rate_limiter import ObservedQuota
from issuesmith.state.redis import find_state_values
from issuesmith_bot.state import STATE
from issuesmith_bot.web.auth import TokenPurpose, get_secret, read_form
from issuesmith_bot.web.rendering import redirect, render
from issuesmith_bot.web.setup import AppStatus, fetch_app_status, is_set_up

DEFAULT_ROW_LIMIT = 20

_JOB_TARGET = re.compile(r"(?P<repository>[\w.-]+/[\w.-]+)(?:#(?P<number>\d+))?", re.ASCII)


@dataclass
class InstallationView:
    name: str
    is_suspended: bool = False
    quota: ObservedQuota | None = None
    config_errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class BarSegment:
    """The jobs with one status in one hour. `top` and `height` are percentages of the chart."""

    column: int
    hour: int
    status: str
    count: int
    top: float
    height: float


async def show_status(request: web.Request) -> web.Response:
    """Render the status page. The query parameter `all` removes the row limit."""
    settings, store = request.app[STATE].settings, request.app[STATE].store
    status, app_status = (
        await health.read_deployment_status(store),
        await fetch_app_status(settings),
    )
    hourly_counts = await store.history.get_hourly_counts()
    backoffs = await find_state_values(store.redis, BACKOFF_KEY)
    flash_token = request.query.get("message", "")
    context = {
        "status": status,
        "flash_message": TokenPurpose.FLASH_MESSAGE.verify_token(get_secret(request), flash_token),
        "is_set_up": is_set_up(settings),
        "app_status": app_status,
        "problems": _collect_problems(status, app_status, settings),
        "backoffs": {ids: Backoff.model_validate_json(value) for ids, value in backoffs.items()},
        "installations": _build_installation_views(status, app_status),
        "row_limit": None if "all" in request.query else DEFAULT_ROW_LIMIT,
        "build_target_url": partial(_build_target_url, get_web_url(settings.github_api_url)),
        "bar_segments": build_bar_segments(hourly_counts),
        "max_hourly_count": max(sum(counts.values()) for counts in hourly_counts.values()),
        "daily_counts": {
            job_status: sum(counts.get(job_status, 0) for counts in hourly_counts.values())
            for job_status in get_args(JobStatus)
        },
    }
    return render(request, "status", context)


async def retry_jobs(request: web.Request) -> web.Response:
    """Retry the job whose id is the form's `job`, or every dead-lettered job if that is `all`."""
    outbox, job_id = request.app[STATE].store.outbox, (await read_form(request)).get("job", "")
    if job_id == "all":
        retried_jobs = await outbox.retry_all((await outbox.list_dead_letters())[::-1])
        message = f"Queued {health.format_job_count(len(retried_jobs))} for another attempt."
    elif (job := await outbox.find_job(job_id)) and await outbox.retry_job(job_id):
        message = f"Queued {job.title} for another attempt."
    else:
        message = "That job needs no retry: it is already queued, running or finished."
    return _redirect_with_message(request, message)


async def resume_comments(request: web.Request) -> web.Response:
    """End the back-off of the repository whose ids are in the path."""
    ids = (int(request.match_info[name]) for name in ("installation_id", "repository_id"))
    await clear_backoff(request.app[STATE].store.state.get_scope(*ids))
    return _redirect_with_message(request, "New issues get automatic comments again.")


def _redirect_with_message(request: web.Request, message: str) -> web.Response:
    token = TokenPurpose.FLASH_MESSAGE.create_token(get_secret(request), message)
    return redirect(URL("/status").with_query(message=token))


def build_bar_segments(hourly_counts: Mapping[int, Mapping[str, int]]) -> list[BarSegment]:
    """Stack each hour's counts, scaled so that the highest total fills the chart."""
    max_count = max(sum(counts.values()) for counts in hourly_counts.values())
    segments = []
    for column, (hour, counts) in enumerate(hourly_counts.items()):
        top = 100.0
        for status in get_args(JobStatus):
            if count := counts.get(status):
                height = 100 * count / max_count
                top -= height
                segments.append(
                    BarSegment(column, hour, status, count, round(top, 2), round(height, 2))
                )
    return segments


def _collect_problems(
    status: DeploymentStatus, app_status: AppStatus, settings: Settings
) -> list[HealthProblem]:
    problems = health.find_problems(status)
    if app_status.app:
        problems += health.find_installation_problems(
            app_status.app, app_status.installations, settings.allowed_owners
        )
    else:
        problems += health.find_recorded_suspensions(status)
    return sorted(problems, key=lambda problem: problem.severity != "error")


def _build_target_url(github_url: URL, target: str) -> URL | None:
    """Return the URL of `owner/name` or `owner/name#number`, or None for any other target."""
    if not (match := _JOB_TARGET.fullmatch(target)):
        return None
    repository_url = github_url / match["repository"]
    return repository_url / "issues" / match["number"] if match["number"] else repository_url


def _build_installation_views(
    status: DeploymentStatus, app_status: AppStatus
) -> list[InstallationView]:
    """Use GitHub's installation list, or the installations of recent jobs if it is unavailable."""
    installations = {installation.id: installation for installation in app_status.installations}
    names = {job.installation_id: job.place.partition("/")[0] for job in status.recent_jobs[::-1]}
    names |= {id_: item.account.login for id_, item in installations.items() if item.account}
    recent_ids = {*names, *status.quotas, *(ids[0] for ids in status.config_errors)} - {0}
    views = {
        id_: InstallationView(
            name=names.get(id_) or f"installation {id_}",
            is_suspended=id_ in installations and bool(installations[id_].suspended_at),
            quota=status.quotas.get(id_),
        )
        for id_ in (set(installations) if app_status.app else recent_ids)
    }
    for (installation_id, _), message in status.config_errors.items():
        if view := views.get(installation_id):
            view.config_errors.append(message)
    return sorted(views.values(), key=lambda view: (not view.config_errors, view.name.lower()))
