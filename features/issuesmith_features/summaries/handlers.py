"""The summary jobs: a new issue, an edited issue or reply, a deleted comment, and the commands."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from issuesmith.github.issues import get_issue, update_title
from issuesmith.github.repositories import Repo
from issuesmith.issues.schema import Issue, IssueComment, ParsedIssue
from issuesmith.jobs import CommandJob, IssueJob, IssueOpened, JobResult
from issuesmith.repository.config import Config, InvalidConfigError
from issuesmith.repository.tree import read_repository_tree
from issuesmith.state.backoff import record_deletion
from issuesmith.state.keys import DAY
from issuesmith_features.commands import CommandResult, is_writer, run_slash_command
from issuesmith_features.context import JobContext, StaleStateError
from issuesmith_features.dispatch import Handlers, load_handlers
from issuesmith_features.loading import RepositorySetup, read_issue
from issuesmith_features.sections import (
    CommentPolicy,
    CommentSection,
    SectionRequest,
)
from issuesmith_features.summaries import limits, maintainers, rules
from issuesmith_features.summaries.backoff import check_backoff
from issuesmith_features.summaries.pipeline import (
    SummaryRequest,
    SummaryResult,
    get_early_skip_reason,
    summarize_issue,
)
from issuesmith_features.summaries.posting import (
    POSTED_BY_PEER,
    CommentManager,
    IssueFlag,
    PendingRepost,
)
from issuesmith_features.summaries.render import MISSING, SUGGESTED_TITLE
from issuesmith_features.summaries.skip import (
    SkipReason,
    get_comment_skip_reason,
    get_metadata_skip_reason,
)
from issuesmith_features.summaries.spec import (
    CommentDeleted,
    IssueEdited,
    ReplyChanged,
    ReporterReplied,
    RetitleCommand,
    SummarizeCommand,
    SummaryOptions,
)
from issuesmith_features.summaries.stateless import restore_recent_comments
from issuesmith_features.summaries.titles import is_vague_title
from issuesmith_models.registry import BatchSummarizer, IssueSelector

_DELETED_MESSAGE = "a person deleted our comment; it stays deleted until /summarize"
_DELETED_BY_USER = JobResult.skipped("deleted_by_user", _DELETED_MESSAGE)
# For these reasons an existing comment is deleted. The others only prevent a write.
_NO_CONTENT_REASONS = (SkipReason.EMPTY, SkipReason.NOTHING_TO_ADD)


@dataclass(frozen=True)
class _LazyModels:
    """Requests a model only if the pipeline uses it, so other work needs no model worker."""

    context: JobContext[IssueJob]

    @property
    def summarizer(self) -> BatchSummarizer:
        return self.context.get_models().summarizer

    @property
    def selector(self) -> IssueSelector:
        return self.context.get_models().selector

    def summarize_non_english(self, report: ParsedIssue) -> str | None:
        return self.context.get_models().summarize_non_english(report)


async def handle_opened_issue(context: JobContext[IssueOpened]) -> JobResult:
    """Post the issue's first comment, unless a skip rule or a limit applies."""
    if await IssueFlag.DELETED_BY_USER.is_set(context):
        return _DELETED_BY_USER
    repo = await context.open_repository()
    try:
        setup = await context.read_setup(repo)
    except InvalidConfigError as error:
        return JobResult.from_error("skipped", error)
    record = await get_issue(repo, context.job.number)
    issue = Issue.from_api(record, repo.info.full_name)
    options = setup.config.get_section(SummaryOptions)
    if any(section.is_standalone for section in _get_enabled_sections(context, setup.config)):
        skip_reason = get_comment_skip_reason(issue, options, is_command=False)
    else:
        skip_reason = await asyncio.to_thread(_get_summary_skip_reason, issue, setup)
    if skip_reason:
        return _convert_result(skip_reason)
    manager = await CommentManager.load(context, repo, issue)
    if manager.bot_comments:
        return JobResult.done("already_posted", "our comment is already there")
    if manager.peer_comments:
        return POSTED_BY_PEER
    if not context.state_store.is_durable:
        await restore_recent_comments(context, repo)
    limit = limits.get_first_comment_limit(context, record.created_at)
    if denial := await limit.acquire(dry_run=True):
        return denial
    if denial := await _check_skip_rules(SectionRequest(context, repo, issue, setup)):
        return denial
    return _convert_result(await _write_comment(manager, setup, is_command=False, limit=limit))


async def handle_edited_issue(context: JobContext[IssueEdited]) -> JobResult:
    """Update the comment, or replace it if it repeats text that the edit removed."""
    manager = await _load_manager(context)
    await manager.delete_if_leaking()
    return await _sync_comment(manager)


async def handle_changed_reply(context: JobContext[ReplyChanged]) -> JobResult | None:
    """Update or replace the comment if it quotes the reply that was edited or deleted."""
    if await IssueFlag.QUOTES_NO_REPLY.is_set(context):
        return None
    manager = await _load_manager(context)
    if await manager.has_reply_quotes():
        await manager.delete_if_leaking(reply_changed=True)
    elif not await manager.get_pending_repost():
        await IssueFlag.QUOTES_NO_REPLY.set(context)
        return None
    if manager.bot_comments:
        quoted_replies = await asyncio.to_thread(
            rules.find_quoted_replies, manager.bot_comments[0].body, manager.replies
        )
        if all(reply.id != context.job.comment_id for reply in quoted_replies):
            await manager.clear_pending_repost()
            return None
    return await _sync_comment(manager)


