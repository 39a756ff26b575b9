"""An issue, its comments, and its parsed body."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

from issuesmith.errors import IssuesmithError
from issuesmith.github.schemas import User
from issuesmith.text.color_codes import remove_printed_sequences
from issuesmith.text.markdown import (
    remove_control_characters,
    strip_html_comments,
    unescape_markdown,
)
from issuesmith.text.redaction import redact_secrets

if TYPE_CHECKING:
    from issuesmith.github.issues import CommentRecord, IssueRecord

_MAX_ENVIRONMENT_LENGTH = 150
MAINTAINER_ASSOCIATIONS = frozenset({"OWNER", "MEMBER", "COLLABORATOR"})


@dataclass(frozen=True)
class Author:
    """A user's role in one repository."""

    login: str = ""
    is_maintainer: bool = False
    is_bot: bool = False

    @classmethod
    def from_api(cls, record: IssueRecord | CommentRecord, writers: Container[str] = ()) -> Self:
        """Return the author of `record`. `writers` are logins with write permission."""
        login, association = record.user.login, record.author_association
        is_maintainer = association in MAINTAINER_ASSOCIATIONS or login in writers
        return cls(login, is_maintainer, record.user.is_bot)

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> Self:
        """Return the author of an exported issue or comment."""
        row = _normalize_keys(row)
        fields = row.get("user") or row.get("author")
        fields = fields if isinstance(fields, Mapping) else {"login": fields}
        # The `gh` command exports `is_bot` and `authorAssociation`.
        user_type = "Bot" if fields.get("is_bot") else _get_string(fields, "type")
        user = User(login=_get_string(fields, "login"), type=user_type)
        association = _get_string(row, "author_association", "authorassociation")
        return cls(user.login, association.upper() in MAINTAINER_ASSOCIATIONS, user.is_bot)


@dataclass(frozen=True, kw_only=True)
class Issue:
    body: str
    title: str = ""
    repo: str = ""
    labels: tuple[str, ...] = ()
    author: Author = Author()
    is_pull_request: bool = False
    closed: bool = False
    locked: bool = False
    transferred: bool = False

    @cached_property
    def visible_text(self) -> str:
        """The title and body, as Markdown and as rendered, without HTML comments or secrets."""
        markdown = remove_control_characters(f"{self.title}\n{strip_html_comments(self.body)}")
        return redact_secrets(
            f"{markdown}\n{unescape_markdown(remove_printed_sequences(markdown))}"
        )

    @classmethod
    def from_api(cls, record: IssueRecord, repo: str, writers: Container[str] = ()) -> Self:
        """Convert an API response. `repo` is the repository's full name."""
        return cls(
            body=record.body,
            title=record.title,
            repo=repo,
            labels=tuple(label.name for label in record.labels),
            author=Author.from_api(record, writers),
            is_pull_request=record.is_pull_request,
            closed=record.state == "closed",
            locked=record.locked,
        )

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> Self:
        """Parse an export of the API or the `gh` command, a webhook payload, or a CSV row."""
        row = _normalize_keys(row)
        if isinstance(row.get("issue"), Mapping):
            changes = row.get("changes")
            is_transferred = isinstance(changes, Mapping) and "old_issue" in changes
            return cls.from_json(row["issue"] | {"transferred": is_transferred, "issue": None})
        if "body" not in row:
            raise IssuesmithError('there is no "body" key; use null for an empty body')
        repository_url = _get_string(row, "repository_url")
        return cls(
            body=_get_string(row, "body"),
            title=_get_string(row, "title"),
            repo=_get_string(row, "repo") or repository_url.partition("/repos/")[2],
            labels=_parse_labels(row.get("labels") or []),
            author=Author.from_json(row),
            is_pull_request=row.get("pull_request") not in (None, False),
            closed=_get_string(row, "state").lower() == "closed",
            locked=row.get("locked") is True,
            transferred=row.get("transferred") is True,
        )


@dataclass(frozen=True)
class IssueComment:
    body: str
    author: Author = Author()

    @classmethod
    def from_api(cls, record: CommentRecord, writers: Container[str] = ()) -> Self:
        """Convert an API response. `writers` are logins with write permission."""
        return cls(record.body, Author.from_api(record, writers))

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> Self:
        """Parse an exported comment."""
        return cls(_get_string(row, "body"), Author.from_json(row))


def parse_comments(row: Mapping[str, Any]) -> list[IssueComment]:
    """Parse the `comments` of an exported issue. In the API's format it is only a count."""
    comments = row.get("comments")
    return [
        IssueComment.from_json(comment if isinstance(comment, Mapping) else {"body": comment})
        for comment in (comments if isinstance(comments, list) else ())
    ]


def _normalize_keys(row: Mapping[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in row.items()}


def _parse_labels(labels: object) -> tuple[str, ...]:
    if isinstance(labels, str):
        return tuple(filter(None, map(str.strip, labels.split(","))))
    if not isinstance(labels, list | tuple):
        raise IssuesmithError(f'"labels" is not a list of names: got {type(labels).__name__}')
    return tuple(
        _get_string(label, "name") if isinstance(label, Mapping) else str(label) for label in labels
    )


def _get_string(row: Mapping[str, Any], key: str, alias: str | None = None) -> str:
    value = row.get(key, row.get(alias) if alias else None)
    if isinstance(value, list | Mapping):
        raise IssuesmithError(f'"{key}" is not text: expected a string, got {type(value).__name__}')
    return "" if value is None else str(value)


Topic = Literal[
    "description",
    "observed",
    "expected",
    "steps",
    "proposal",
    "environment",
    "logs",
    "other",
]


@dataclass(frozen=True)
class Block:
    """A paragraph, list item or quotation as plain text, or verbatim code or output."""

    kind: Literal["prose", "item", "quote", "code"]
    text: str
    numbered: bool = False


@dataclass(frozen=True)
class Section:
    """The blocks under one heading. Text before the first heading is a description."""

    heading: str
    topic: Topic
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class ParsedIssue:
    sections: tuple[Section, ...]
    primary_error: str | None

    @property
    def length(self) -> int:
        """The number of characters. A generated system report counts as a few lines."""
        dump = (block for block in self.get_blocks("environment") if block.kind != "prose")
        dump_length = 0 if self.primary_error else sum(len(block.text) for block in dump)
        total_length = sum(len(block.text) for block in self.get_blocks())
        return total_length - max(0, dump_length - _MAX_ENVIRONMENT_LENGTH)

    def get_blocks(self, *topics: Topic) -> list[Block]:
        """Return the blocks of `topics`, or of all topics, in document order."""
        sections = (section for section in self.sections if not topics or section.topic in topics)
        return [block for section in sections for block in section.blocks]
