"""Finds, writes and deletes the bot's one comment on an issue."""

import asyncio
import time
from collections.abc import Set
from dataclasses import dataclass, field
from enum import Enum
from typing import Self

from issuesmith.github import issues
from issuesmith.github.errors import NotFound, PermanentError
from issuesmith.github.issues import CommentRecord
from issuesmith.github.markers import has_marker
from issuesmith.github.repositories import Repo
from issuesmith.github.schemas import ACTIONS_LOGIN
from issuesmith.issues.schema import Issue, IssueComment
from issuesmith.jobs import IssueJob, JobResult
from issuesmith.state.backoff import PostedComment, record_comment
from issuesmith.state.base import StateStore
from issuesmith.state.keys import DAY, HOUR
from issuesmith_features.context import JobContext, StaleStateError
from issuesmith_features.summaries import maintainers, rules
from issuesmith_features.summaries.limits import HourlyLimit, acquire_repost
from issuesmith_features.summaries.stateless import EmbeddedState

PENDING_REPOST_TTL_SECONDS = 30 * DAY
HISTORY_HASHES_TTL_SECONDS = 365 * DAY

# Hashes of the words that only a comment's edit history shows. The comment id follows the prefix.
_ISSUE_HASHES_PREFIX = "hidden-words-of-"
_REPLY_HASHES_PREFIX = "quote-hashes-of-"

POSTED_BY_PEER = JobResult.skipped(
    "handled_by_peer", "the App and the Action are both installed, and the other one has commented"
)


class IssueFlag(Enum):
    """A stored flag for each issue: its key prefix, and its TTL in seconds."""

    # An edit never causes a first comment, so this only has to outlast redeliveries of `opened`.
    DELETED_BY_USER = "comment-deleted-on-", 90 * DAY
    # Saves the requests for each changed reply, until the comment is next written.
    QUOTES_NO_REPLY = "replies-unquoted-", DAY

    async def is_set(self, context: JobContext[IssueJob]) -> bool:
        return await context.get_state().get(self._build_key(context)) is not None

    async def set(self, context: JobContext[IssueJob]) -> None:
        await context.get_state().put(self._build_key(context), ttl_seconds=self.value[1])

    async def clear(self, context: JobContext[IssueJob]) -> None:
        await context.get_state().delete(self._build_key(context))

    def _build_key(self, context: JobContext[IssueJob]) -> str:
        return f"{self.value[0]}{context.job.number}"


@dataclass(frozen=True)
class PendingRepost:
    """A comment that was deleted because it repeated removed text, and is not replaced yet."""

    with_thread: bool
    deleted_comment_id: str


