"""Defers a repository's automatic pull request until its next new issue."""

from issuesmith.jobs import IssueOpened, JobResult
from issuesmith.state.base import StateStore
from issuesmith.state.keys import DAY
from issuesmith_features.context import JobContext
from issuesmith_features.templates.spec import DeferRepositories, OfferTemplates

DEFERRAL_TTL_SECONDS = 365 * DAY
_DEFERRAL_KEY = "waits-for-issue"


async def set_deferred(state: StateStore, is_deferred: bool) -> None:
    await state.put(_DEFERRAL_KEY, "yes" if is_deferred else "no", ttl_seconds=DEFERRAL_TTL_SECONDS)


async def defer_repositories(context: JobContext[DeferRepositories]) -> JobResult:
    job = context.job
    for repository_id in job.repository_ids or (0,):  # 0 is the installation's own scope.
        await set_deferred(context.state_store.get_scope(job.installation_id, repository_id), True)
    count = len(job.repository_ids) or "its"
    return JobResult.done("deferred", f"each of {count} repositories waits for its next new issue")


async def enqueue_deferred_offer(context: JobContext[IssueOpened]) -> None:
    """Queue the deferred pull request. The repository's flag overrides its installation's."""
    installation_state = context.state_store.get_scope(context.job.installation_id)
    flag = await context.get_state().get(_DEFERRAL_KEY) or await installation_state.get(
        _DEFERRAL_KEY
    )
    if flag == "yes":
        offer = OfferTemplates(**context.job.model_dump(exclude={"kind", "number"}))
        await context.queue.enqueue_job(offer)


async def acquire_pull_request(context: JobContext[OfferTemplates]) -> JobResult | None:
    """Count one automatic pull request, or defer the repository and return the skip result."""
    job, limit = context.job, context.settings.pull_requests_per_day
    if await context.state_store.get_scope(job.installation_id).acquire_rate_limit(
        "pull-requests", job.id, limit=limit, window_seconds=DAY
    ):
        await set_deferred(context.get_state(), True)
        return JobResult.skipped(
            "pull_request_limit",
            f"this installation has had {limit} automatic pull requests in a day; "
            "the repository waits for its next new issue",
        )
    return None
