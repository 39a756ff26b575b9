"""The retry policy for a job that raised an exception."""

from dataclasses import dataclass

from issuesmith.errors import IssuesmithError
from issuesmith.github import errors
from issuesmith.jobs import JobResult, Queue
from issuesmith.queue.outbox import JobRecord
from issuesmith_features.context import ModelRequiredError

MAX_CRASH_COUNT = 4
MAX_BACKOFF_SECONDS = 900
MAX_TRANSIENT_ERRORS = 300  # About three days, at the longest backoff.

# The job's target is gone or read-only. Every other refusal is dead-lettered, for a manual retry.
_OBSOLETE_JOB_ERRORS = (
    errors.Archived,
    errors.Deleted,
    errors.EmptyRepository,
    errors.IssuesDisabled,
    errors.Locked,
    errors.Moved,
    errors.NotInstalled,
)


@dataclass(frozen=True)
class RetryDecision:
    entry: JobRecord
    delay: float = 0
    keep_lock: bool = False
    """A write may still be in flight, so no job with the same lock key may start yet."""


def get_retry_decision(
    entry: JobRecord, error: Exception, *, lease_seconds: float
) -> RetryDecision | JobResult:
    def update_record(reason: str, **changes: object) -> JobRecord:
        return entry.model_copy(update={"reason": reason, **changes})

    # By default ten seconds, which is as long as GitHub works on a request.
    base_delay = lease_seconds / 3
    match error:
        case ModelRequiredError():
            return RetryDecision(update_record("it needs the model", queue=Queue.MODEL))
        case errors.RateLimitError():
            return RetryDecision(update_record(str(error)), delay=max(error.wait, base_delay / 10))
        case errors.TransientError() if entry.outages < MAX_TRANSIENT_ERRORS:
            delay = min(base_delay * 2**entry.outages, MAX_BACKOFF_SECONDS)
            return RetryDecision(
                update_record(str(error), outages=entry.outages + 1), delay, keep_lock=True
            )
        case errors.PermanentError() if isinstance(error, _OBSOLETE_JOB_ERRORS):
            return JobResult.from_error("stopped", error)
        case IssuesmithError():
            return JobResult.from_error("set_aside", error)
    reason = f"it failed with {type(error).__name__}; the worker's log shows where"
    return RetryDecision(
        update_record(reason, strikes=entry.strikes + 1), base_delay, keep_lock=True
    )
