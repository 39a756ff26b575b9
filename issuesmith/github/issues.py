"""Issues, their labels, events, comments and reactions."""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from issuesmith.github.client import Page
from issuesmith.github.errors import NotFound
from issuesmith.github.repositories import Label, Repo
from issuesmith.github.schemas import ApiModel, Author, Text, User

State = Literal["open", "closed", "all"]
Reaction = Literal["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"]


class _PullRequestLink(ApiModel):
    url: Text = ""


def _normalize_labels(labels: object) -> object:
    """Convert label names to objects, and drop label objects that have no name."""
    if not isinstance(labels, list):
        return labels
    objects = [label if isinstance(label, dict) else {"name": label} for label in labels]
    return [label for label in objects if label.get("name")]


class _IssueType(ApiModel):
    name: str


class IssueRecord(ApiModel):
    """An issue, or the issue fields of a pull request."""

    id: int
    number: int
    html_url: str
    title: str
    body: Text = ""
    user: Author
    author_association: str = "NONE"
    labels: Annotated[tuple[Label, ...], BeforeValidator(_normalize_labels)] = ()
    state: str
    state_reason: str | None = None
    locked: bool = False
    comments: int
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None = None
    pull_request: _PullRequestLink | None = None
    type: _IssueType | None = None

    @property
    def is_pull_request(self) -> bool:
        return self.pull_request is not None


class _IssueReference(ApiModel):
    number: int


class IssueEventRecord(ApiModel):
    """An entry of an issue's history. Only the repository's list of events sets `issue`."""

    event: str
    actor: Author
    created_at: datetime
    label: Label | None = None
    issue: _IssueReference | None = None


class _ReactionCounts(ApiModel):
    downvote_count: int = Field(default=0, alias="-1")


class _ReactionRecord(ApiModel):
    user: Author


class CommentRecord(ApiModel):
    id: int
    html_url: str
    issue_url: str
    body: Text = ""
    user: Author
    author_association: str = "NONE"
    created_at: datetime
    updated_at: datetime
    reactions: _ReactionCounts | None = None
    minimized: object = None

    @property
    def issue_number(self) -> int:
        return int(self.issue_url.rpartition("/")[2])


async def get_issue(repo: Repo, number: int) -> IssueRecord:
    """Fetch an issue. Raises `Deleted`, `Moved` (transferred), `IssuesDisabled` or `NotFound`."""
    return await repo.get(IssueRecord, "/issues/{number}", number=number)


async def iter_issues(
    repo: Repo, *, state: State = "all", scan: int | None = None
) -> AsyncGenerator[IssueRecord]:
    """Yield issues, newest first. Pull requests are skipped, but count towards `scan`."""
    path = "/issues{?state}&sort=created&direction=desc"
    async for issue in repo.iter_items(IssueRecord, path, limit=scan, state=state):
        if not issue.is_pull_request:
            yield issue


async def get_issue_page(
    repo: Repo, *, since: datetime | None = None, cursor: str | None = None
) -> Page[IssueRecord]:
    """Fetch a page of issues and pull requests: the newest, or the last updated after `since`."""
    return await repo.client.get_page(
        IssueRecord,
        f"/repos/{repo.info.full_name}/issues?state=all&direction=desc{{&sort,since}}",
        {
            "sort": "updated" if since else "created",
            "since": since and f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
        },
        cursor=cursor,
    )


async def list_recent_issues(repo: Repo, count: int, *, scan: int) -> list[IssueRecord]:
    """Return up to `count` issues from among the `scan` newest issues and pull requests."""
    issues: list[IssueRecord] = []
    async for issue in iter_issues(repo, scan=scan):
        issues.append(issue)
        if len(issues) == count:
            break
    return issues


async def add_labels(repo: Repo, number: int, names: Sequence[str]) -> None:
    """Add labels, without retries: a user may remove one meanwhile. An unknown name is created."""
    await repo.write(object, "POST", "/issues/{number}/labels", {"labels": names}, number=number)


async def list_issue_events(repo: Repo, number: int) -> list[IssueEventRecord]:
    """List an issue's events, oldest first."""
    events = repo.iter_items(IssueEventRecord, "/issues/{number}/events", number=number)
    return [event async for event in events]


def iter_repository_events(repo: Repo, *, limit: int) -> AsyncIterator[IssueEventRecord]:
    """Yield the events of all issues and pull requests, newest first."""
    return repo.iter_items(IssueEventRecord, "/issues/events", limit=limit)


async def get_comment(repo: Repo, comment_id: int) -> CommentRecord:
    path = "/issues/comments/{id}"
    return await repo.get(CommentRecord, path, expect_not_found=True, id=comment_id)


async def list_comments(
    repo: Repo, number: int, *, limit: int | None = None
) -> list[CommentRecord]:
    """List an issue's comments, oldest first."""
    comments = repo.iter_items(
        CommentRecord, "/issues/{number}/comments", limit=limit, number=number
    )
    return [comment async for comment in comments]


def iter_repository_comments(
    repo: Repo, *, limit: int | None = None
) -> AsyncIterator[CommentRecord]:
    """Yield the comments on all issues and pull requests, newest first."""
    return repo.iter_items(
        CommentRecord, "/issues/comments?sort=created&direction=desc", limit=limit
    )


async def create_comment(repo: Repo, number: int, body: str) -> CommentRecord:
    """Post a comment, without retries. After `Transient`, check whether it exists."""
    path = "/issues/{number}/comments"
    return await repo.write(CommentRecord, "POST", path, {"body": body}, number=number)


async def update_title(repo: Repo, number: int, title: str) -> IssueRecord:
    path = "/issues/{number}"
    return await repo.write(
        IssueRecord, "PATCH", path, {"title": title}, idempotent=True, number=number
    )


async def update_comment(repo: Repo, comment_id: int, body: str) -> CommentRecord:
    path = "/issues/comments/{id}"
    return await repo.write(
        CommentRecord, "PATCH", path, {"body": body}, idempotent=True, id=comment_id
    )


async def delete_comment(repo: Repo, comment_id: int) -> None:
    """Delete a comment. A comment that no longer exists is not an error."""
    with suppress(NotFound):
        await repo.write(object, "DELETE", "/issues/comments/{id}", idempotent=True, id=comment_id)


async def add_reaction(repo: Repo, comment_id: int, content: Reaction) -> None:
    """Add a reaction. This is idempotent: GitHub stores one of each `content` per user."""
    path = "/issues/comments/{id}/reactions"
    await repo.write(object, "POST", path, {"content": content}, idempotent=True, id=comment_id)


async def list_downvoters(repo: Repo, comment: CommentRecord, *, limit: int) -> list[User]:
    """List the users who reacted to `comment` with a thumbs down."""
    if not (comment.reactions and comment.reactions.downvote_count):
        return []
    return await list_reacting_users(repo, comment.id, "-1", limit=limit)


async def list_reacting_users(
    repo: Repo, comment_id: int, content: Reaction, *, limit: int
) -> list[User]:
    path = "/issues/comments/{id}/reactions{?content}"
    reactions = repo.iter_items(_ReactionRecord, path, limit=limit, id=comment_id, content=content)
    return [reaction.user async for reaction in reactions]
