"""What `issuesmith jobs` does and prints."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime

from issuesmith.errors import IssuesmithError
from issuesmith.queue import health
from issuesmith.queue.connection import Store
from issuesmith.queue.outbox import JobRecord
from issuesmith_cli.output import replace_control_characters

MAX_LISTED_DELAYED_JOBS = 20


async def format_report(store: Store) -> list[str]:
    """Return the job counts, the health problems, and the delayed and dead-lettered jobs."""
    status = await health.read_deployment_status(store)
    lines = [
        f"{sum(queue.queued_count for queue in status.queues)} queued, "
        f"{sum(queue.running_count for queue in status.queues)} running, "
        f"{sum(queue.waiting_count for queue in status.queues)} waiting."
    ]
    problems = health.find_problems(status) + health.find_recorded_suspensions(status)
    lines += [
        f"{problem.severity}: {replace_control_characters(problem.message)}" for problem in problems
    ]
    if status.delayed_jobs:
        lines += ["", "Delayed:"]
    for record in status.delayed_jobs[:MAX_LISTED_DELAYED_JOBS]:
        lines += [*_format_job(record), f"    next attempt: {health.describe_next_attempt(record)}"]
    if (omitted_count := len(status.delayed_jobs) - MAX_LISTED_DELAYED_JOBS) > 0:
        lines.append(f"... and {omitted_count:,} more")
    if not status.dead_lettered_jobs:
        return [*lines, "No job is dead-lettered."]
    lines += ["", "Dead-lettered:"]
    for record in status.dead_lettered_jobs:
        lines += _format_job(record)
    return [*lines, "", "Once the cause is fixed: issuesmith jobs retry ID (or --all)"]


def _format_job(record: JobRecord) -> list[str]:
    accepted = _get_accepted_time(record).astimezone()
    return [
        f"{record.id}  {accepted:%Y-%m-%d %H:%M}  {record.title}",
        f"    {replace_control_characters(record.reason)}",
    ]


async def format_json(store: Store) -> list[str]:
    return [
        json.dumps(
            {
                "id": record.id,
                "accepted": _get_accepted_time(record).isoformat(timespec="seconds"),
                "reason": record.reason,
                "job": json.loads(record.message),
            }
        )
        for record in await store.outbox.list_dead_letters()
    ]


async def retry_jobs(store: Store, ids: Sequence[str] | None) -> list[str]:
    records = await _select_jobs(store, ids)
    lines = [f"Queued {record.title}" for record in await store.outbox.retry_all(records)]
    return lines or ["No job is dead-lettered."]


async def drop_jobs(store: Store, ids: Sequence[str] | None) -> list[str]:
    records = await _select_jobs(store, ids)
    lines = [f"Dropped {record.title}" for record in await store.outbox.drop_all(records)]
    return lines or ["No job is dead-lettered."]


async def _select_jobs(store: Store, ids: Sequence[str] | None) -> list[JobRecord]:
    """Select by id prefix, or else every dead letter, oldest first."""
    records = await store.outbox.list_dead_letters()
    if not ids:
        return records[::-1]
    records += [
        record for record in await store.outbox.list_unfinished_jobs() if record.state == "waiting"
    ]
    selected = []
    for prefix in ids:
        matches = [record for record in records if prefix and record.id.startswith(prefix.lower())]
        if len(matches) != 1:
            problem = (
                "several dead-lettered or waiting jobs match"
                if matches
                else "no dead-lettered or waiting job matches"
            )
            raise IssuesmithError(f"{problem} {prefix[:40]!r}; `issuesmith jobs` lists their ids")
        selected += matches
    return selected


def _get_accepted_time(record: JobRecord) -> datetime:
    return datetime.fromtimestamp(record.accepted / 1000, UTC)
