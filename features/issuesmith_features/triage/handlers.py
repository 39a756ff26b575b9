"""The triage jobs, and the comment's sections for possible duplicates and suggested labels."""

import hashlib
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from issuesmith.errors import IssuesmithError
from issuesmith.github import issues
from issuesmith.github.errors import Deleted, GitHubError, Moved, NotFound, RateLimitError
from issuesmith.github.repositories import Repo
from issuesmith.jobs import CommandJob, IssueOpened, JobResult, RepositoryJob
from issuesmith.repository.config import Config, InvalidConfigError, Mode
from issuesmith.state.keys import HOUR
from issuesmith_features.commands import CommandResult, is_writer, run_slash_command
from issuesmith_features.context import JobContext
from issuesmith_features.dispatch import Handlers, get_comment_policy
from issuesmith_features.loading import RepositorySetup, read_issue
from issuesmith_features.sections import CommentSection, SectionRequest
from issuesmith_features.triage import queries, render
from issuesmith_features.triage.indexer import Indexer
from issuesmith_features.triage.record import IndexRecord
from issuesmith_features.triage.spec import (
    DuplicateOptions,
    DuplicatesCommand,
    IndexRepository,
    LabelIssue,
    LabelOptions,
    TriageModes,
    UpdateIndex,
)
from issuesmith_features.triage.storage import IndexStore, SyncProgress

log = logging.getLogger(__name__)

# For each installation, whose smallest rate limit is 5,000 requests an hour.
MAX_PAGES_PER_HOUR = 500
MAX_EVENTS_PER_HOUR = 500
# Where the state is not durable, a query builds the index itself, up to this many pages.
MAX_INLINE_PAGE_COUNT = 20


async def index_repository(context: JobContext[IndexRepository]) -> None:
    """Index one page. Each page is a job, so that other jobs run between two of them."""
    if delay_seconds := await _acquire_request(context, "index-pages", MAX_PAGES_PER_HOUR):
        message = f"this installation has indexed {MAX_PAGES_PER_HOUR} pages in an hour"
        raise RateLimitError(message, wait=delay_seconds)
    repo = await context.open_repository()
    if setup := await _read_enabled_setup(context, repo):
        indexer = await _open_indexer(context, repo, setup)
        progress = await indexer.index_next_page()
        if not progress.next_cursor:
            await indexer.calibrate_threshold()
            log.info("the index of %s is complete", context.job.repository)
        await _enqueue_next_page(context, progress)


async def update_index(context: JobContext[UpdateIndex]) -> None:
    store, number = _get_store(context), context.job.number
    if context.job.kind == "remove_from_index":
        await store.remove_issues([number])
        return
    # The next query indexes an update that the limit drops, as after a bulk edit.
    if not await store.get_progress() or await _acquire_request(
        context, "index-events", MAX_EVENTS_PER_HOUR
    ):
        return
    repo = await context.open_repository()
    if setup := await _read_enabled_setup(context, repo):
        indexer = await _open_indexer(context, repo, setup)
        try:
            await indexer.index_issue(await issues.get_issue(repo, number))
        except Deleted, Moved, NotFound:
            await store.remove_issues([number])


async def triage_new_issue(context: JobContext[IssueOpened]) -> None:
    """Index a new issue even if it gets no comment, and enqueue its labelling."""
    repo = await context.open_repository()
    if not (setup := await _read_enabled_setup(context, repo)):
        return
    if _get_modes(context, setup.config).labels == "apply":
        await context.queue.enqueue_job(LabelIssue(**context.job.model_dump(exclude={"kind"})))
    if context.state_store.is_durable:
        request = SectionRequest(context, repo, await read_issue(repo, context.job.number), setup)
        await _ignore_model_error(_prepare_query)(request)


