"""Identifies maintainers whom `author_association` misses: private organization members."""

from collections.abc import Sequence
from dataclasses import replace

from issuesmith.github.repositories import Repo, can_write
from issuesmith.issues.schema import Author, IssueComment
from issuesmith.jobs import RepositoryJob
from issuesmith.repository.permissions import MAX_THREAD_LOOKUPS
from issuesmith.state.keys import HOUR
from issuesmith_features.context import JobContext
from issuesmith_features.summaries.thread import MIN_REPLY_COUNT


async def is_maintainer(context: JobContext[RepositoryJob], repo: Repo, author: Author) -> bool:
    """Return whether `author` is a maintainer by association or by write permission.

    The permission is cached for an hour, so this must not authorize a command.
    """
    if author.is_maintainer or author.is_bot:
        return author.is_maintainer
    state, key = context.get_state(), f"write-permission-of-{author.login.lower()}"
    if (cached := await state.get(key)) is None:
        cached = "yes" if await can_write(repo, author.login) else "no"
        await state.put(key, cached, ttl_seconds=HOUR)
    return cached == "yes"


async def resolve_thread(
    context: JobContext[RepositoryJob], repo: Repo, thread: Sequence[IssueComment]
) -> list[IssueComment]:
    """Return `thread` with `is_maintainer` resolved for its `MAX_THREAD_LOOKUPS` newest authors."""
    if len(thread) < MIN_REPLY_COUNT:
        return list(thread)
    authors = dict.fromkeys(
        reply.author for reply in reversed(thread) if not reply.author.is_maintainer
    )
    resolved = {
        author: replace(author, is_maintainer=await is_maintainer(context, repo, author))
        for author in list(authors)[:MAX_THREAD_LOOKUPS]
    }
    return [replace(reply, author=resolved.get(reply.author, reply.author)) for reply in thread]