async def handle_reporter_reply(context: JobContext[ReporterReplied]) -> JobResult | None:
    """Withdraw the request for information that the reply supplies."""
    manager = await _load_manager(context)
    # A restart after the deletion finds no comment, and must still replace it.
    if not (manager.find_line(MISSING) or await manager.get_pending_repost()):
        return None
    await manager.delete_if_leaking()
    return await _sync_comment(manager)


async def handle_deleted_comment(context: JobContext[CommentDeleted]) -> JobResult | None:
    """Record that a user deleted the comment, so that it is not posted again."""
    if context.job.author != await context.github.get_bot_login():
        return None
    await IssueFlag.DELETED_BY_USER.set(context)
    await record_deletion(context.get_state(), context.job.number)
    return JobResult.done("deleted_by_user", _DELETED_MESSAGE)


async def handle_summarize_command(context: JobContext[SummarizeCommand]) -> JobResult:
    return await run_slash_command(context, is_allowed=_may_summarize, execute=_run_summarize)


async def handle_retitle_command(context: JobContext[RetitleCommand]) -> JobResult:
    return await run_slash_command(context, is_allowed=_may_summarize, execute=_run_retitle)


async def _may_summarize(context: JobContext[CommandJob], repo: Repo) -> bool:
    """Allow writers, and the issue's author unless summaries are off."""
    if await is_writer(context, repo):
        return True
    if context.job.user != (await read_issue(repo, context.job.number)).author.login:
        return False
    try:
        config = await context.read_config(await read_repository_tree(repo))
    except InvalidConfigError:
        return True
    return config.get_section(SummaryOptions).mode != "off"


async def _run_summarize(context: JobContext[SummarizeCommand], repo: Repo) -> CommandResult:
    setup = await context.read_setup(repo)
    issue = await read_issue(repo, context.job.number)
    options = setup.config.get_section(SummaryOptions)
    outcome: JobResult | SkipReason | None = get_metadata_skip_reason(
        issue, options, is_command=True
    )
    if outcome is None:
        await IssueFlag.DELETED_BY_USER.clear(context)
        manager = await CommentManager.load(context, repo, issue)
        await manager.delete_if_leaking()
        thread = await manager.read_thread()
        outcome = await _write_comment(manager, setup, is_command=True, thread=thread)
        await manager.clear_pending_repost()
    if isinstance(outcome, JobResult):
        return CommandResult(outcome)
    reply = f"No summary was written: {outcome.explanation}."
    return CommandResult(_convert_result(outcome), reply)


async def _run_retitle(context: JobContext[RetitleCommand], repo: Repo) -> CommandResult:
    """Apply the title that the comment shows, so that nobody gets one that they have not read."""
    manager = await CommentManager.load(context, repo, await read_issue(repo, context.job.number))
    state, key = context.get_state(), f"retitle-{context.job.id}"
    # The comment may predate an edit that removed text or set a specific title.
    await manager.delete_if_leaking()
    # An edit made with a workflow's token sends no event, so this job updates the comment.
    ids = context.job.model_dump(include=IssueJob.model_fields.keys() - {"kind"})
    await context.queue.enqueue_job(IssueEdited(**ids))
    if (title := manager.find_line(SUGGESTED_TITLE)) and is_vague_title(manager.issue):
        # The edit removes the suggestion, so a retry needs this flag to know that it succeeded.
        await state.put(key, ttl_seconds=DAY)
        await update_title(repo, context.job.number, title)
    elif not await state.get(key):
        reply = "There is no suggested title to apply: the title is specific, or the issue changed."
        return CommandResult(JobResult.skipped("no_title", "the comment suggests no title"), reply)
    return CommandResult(JobResult.done("retitled", "applied the suggested title"))


async def _load_manager(context: JobContext[IssueJob]) -> CommentManager:
    repo = await context.open_repository()
    return await CommentManager.load(context, repo, await read_issue(repo, context.job.number))


async def _sync_comment(manager: CommentManager) -> JobResult:
    """Update the comment after an edit, or replace the one that was deleted because of it."""
    pending = await manager.get_pending_repost()
    if manager.bot_comments:
        with_thread = rules.shows_thread(manager.bot_comments[0])
        limit = limits.get_update_limit(manager.context)
        result = await _refresh_comment(manager, with_thread=with_thread, limit=limit)
    elif not pending:
        message = "we have no comment here, and an edit never brings a first one"
        return JobResult.skipped("no_comment", message)
    elif await IssueFlag.DELETED_BY_USER.is_set(manager.context):
        result = _DELETED_BY_USER
    else:
        result = await _repost_comment(manager, pending)
    await manager.clear_pending_repost()
    return result