async def label_issue(context: JobContext[LabelIssue]) -> JobResult | None:
    """Add the suggested labels, except those that a user has removed from the issue."""
    repo, number = await context.open_repository(), context.job.number
    setup = await _read_enabled_setup(context, repo)
    if not setup or _get_modes(context, setup.config).labels != "apply":
        return None
    request = SectionRequest(context, repo, await read_issue(repo, number), setup)
    if denial := await get_comment_policy(context.registry).check_skip_rules(request):
        return denial
    labels = await _suggest_labels(request)
    # Read last, so that a removal while the model ran is seen.
    events = await issues.list_issue_events(repo, number) if labels else []
    removed = {event.label.name for event in events if event.event == "unlabeled" and event.label}
    if not (labels := [label for label in labels if label not in removed]):
        return JobResult.skipped("no_labels", "no new label is predicted precisely enough")
    # Recorded first, so that no job can take these labels for a user's.
    await _get_store(context).add_own_labels({number: labels})
    await issues.add_labels(repo, number, labels)
    return JobResult.done("labelled", f"labels added: {len(labels)}")


async def handle_duplicates_command(context: JobContext[DuplicatesCommand]) -> JobResult:
    return await run_slash_command(context, is_allowed=_may_search, execute=_run_search)


async def _may_search(context: JobContext[DuplicatesCommand], repo: Repo) -> bool:
    """Allow writers, and the issue's author unless duplicates are off."""
    if await is_writer(context, repo):
        return True
    if context.job.user != (await read_issue(repo, context.job.number)).author.login:
        return False
    with suppress(InvalidConfigError):
        return _get_modes(context, (await context.read_setup(repo)).config).duplicates != "off"
    return True


async def _run_search(context: JobContext[DuplicatesCommand], repo: Repo) -> CommandResult:
    def skip_search(code: str, cause: str) -> CommandResult:
        return CommandResult(JobResult.skipped(code, cause), f"No search was made: {cause}.")

    setup = await context.read_setup(repo)
    if _get_modes(context, setup.config).duplicates == "off":
        return skip_search("off", "duplicates are off in this repository")
    if context.job.on_pull_request:
        return skip_search("pull_request", "it is a pull request")
    request = SectionRequest(context, repo, await read_issue(repo, context.job.number), setup)
    if text := await _render_duplicates(request):
        result = JobResult.done("duplicates_found", "replied with possible duplicates")
        reply = f"**{render.DUPLICATES}:**\n{text}"
    else:
        result = JobResult.done("no_duplicates", "found no possible duplicate")
        reply = "No earlier issue is a close match, apart from any that this one cites."
    progress = await _get_store(context).get_progress()
    if progress and progress.next_cursor:
        reply += "\n\nSome issues are not indexed yet, and were not searched."
    return CommandResult(result, reply)


async def _render_duplicates(request: SectionRequest) -> str | None:
    indexer, record = await _prepare_query(request)
    return render.render_duplicates(await queries.find_duplicates(indexer, request.issue, record))


async def _render_labels(request: SectionRequest) -> str | None:
    return render.render_labels(await _suggest_labels(request))


async def _suggest_labels(request: SectionRequest) -> list[str]:
    options = request.setup.config.get_section(LabelOptions)
    if not (allowed_labels := await queries.list_allowed_labels(request.repo, options)):
        return []
    indexer, record = await _prepare_query(request)
    return await queries.suggest_labels(indexer, request.issue, record, allowed_labels)


async def _prepare_query(request: SectionRequest) -> tuple[Indexer, IndexRecord]:
    """Index the request's issue, and the latest changes, whose own jobs may still be queued.

    Except for a command, nothing is fetched if a sync has already covered the issue's text.
    """
    context, is_durable = request.context, request.context.state_store.is_durable
    indexer = await _open_indexer(context, request.repo, request.setup)
    # In a burst of new issues, one job embeds them all while the others wait.
    async with indexer.store.get_sync_lock():
        record = await indexer.get_synced_record(context.job.number, request.issue)
        if record is None or isinstance(context.job, CommandJob):
            await indexer.index_pages(1 if is_durable else MAX_INLINE_PAGE_COUNT)
            record = None
    record = record or await indexer.index_issue(
        await issues.get_issue(request.repo, context.job.number)
    )
    if is_durable:
        await _enqueue_next_page(context, await indexer.store.get_progress())
    return indexer, record


