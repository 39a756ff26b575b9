"""The deployment's status and the health rules that `/status`, `doctor` and `jobs` share."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from redis import ResponseError

from issuesmith.github.app import AppInfo, Installation
from issuesmith.github.permissions import find_missing_permissions
from issuesmith.jobs import Queue
from issuesmith.queue.connection import Store
from issuesmith.queue.heartbeats import WorkerInfo
from issuesmith.queue.history import JobHistoryEntry, Total
from issuesmith.queue.outbox import JobRecord
from issuesmith.settings import describe_rejected_owner, is_owner_allowed
from issuesmith.state.keys import DAY, HOUR
from issuesmith.state.rate_limiter import ObservedQuota, get_quotas
from issuesmith.state.redis import find_state_values

MAX_JOB_AGE_SECONDS = 900
# This many failed attempts of one job, or failed jobs in a row, are an error.
FAILURE_THRESHOLD = 3


@dataclass(frozen=True)
class HealthProblem:
    """`message` states the cause and then the fix, with commands in backticks."""

    code: str
    severity: Literal["warning", "error"]
    component: Literal["redis", "workers", "jobs", "installs"]
    message: str


@dataclass(frozen=True)
class QueueStatus:
    name: Queue
    worker_count: int
    queued_count: int
    running_count: int
    waiting_count: int
    oldest_age_seconds: float


@dataclass(frozen=True)
class DeploymentStatus:
    write_error: str
    """Redis's reply to a rejected write, or empty."""
    workers: list[WorkerInfo]
    queues: list[QueueStatus]
    is_paused: bool
    delayed_jobs: list[JobRecord]
    """Unfinished jobs that have failed an attempt or wait for a rate limit, oldest first."""
    dead_lettered_jobs: list[JobRecord]
    """Newest first."""
    recent_jobs: list[JobHistoryEntry]
    """Newest first."""
    totals: list[Total]
    quotas: dict[int, ObservedQuota]
    config_errors: dict[tuple[int, int], str]
    """The error in each invalid `issuesmith.yml`, by installation id and repository id."""

    def count_done_jobs(self, kind: str) -> int:
        """Return the number of jobs of `kind` that have ever ended with status `done`."""
        return sum(row.count for row in self.totals if (row.kind, row.status) == (kind, "done"))


async def read_deployment_status(store: Store) -> DeploymentStatus:
    """Read the status from Redis, which may be out of memory or read-only."""
    write_error = ""
    try:
        await store.check_writable()
    except ResponseError as error:
        write_error = str(error).rstrip(".")
    workers, unfinished_jobs = (
        await store.workers.list_workers(),
        await store.outbox.list_unfinished_jobs(),
    )
    return DeploymentStatus(
        write_error=write_error,
        workers=workers,
        queues=[_build_queue_status(queue, workers, unfinished_jobs) for queue in Queue],
        is_paused=await store.outbox.is_paused(),
        delayed_jobs=sorted(filter(_is_delayed, unfinished_jobs), key=lambda job: job.accepted),
        dead_lettered_jobs=await store.outbox.list_dead_letters(),
        recent_jobs=await store.history.list_recent(),
        totals=await store.history.get_totals(),
        quotas=await get_quotas(store.redis),
        config_errors=await find_state_values(store.redis, "broken-settings"),
    )


def find_problems(status: DeploymentStatus) -> list[HealthProblem]:
    """Apply the rules for Redis, the workers and their jobs."""
    return [*_check_queues(status), *_check_jobs(status)]


def find_installation_problems(
    app: AppInfo, installations: Sequence[Installation], allowed_owners: Collection[str]
) -> Iterator[HealthProblem]:
    """Apply the rules for the `installations` that GitHub lists for `app`."""
    if not installations:
        message = f"the App is not installed; install it at {app.html_url}/installations/new"
        yield HealthProblem("not_installed", "warning", "installs", message)
    for installation in installations:
        owner = installation.account.login if installation.account else str(installation.id)
        missing_permissions = ", ".join(find_missing_permissions(installation.permissions))
        if not is_owner_allowed(owner, allowed_owners, app.owner_login):
            message = describe_rejected_owner(owner)
            yield HealthProblem("owner_not_allowed", "warning", "installs", message)
        elif installation.suspended_at:
            yield _build_suspension_problem(owner)
        elif missing_permissions:
            fix = (
                "request it under Permissions & events in the App's settings"
                if find_missing_permissions(app.permissions)
                else "its owner must accept the request in the installation's settings"
            )
            message = f"{owner} has not granted {missing_permissions}; {fix}"
            yield HealthProblem("missing_permission", "error", "installs", message)


