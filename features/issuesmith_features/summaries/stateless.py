"""Keeps the summaries' state on GitHub, for a store that does not outlast its process.

A comment's own state is a hidden marker on its last line. The marker holds only hashes of words
that the comment's edit history shows anyway, and the ids of the comments that it replaced.
"""

import base64
from contextlib import suppress
from typing import Self

from pydantic import BaseModel

from issuesmith.github import issues
from issuesmith.github.markers import Marker, has_marker, parse_leading_marker
from issuesmith.github.repositories import Repo
from issuesmith.jobs import IssueJob
from issuesmith.state.backoff import PostedComment, record_comment
from issuesmith_features.context import JobContext
from issuesmith_features.summaries import limits

# GitHub limits a comment to 65,536 characters.
MAX_MARKER_LENGTH = 30_000
MAX_SCANNED_COMMENT_COUNT = 200


class EmbeddedState(BaseModel):
    hashes: dict[str, str] = {}
    """The store's entries for the comment's edit history, by key prefix."""
    replaced_comment_ids: list[int] = []
    is_truncated: bool = False
    """`hashes` did not fit, so the edit history cannot be verified."""

    @classmethod
    def extract(cls, body: str) -> tuple[str, Self]:
        """Split `body` into the text without the marker, and the state."""
        text, _, last_line = body.rstrip().rpartition("\n")
        if marker := parse_leading_marker(last_line, "state"):
            with suppress(ValueError):
                return text, cls.model_validate_json(base64.b64decode("".join(marker.fields)))
            return text, cls(is_truncated=True)
        return body, cls()

    def embed(self, body: str) -> str:
        """Return `body` with the marker appended, unless the state is empty."""
        if self == EmbeddedState():
            return body
        data = base64.b64encode(self.model_dump_json(exclude_defaults=True).encode()).decode()
        if len(data) > MAX_MARKER_LENGTH:
            return self.model_copy(update={"hashes": {}, "is_truncated": True}).embed(body)
        return f"{body}\n{Marker('state', (data,))}"


async def restore_recent_comments(context: JobContext[IssueJob], repo: Repo) -> None:
    """Count the bot's recent comments on GitHub toward the hourly limit and the back-off."""
    bot_login = await context.github.get_bot_login()
    comments = [
        comment
        async for comment in issues.iter_repository_comments(repo, limit=MAX_SCANNED_COMMENT_COUNT)
        if comment.user.login == bot_login and has_marker(comment.body)
    ]
    for comment in comments:
        limit = limits.get_first_comment_limit(context, comment.created_at)
        await limit.acquire(event_id=str(comment.id))
    for comment in reversed(comments):
        posted = PostedComment(id=comment.id, issue_number=comment.issue_number)
        await record_comment(context.get_state(), posted)