@dataclass
class CommentManager:
    """An issue's comments as one job read them. `bot_comments` normally has at most one."""

    context: JobContext[IssueJob]
    repo: Repo
    issue: Issue
    replies: list[CommentRecord]
    bot_comments: list[CommentRecord]
    peer_comments: list[CommentRecord]
    """The App's comments if this is the Action, and vice versa."""
    embedded_state: EmbeddedState = field(default_factory=EmbeddedState)

    @classmethod
    async def load(cls, context: JobContext[IssueJob], repo: Repo, issue: Issue) -> Self:
        manager = await cls._read_comments(context, repo, issue)
        if manager.bot_comments and not context.state_store.is_durable:
            await manager._restore_embedded_state()
        return manager

    @classmethod
    async def _read_comments(cls, context: JobContext[IssueJob], repo: Repo, issue: Issue) -> Self:
        comments = await issues.list_comments(repo, context.job.number)
        bot_login = await context.github.get_bot_login() if comments else ""
        # Anyone can copy the marker, and replies to commands share the login, so both must match.
        marked_comments = [comment for comment in comments if has_marker(comment.body)]
        return cls(
            context,
            repo,
            issue,
            replies=[comment for comment in comments if not comment.user.is_bot],
            bot_comments=[
                comment for comment in marked_comments if comment.user.login == bot_login
            ],
            peer_comments=[
                comment for comment in marked_comments if comment.user.may_be_peer_of(bot_login)
            ],
        )

    @property
    def lacks_summary(self) -> bool:
        """Whether the comment has only other features' sections or a request for information."""
        return bool(self.bot_comments) and not rules.has_summary(self.bot_comments[0].body)

    @property
    def reporter_replies(self) -> list[CommentRecord]:
        return [reply for reply in self.replies if reply.user.login == self.issue.author.login]

    def find_line(self, label: str) -> str | None:
        """Return the text of the comment's line that has `label`."""
        return rules.find_line(self.bot_comments[0].body, label) if self.bot_comments else None

    @property
    def _state(self) -> StateStore:
        return self.context.get_state()

    async def read_thread(self) -> list[IssueComment]:
        """Return the replies, with the maintainers among their authors identified."""
        thread = list(map(IssueComment.from_api, self.replies))
        return await maintainers.resolve_thread(self.context, self.repo, thread)

    async def is_current(self) -> bool:
        """Return whether the comment was written for the current text, as after rapid edits."""
        input_hash = await self._state.get(self._build_key("written-for"))
        return any(input_hash == self._hash_inputs(comment.body) for comment in self.bot_comments)

    async def has_reply_quotes(self) -> bool:
        """Return whether the comment or its edit history quotes a reply."""
        for comment in self.bot_comments:
            if rules.shows_thread(comment) or await self._get_hashes(_REPLY_HASHES_PREFIX, comment):
                return True
        return False

    async def check_reply_quotes(self, body: str) -> None:
        """Raise `StaleStateError` if `body` quotes reply text that was removed since `load`."""
        if not rules.get_reply_quotes(body):
            return
        replies = (await self._reread_comments()).replies
        if replies != self.replies and await asyncio.to_thread(
            rules.has_removed_quote, body, replies
        ):
            raise StaleStateError("a quoted reply changed while the comment was generated")

    async def delete_if_leaking(self, *, reply_changed: bool = False) -> None:
        """Delete a comment that exposes removed text. This needs no model and no config."""
        for comment in list(self.bot_comments):
            is_unverifiable = (
                self.embedded_state.is_truncated
                or _has_expired_history(comment)
                or (reply_changed and await self._has_unrecorded_history(comment))
            )
            if is_unverifiable or await self._leaks_removed_text(comment):
                # Stored first, so that after a crash the deletion is not taken for a user's.
                pending = f"{'thread' if rules.shows_thread(comment) else 'issue'} {comment.id}"
                await self._state.put(
                    self._build_key("owed"), pending, ttl_seconds=PENDING_REPOST_TTL_SECONDS
                )
                await IssueFlag.DELETED_BY_USER.clear(self.context)
                await self._record_replaced_comment(comment)
                await self._delete_comment(comment)

    async def get_pending_repost(self) -> PendingRepost | None:
        """Return what `delete_if_leaking` deleted, until `clear_pending_repost` is called."""
        if (pending := await self._state.get(self._build_key("owed"))) is None:
            return None
        kind, _, comment_id = pending.partition(" ")
        return PendingRepost(with_thread=kind == "thread", deleted_comment_id=comment_id)

    async def clear_pending_repost(self) -> None:
        await self._state.delete(self._build_key("owed"))

    async def delete_comments(self) -> None:
        for comment in list(self.bot_comments):
            await self._delete_comment(comment)

    async def write_comment(self, body: str, limit: HourlyLimit | None = None) -> JobResult:
        """Make `body` the bot's one comment. Only a post or an update counts toward `limit`."""
        if self.peer_comments and await self.context.github.get_bot_login() == ACTIONS_LOGIN:
            await self.delete_comments()
            return POSTED_BY_PEER
        for comment in self.peer_comments:  # The App takes the Action's comment over.
            await issues.delete_comment(self.repo, comment.id)
        for comment in self.bot_comments[1:]:
            await self._delete_comment(comment)
        is_unchanged = bool(self.bot_comments) and self.bot_comments[0].body == body
        if limit and not is_unchanged and (denial := await limit.acquire()):
            return denial
        input_hash = self._hash_inputs(body)
        await self._state.put(self._build_key("written-for"), input_hash, ttl_seconds=HOUR)
        if is_unchanged:
            return JobResult.done("unchanged", "our comment needs no change")
        await IssueFlag.QUOTES_NO_REPLY.clear(self.context)
        try:
            if self.bot_comments:
                await self._update_comment(self.bot_comments[0], body)
                return JobResult.done("updated", "updated our comment")
            await self._create_comment(body)
            return JobResult.done("posted", "posted our comment")
        except PermanentError:
            if limit:
                await limit.release()
            raise

    async def _create_comment(self, body: str) -> None:
        number, has_lock = self.context.job.number, self.context.state_store.is_durable
        if not has_lock and await self._has_competing_comment():
            raise StaleStateError("another run posted a comment meanwhile")
        posted_comment = await issues.create_comment(
            self.repo, number, await self._embed_state(body)
        )
        if not has_lock and await self._has_competing_comment(posted_comment):
            await issues.delete_comment(self.repo, posted_comment.id)
            raise StaleStateError("another run posted a comment at the same time")
        await record_comment(self._state, PostedComment(id=posted_comment.id, issue_number=number))

    async def _has_competing_comment(self, posted_comment: CommentRecord | None = None) -> bool:
        """Return whether the issue has a peer's comment, or one of ours older than `posted`."""
        latest = await self._reread_comments()
        own_ids = [comment.id for comment in latest.bot_comments]
        return bool(latest.peer_comments) or any(
            not posted_comment or id_ < posted_comment.id for id_ in own_ids
        )

    async def _reread_comments(self) -> Self:
        return await self._read_comments(self.context, self.repo, self.issue)

    async def _restore_embedded_state(self) -> None:
        """Move the state from the comment's last line into the store."""
        comment = self.bot_comments[0]
        body, self.embedded_state = EmbeddedState.extract(comment.body)
        self.bot_comments[0] = comment.model_copy(update={"body": body})
        for prefix, hashes in self.embedded_state.hashes.items():
            await self._add_hashes(prefix, comment, set(hashes.split()))
        for comment_id in self.embedded_state.replaced_comment_ids:
            await acquire_repost(self.context, str(comment_id))

    async def _record_replaced_comment(self, comment: CommentRecord) -> None:
        """Store the embedded state of the comment that will replace `comment`."""
        if not self.context.state_store.is_durable:
            comment_ids = [*self.embedded_state.replaced_comment_ids, comment.id]
            state = EmbeddedState(replaced_comment_ids=comment_ids).model_dump_json()
            await self._state.put(self._build_key("next-state"), state, ttl_seconds=DAY)

    async def _embed_state(self, body: str, comment: CommentRecord | None = None) -> str:
        """Append the state to `body`, for a new comment or for the update of `comment`."""
        if self.context.state_store.is_durable:
            return body
        if comment is None:
            stored = await self._state.get(self._build_key("next-state"))
            return EmbeddedState.model_validate_json(stored or "{}").embed(body)
        hashes = {
            prefix: await self._state.get(f"{prefix}{comment.id}") or ""
            for prefix in (_ISSUE_HASHES_PREFIX, _REPLY_HASHES_PREFIX)
        }
        return self.embedded_state.model_copy(update={"hashes": hashes}).embed(body)

    async def _leaks_removed_text(self, comment: CommentRecord) -> bool:
        issue_hashes = await self._get_hashes(_ISSUE_HASHES_PREFIX, comment)
        reply_hashes = await self._get_hashes(_REPLY_HASHES_PREFIX, comment)
        return await asyncio.to_thread(
            lambda: (
                rules.leaks_issue_text(comment, issue_hashes, self.issue)
                or rules.leaks_reply_text(comment, reply_hashes, self.replies)
            )
        )

    async def _has_unrecorded_history(self, comment: CommentRecord) -> bool:
        """Return whether `comment` has earlier revisions whose quotes have no stored hashes."""
        return (
            rules.shows_thread(comment)
            and comment.updated_at != comment.created_at
            and await self._state.get(f"{_REPLY_HASHES_PREFIX}{comment.id}") is None
        )

    async def _update_comment(self, comment: CommentRecord, body: str) -> None:
        hashes = await asyncio.to_thread(rules.hash_replaced_text, comment, body, self.issue)
        await self._add_hashes(_ISSUE_HASHES_PREFIX, comment, hashes)
        hashes = await asyncio.to_thread(rules.hash_replaced_quotes, comment, body, self.replies)
        await self._add_hashes(_REPLY_HASHES_PREFIX, comment, hashes)
        try:
            await issues.update_comment(
                self.repo, comment.id, await self._embed_state(body, comment)
            )
        except NotFound:
            raise StaleStateError("our comment was deleted during its update") from None

    async def _delete_comment(self, comment: CommentRecord) -> None:
        await issues.delete_comment(self.repo, comment.id)
        for prefix in (_ISSUE_HASHES_PREFIX, _REPLY_HASHES_PREFIX):
            await self._state.delete(f"{prefix}{comment.id}")
        self.bot_comments.remove(comment)

    async def _get_hashes(self, prefix: str, comment: CommentRecord) -> set[str]:
        return set((await self._state.get(f"{prefix}{comment.id}") or "").split())

    async def _add_hashes(self, prefix: str, comment: CommentRecord, hashes: Set[str]) -> None:
        value = " ".join(sorted(await self._get_hashes(prefix, comment) | hashes))
        key = f"{prefix}{comment.id}"
        await self._state.put(key, value, ttl_seconds=HISTORY_HASHES_TTL_SECONDS)

    def _hash_inputs(self, body: str) -> str:
        replies = self.replies if rules.get_reply_quotes(body) else self.reporter_replies
        return rules.hash_inputs(self.issue, body, replies)

    def _build_key(self, name: str) -> str:
        return f"comment-{name}-{self.context.job.number}"


def _has_expired_history(comment: CommentRecord) -> bool:
    """Return whether `comment` has earlier revisions whose stored hashes have expired."""
    age_seconds = time.time() - comment.updated_at.timestamp()
    return comment.updated_at != comment.created_at and age_seconds >= HISTORY_HASHES_TTL_SECONDS
