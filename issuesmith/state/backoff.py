"""The bot's recent comments in a repository, and the back-off that their rejection causes."""

from pydantic import BaseModel, TypeAdapter

from issuesmith.state.base import StateStore
from issuesmith.state.keys import DAY

BACKOFF_KEY = "backoff"
BACKOFF_TTL_SECONDS = 365 * DAY
RECENT_COMMENT_COUNT = 10
_RECENT_COMMENTS_KEY = "recent-comments"


class PostedComment(BaseModel):
    id: int
    issue_number: int
    is_deleted_by_user: bool = False


class Backoff(BaseModel):
    """`rejections` maps an issue's number to what a maintainer did with the comment on it."""

    repository: str
    rejections: dict[int, str]
    comment_count: int

    @property
    def explanation(self) -> str:
        details = ", ".join(f"#{number} {action}" for number, action in self.rejections.items())
        return (
            f"maintainers rejected {len(self.rejections)} of the last {self.comment_count} "
            f"comments ({details})"
        )


_COMMENTS_ADAPTER = TypeAdapter(list[PostedComment])


async def get_recent_comments(state: StateStore) -> list[PostedComment]:
    """Return the last `RECENT_COMMENT_COUNT` comments, oldest first."""
    return _COMMENTS_ADAPTER.validate_json(await state.get(_RECENT_COMMENTS_KEY) or "[]")


async def record_comment(state: StateStore, comment: PostedComment) -> None:
    """Record `comment` in place of an earlier one on the same issue."""
    comments = await get_recent_comments(state)
    other_comments = [other for other in comments if other.issue_number != comment.issue_number]
    await _put_recent_comments(state, [*other_comments, comment])


async def record_deletion(state: StateStore, issue_number: int) -> None:
    """Record that a user deleted the comment on `issue_number`, if it is a recent one."""
    comments = await get_recent_comments(state)
    for comment in comments:
        if comment.issue_number == issue_number:
            comment.is_deleted_by_user = True
            await _put_recent_comments(state, comments)


async def clear_backoff(state: StateStore) -> None:
    """Resume automatic comments. The earlier comments are no longer counted."""
    await state.delete(_RECENT_COMMENTS_KEY)
    await state.delete(BACKOFF_KEY)


async def _put_recent_comments(state: StateStore, comments: list[PostedComment]) -> None:
    value = _COMMENTS_ADAPTER.dump_json(comments[-RECENT_COMMENT_COUNT:]).decode()
    await state.put(_RECENT_COMMENTS_KEY, value, ttl_seconds=BACKOFF_TTL_SECONDS)