async def _repost_comment(manager: CommentManager, pending: PendingRepost) -> JobResult:
    if manager.issue.closed:
        result = _convert_result(SkipReason.CLOSED)
    elif denial := await limits.acquire_repost(manager.context, pending.deleted_comment_id):
        result = denial
    else:
        result = await _refresh_comment(manager, with_thread=pending.with_thread)
    prefix = "deleted our comment, which repeated what an edit removed, and"
    if result.status == "done":
        return JobResult.done("reposted", f"{prefix} posted a new one")
    return JobResult.done("withdrawn", f"{prefix} posted none: {result.message}")


async def _refresh_comment(
    manager: CommentManager, *, with_thread: bool, limit: limits.HourlyLimit | None = None
) -> JobResult:
    if await manager.is_current():
        return JobResult.done("up_to_date", "our comment was written for this text")
    if limit and (denial := await limit.acquire(dry_run=True)):
        return denial
    try:
        setup = await manager.context.read_setup(manager.repo)
    except InvalidConfigError as error:
        return JobResult.from_error("skipped", error)
    thread = await manager.read_thread() if with_thread else []
    # An existing summary is kept current even if the issue would now be skipped.
    is_command = not manager.lacks_summary
    outcome = await _write_comment(
        manager, setup, is_command=is_command, thread=thread, limit=limit
    )
    return _convert_result(outcome)


async def _write_comment(
    manager: CommentManager,
    setup: RepositorySetup,
    *,
    is_command: bool,
    thread: Sequence[IssueComment] = (),
    limit: limits.HourlyLimit | None = None,
) -> JobResult | SkipReason:
    """Run the pipeline and the other features' sections, and write the comment."""
    context, issue = manager.context, manager.issue
    options = setup.config.get_section(SummaryOptions)
    summary_request = SummaryRequest(
        issue,
        options=options,
        templates=setup.templates,
        is_command=is_command,
        thread=thread,
        reporter_replies=[reply.body for reply in manager.reporter_replies],
    )
    summary = await context.get_or_compute(
        SummaryResult,
        lambda: summarize_issue(summary_request, models=_LazyModels(context)),
        inputs=summary_request,
    )
    if summary.skipped and get_comment_skip_reason(issue, options, is_command=is_command):
        return summary.skipped
    request = SectionRequest(context, manager.repo, issue, setup)
    section_texts = {
        section: text
        for section in _get_enabled_sections(context, setup.config)
        if (text := await section.render(request))
    }
    if summary.skipped and not any(section.is_standalone for section in section_texts):
        if summary.skipped in _NO_CONTENT_REASONS or manager.lacks_summary:
            await manager.delete_comments()
        return summary.skipped
    body = rules.insert_sections(summary.comment, section_texts)
    # A comment is also sent by e-mail, so it must not repeat text removed while the model ran.
    latest = await read_issue(manager.repo, context.job.number)
    is_edited = (latest.title, latest.body) != (issue.title, issue.body)
    if is_edited or get_comment_skip_reason(latest, options, is_command=is_command):
        raise StaleStateError("the issue changed while its comment was generated")
    await manager.check_reply_quotes(body)
    return await manager.write_comment(body, limit)


async def _check_skip_rules(request: SectionRequest) -> JobResult | None:
    """Apply the skip rules that hold for every automatic action, including those that need I/O."""
    context, repo, issue = request.context, request.repo, request.issue
    options = request.setup.config.get_section(SummaryOptions)
    if skip_reason := get_comment_skip_reason(issue, options, is_command=False):
        return _convert_result(skip_reason)
    if options.skip_maintainers and await maintainers.is_maintainer(context, repo, issue.author):
        return _convert_result(SkipReason.MAINTAINER)
    return await check_backoff(context, repo)


def _get_enabled_sections(context: JobContext[IssueJob], config: Config) -> list[CommentSection]:
    default_mode = config.get_section(SummaryOptions).mode
    return [
        section
        for handlers in load_handlers(context.registry)
        for section in handlers.sections
        if (section.get_mode(config) or default_mode) == "auto"
    ]


def _get_summary_skip_reason(issue: Issue, setup: RepositorySetup) -> SkipReason | None:
    """Apply every skip rule that needs no model."""
    options = setup.config.get_section(SummaryOptions)
    request = SummaryRequest(issue, options=options, templates=setup.templates)
    return get_early_skip_reason(request)


def _convert_result(outcome: JobResult | SkipReason) -> JobResult:
    if isinstance(outcome, SkipReason):
        return JobResult.skipped(outcome.value, outcome.explanation)
    return outcome


HANDLERS = Handlers(
    jobs={
        IssueOpened: handle_opened_issue,
        IssueEdited: handle_edited_issue,
        ReplyChanged: handle_changed_reply,
        ReporterReplied: handle_reporter_reply,
        RetitleCommand: handle_retitle_command,
        CommentDeleted: handle_deleted_comment,
        SummarizeCommand: handle_summarize_command,
    },
    comment_policy=CommentPolicy(
        get_mode=lambda config: config.get_section(SummaryOptions).mode,
        check_skip_rules=_check_skip_rules,
    ),
)