def find_recorded_suspensions(status: DeploymentStatus) -> list[HealthProblem]:
    """Report suspended installations from the job history, for callers without the App's key."""
    latest_events = {
        job.installation_id: job
        for job in reversed(status.recent_jobs)
        if job.kind in {"suspend", "unsuspend"}
    }
    owners = [job.place for job in latest_events.values() if job.kind == "suspend"]
    return [_build_suspension_problem(owner) for owner in owners]


def describe_next_attempt(job: JobRecord) -> str:
    """Return when a delayed job runs next, such as `in 40 s`."""
    if job.next_attempt_ms is None:
        return "running now" if job.state == "running" else "queued"
    return f"in {format_duration(job.next_attempt_ms / 1000 - time.time())}"


def format_duration(seconds: float) -> str:
    """Format `seconds` in one unit, rounding down. A negative value gives `0 s`."""
    for unit, unit_seconds, min_count in (("d", DAY, 2), ("h", HOUR, 2), ("min", 60, 1)):
        if seconds >= unit_seconds * min_count:
            return f"{seconds // unit_seconds:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def format_job_count(count: int) -> str:
    """Return `1 job` or `N jobs`."""
    return "1 job" if count == 1 else f"{count:,} jobs"


def _check_queues(status: DeploymentStatus) -> Iterator[HealthProblem]:
    if status.write_error:
        message = (
            f"Redis rejects writes ({status.write_error}), so no event is accepted; "
            "check its memory, its disk and that it is not a replica"
        )
        yield HealthProblem("redis_not_writable", "error", "redis", message)
    for queue in status.queues:
        if not queue.worker_count:
            message = (
                f"no worker consumes the {queue.name} queue; start "
                f"`issuesmith worker --queues {queue.name}`, or check its log if it is starting"
            )
            yield HealthProblem("no_worker", "error", "workers", message)
        elif queue.oldest_age_seconds > MAX_JOB_AGE_SECONDS:
            message = (
                f"the oldest {queue.name} job is {format_duration(queue.oldest_age_seconds)} old; "
                "add a worker, unless the job is delayed"
            )
            yield HealthProblem("job_overdue", "warning", "jobs", message)
    if status.is_paused:
        message = "writes are paused; run `issuesmith jobs resume`"
        yield HealthProblem("paused", "warning", "jobs", message)


def _check_jobs(status: DeploymentStatus) -> Iterator[HealthProblem]:
    if jobs := status.delayed_jobs:
        is_failing = max(map(_count_failures, jobs)) >= FAILURE_THRESHOLD
        message = f"{_summarize_jobs(jobs, 'delayed')}; the workers retry automatically"
        yield HealthProblem("jobs_delayed", "error" if is_failing else "warning", "jobs", message)
    if jobs := status.dead_lettered_jobs:
        fix = "fix the cause, then run `issuesmith jobs retry --all`"
        message = f"{_summarize_jobs(jobs, 'dead-lettered')}; {fix}"
        yield HealthProblem("jobs_dead_lettered", "error", "jobs", message)
    latest_jobs = status.recent_jobs[:FAILURE_THRESHOLD]
    if sum(job.status == "stopped" for job in latest_jobs) == FAILURE_THRESHOLD:
        message = f"GitHub rejected the last {FAILURE_THRESHOLD} jobs: {latest_jobs[0].reason}"
        yield HealthProblem("consecutive_failures", "warning", "jobs", message)
    for message in status.config_errors.values():
        yield HealthProblem("invalid_config", "warning", "jobs", message)


def _summarize_jobs(jobs: Sequence[JobRecord], state: str) -> str:
    """Return the job count and the reason of the job with the most failed attempts."""
    reason = max(jobs, key=_count_failures).reason
    qualifier = "" if all(job.reason == reason for job in jobs) else ", for example"
    return f"{format_job_count(len(jobs))} {state}{qualifier} because {reason}"


def _build_suspension_problem(owner: str) -> HealthProblem:
    message = f"{owner} suspended the App; its owner can unsuspend it in the account's settings"
    return HealthProblem("suspended", "warning", "installs", message)


def _build_queue_status(
    queue: Queue, workers: Sequence[WorkerInfo], unfinished_jobs: Sequence[JobRecord]
) -> QueueStatus:
    jobs = [job for job in unfinished_jobs if job.queue == queue]
    state_counts = Counter(job.state for job in jobs)
    now = time.time()
    return QueueStatus(
        name=queue,
        worker_count=sum(queue in worker.queues for worker in workers),
        queued_count=state_counts["queued"],
        running_count=state_counts["running"],
        waiting_count=state_counts["waiting"],
        oldest_age_seconds=max([0, *(now - job.accepted / 1000 for job in jobs)]),
    )


def _count_failures(job: JobRecord) -> int:
    return job.strikes + job.outages


def _is_delayed(job: JobRecord) -> bool:
    # A job that only waits for another job's lock has no reason.
    return bool(_count_failures(job) or (job.state == "waiting" and job.reason))