async def _read_enabled_setup(
    context: JobContext[RepositoryJob], repo: Repo
) -> RepositorySetup | None:
    """Return None if the repository is not to be indexed. Turning triage off deletes its index."""
    if repo.info.archived or not repo.info.has_issues:
        return None
    try:
        setup = await context.read_setup(repo)
    except InvalidConfigError:
        return None
    if _get_modes(context, setup.config).needs_index:
        return setup
    await _get_store(context).delete()
    return None


async def _open_indexer(
    context: JobContext[RepositoryJob], repo: Repo, setup: RepositorySetup
) -> Indexer:
    indexer = Indexer(
        repo=repo,
        store=_get_store(context),
        templates=setup.templates,
        get_models=context.get_models,
    )
    has_label_record = context.state_store.is_durable and await indexer.store.get_progress()
    if not has_label_record and _get_modes(context, setup.config).labels == "apply":
        await indexer.recover_own_labels(await context.github.get_bot_login())
    return indexer


async def _enqueue_next_page(
    context: JobContext[RepositoryJob], progress: SyncProgress | None
) -> None:
    """The job's id depends only on the page, so concurrent callers enqueue one job."""
    if progress is None or progress.next_cursor:
        page_id = hashlib.sha256(repr(progress).encode()).hexdigest()[:12]
        ids = context.job.model_dump(include=set(RepositoryJob.model_fields) - {"kind", "delivery"})
        await context.queue.enqueue_job(IndexRepository(delivery=f"index-{page_id}", **ids))


async def _acquire_request(context: JobContext[RepositoryJob], name: str, limit: int) -> int:
    state = context.state_store.get_scope(context.job.installation_id)
    return await state.acquire_rate_limit(name, context.job.id, limit=limit, window_seconds=HOUR)


def _get_store(context: JobContext[RepositoryJob]) -> IndexStore:
    return IndexStore(context.get_state(), context.job.repository_id)


def _get_modes(context: JobContext[RepositoryJob], config: Config) -> TriageModes:
    return TriageModes.from_config(config, get_comment_policy(context.registry).get_mode(config))


def _get_label_section_mode(config: Config) -> Mode | None:
    modes: dict[str | None, Mode | None] = {None: None, "suggest": "auto"}
    return modes.get(config.get_section(LabelOptions).mode, "off")


def _ignore_model_error[T](
    run_step: Callable[[SectionRequest], Awaitable[T]],
) -> Callable[[SectionRequest], Awaitable[T | None]]:
    """An encoder that cannot be loaded must not block summaries. An index job reports it."""

    async def run_or_skip(request: SectionRequest) -> T | None:
        try:
            return await run_step(request)
        except GitHubError:
            raise
        except IssuesmithError as error:
            log.warning("%s is not triaged: %s", request.context.job.display_target, error)
            await _enqueue_next_page(request.context, None)
            return None

    return run_or_skip


DUPLICATES_SECTION = CommentSection(
    label=render.DUPLICATES,
    render=_ignore_model_error(_render_duplicates),
    quotes_issue=False,
    is_standalone=True,
    get_mode=lambda config: config.get_section(DuplicateOptions).mode,
)
LABELS_SECTION = CommentSection(
    label=render.LABELS,
    render=_ignore_model_error(_render_labels),
    quotes_issue=False,
    is_standalone=False,
    get_mode=_get_label_section_mode,
)
HANDLERS = Handlers(
    jobs={
        IndexRepository: index_repository,
        UpdateIndex: update_index,
        LabelIssue: label_issue,
        DuplicatesCommand: handle_duplicates_command,
    },
    hooks={IssueOpened: triage_new_issue},
    sections=(DUPLICATES_SECTION, LABELS_SECTION),
)
