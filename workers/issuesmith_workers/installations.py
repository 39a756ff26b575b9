"""Handles an installation's suspension, new permissions and removal."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from redis.exceptions import ResponseError

from issuesmith.github.app import get_app
from issuesmith.jobs import (
    AccessChanged,
    InstallationJob,
    Job,
    JobResult,
    PurgeData,
    RepositoryJob,
    parse_base_job,
)
from issuesmith.queue.outbox import JobRecord
from issuesmith.settings import describe_rejected_owner, is_owner_allowed
from issuesmith.state.redis import delete_state
from issuesmith_workers.context import WorkerContext


async def check_owner(context: WorkerContext[Job]) -> JobResult | None:
    """Skip the job of an owner that is not served. A failed lookup raises, so the job is kept."""
    job, allowed_owners = context.job, context.settings.allowed_owners
    # Stored data is purged even if its owner is no longer served.
    if not isinstance(job, InstallationJob) or isinstance(job, PurgeData):
        return None
    app_owner = (
        "" if allowed_owners else (await get_app(context.github.create_app_client())).owner_login
    )
    if is_owner_allowed(job.owner, allowed_owners, app_owner):
        return None
    return JobResult.skipped("owner_not_allowed", describe_rejected_owner(job.owner))


async def handle_access_change(context: WorkerContext[AccessChanged]) -> JobResult:
    """Retry the installation's dead-lettered jobs when its access is restored.

    No flag is stored, because events arrive out of order. GitHub's errors dead-letter each job.
    """
    if context.job.kind == "suspend":
        message = "the installation was suspended; its jobs are dead-lettered until that ends"
        return JobResult.done("suspended", message)
    outbox = context.store.outbox
    jobs = _filter_jobs(await outbox.list_dead_letters(), context.job.installation_id)
    retried = await outbox.retry_all([record for record, _ in jobs])
    message = f"dead-lettered jobs that are queued again: {len(retried)}"
    return JobResult.done("access_restored", message)


async def purge_data(context: WorkerContext[PurgeData]) -> JobResult:
    """Delete the jobs, state and history of an installation or of its removed repositories."""
    store, installation_id = context.store, context.job.installation_id
    removed_ids = None if context.job.repository_ids is None else set(context.job.repository_ids)

    def is_obsolete(record: JobRecord, job: InstallationJob) -> bool:
        if removed_ids is None:
            return record.id != context.job.id
        # A later job belongs to a repository that was added again.
        is_earlier = record.accepted <= context.enqueued_ms
        return is_earlier and isinstance(job, RepositoryJob) and job.repository_id in removed_ids

    records = await store.outbox.list_unfinished_jobs(installation_id)
    jobs = _filter_jobs(records + await store.outbox.list_dead_letters(), installation_id)
    await store.outbox.drop_all([record for record, job in jobs if is_obsolete(record, job)])
    await delete_state(store.redis, installation_id, removed_ids)
    await store.history.delete_entries(
        lambda entry: (
            entry.installation_id == installation_id
            and (removed_ids is None or entry.repository_id in removed_ids)
        )
    )
    context.github.forget(installation_id)
    if context.settings.redis_url is None:
        # The private Redis keeps deleted values in its append-only file until it rewrites it.
        with suppress(ResponseError):  # A rewrite is already running.
            await store.redis.bgrewriteaof()
    target = "an installation" if removed_ids is None else f"{len(removed_ids)} repositories"
    return JobResult.done("purged", f"deleted the data of {target}")


def _filter_jobs(
    records: Iterable[JobRecord], installation_id: int
) -> Iterator[tuple[JobRecord, InstallationJob]]:
    for record in records:
        job = parse_base_job(record.message)
        if isinstance(job, InstallationJob) and job.installation_id == installation_id:
            yield record, job
