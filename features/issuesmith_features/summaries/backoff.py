"""Stops automatic comments in a repository whose maintainers reject them.

GitHub sends no webhook for a reaction or a hidden comment, so the recent comments are read before
each automatic one. An unchanged comment costs a 304, which is free of the rate limit.
"""

from issuesmith.github import issues
from issuesmith.github.errors import Deleted, IssuesDisabled, Moved, NotFound
from issuesmith.github.repositories import Repo
from issuesmith.issues.schema import Author
from issuesmith.jobs import IssueJob, JobResult
from issuesmith.state.backoff import (
    BACKOFF_KEY,
    BACKOFF_TTL_SECONDS,
    Backoff,
    PostedComment,
    get_recent_comments,
)
from issuesmith_features.context import JobContext
from issuesmith_features.summaries.maintainers import is_maintainer

MIN_REJECTION_COUNT = 4
MAX_DOWNVOTER_LOOKUPS = 30


async def check_backoff(context: JobContext[IssueJob], repo: Repo) -> JobResult | None:
    """Return the skip result if the repository is in back-off, or has just qualified for it."""
    state = context.get_state()
    stored = await state.get(BACKOFF_KEY)
    backoff = (
        Backoff.model_validate_json(stored) if stored else await _detect_backoff(context, repo)
    )
    if backoff is None:
        return None
    await state.put(BACKOFF_KEY, backoff.model_dump_json(), ttl_seconds=BACKOFF_TTL_SECONDS)
    message = f"{backoff.explanation}; commands still work, and /status can undo this"
    return JobResult.skipped("backed_off", message)


async def _detect_backoff(context: JobContext[IssueJob], repo: Repo) -> Backoff | None:
    comments = await get_recent_comments(context.get_state())
    rejections: dict[int, str] = {}
    for index, comment in enumerate(comments):
        if len(rejections) + len(comments) - index < MIN_REJECTION_COUNT:
            return None
        if rejection := await _find_rejection(context, repo, comment):
            rejections[comment.issue_number] = rejection
    if len(rejections) < MIN_REJECTION_COUNT:
        return None
    return Backoff(
        repository=repo.info.full_name, rejections=rejections, comment_count=len(comments)
    )


async def _find_rejection(
    context: JobContext[IssueJob], repo: Repo, posted: PostedComment
) -> str | None:
    """GitHub lets only maintainers delete or hide another account's comment, but anyone react."""
    if posted.is_deleted_by_user:
        return "deleted"
    try:
        comment = await issues.get_comment(repo, posted.id)
        if comment.minimized:
            return "hidden"
        downvoters = await issues.list_downvoters(repo, comment, limit=MAX_DOWNVOTER_LOOKUPS)
    except Deleted, IssuesDisabled, Moved, NotFound:  # The bot deleted it, or its issue is gone.
        return None
    for user in downvoters:
        if await is_maintainer(context, repo, Author(user.login, is_bot=user.is_bot)):
            return "voted down"
    return None
