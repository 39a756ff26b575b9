"""Rate limits on automatic comments, updates and reposts. A retried job counts once."""

import time
from dataclasses import dataclass
from datetime import datetime

from issuesmith.jobs import IssueJob, JobResult
from issuesmith.settings import PREFIX
from issuesmith.state.keys import DAY, HOUR
from issuesmith_features.context import JobContext

MAX_REPOSTS_PER_ISSUE = 3
REPOST_WINDOW_SECONDS = 365 * DAY
MAX_UPDATES_PER_HOUR = 10


@dataclass(frozen=True)
class HourlyLimit:
    """One job's write at `timestamp`, counted against `limit` writes in any hour."""

    context: JobContext[IssueJob]
    name: str
    timestamp: float
    limit: int
    denial: JobResult

    async def acquire(self, *, dry_run: bool = False, event_id: str = "") -> JobResult | None:
        """Count the write, or return `denial`. With `dry_run`, only test the limit."""
        is_admitted = await self.context.get_state().admit_event(
            self.name,
            event_id or self.context.job.id,
            timestamp=int(self.timestamp),
            limit=self.limit,
            window_seconds=HOUR,
            dry_run=dry_run,
        )
        return None if is_admitted else self.denial

    async def release(self) -> None:
        """Stop counting a write that did not happen."""
        await self.context.get_state().remove_event(self.name, self.context.job.id)


def get_first_comment_limit(context: JobContext[IssueJob], opened_at: datetime) -> HourlyLimit:
    """Return the repository's limit on automatic comments, for the hour around `opened_at`."""
    limit = context.settings.comments_per_hour
    denial = JobResult.skipped(
        "comment_limit",
        f"this repository has had {limit} automatic comments in an hour; "
        f"/summarize still works, and {PREFIX}COMMENTS_PER_HOUR sets the limit",
    )
    return HourlyLimit(context, "comments", opened_at.timestamp(), limit, denial)


def get_update_limit(context: JobContext[IssueJob]) -> HourlyLimit:
    """Return the issue's limit on in-place updates that edits cause."""
    name, limit = f"comment-updates-{context.job.number}", MAX_UPDATES_PER_HOUR
    message = f"edits updated our comment {limit} times in an hour; /summarize still works"
    denial = JobResult.skipped("update_limit", message)
    return HourlyLimit(context, name, time.time(), limit, denial)


async def acquire_repost(
    context: JobContext[IssueJob], deleted_comment_id: str
) -> JobResult | None:
    """Count the replacement of `deleted_comment_id` once, or return the skip result."""
    name, limit = f"comment-reposts-{context.job.number}", MAX_REPOSTS_PER_ISSUE
    if await context.get_state().acquire_rate_limit(
        name, deleted_comment_id, limit=limit, window_seconds=REPOST_WINDOW_SECONDS
    ):
        message = f"our comment was reposted {limit} times on this issue; /summarize still works"
        return JobResult.skipped("repost_limit", message)
    return None
