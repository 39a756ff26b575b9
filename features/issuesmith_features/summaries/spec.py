"""The summaries feature's config section, jobs, routes and slash commands."""

from collections.abc import Iterator
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field

from issuesmith.github.events import CommentEvent, IssueEvent
from issuesmith.github.markers import has_marker
from issuesmith.jobs import CommandJob, IssueJob, IssueOpened
from issuesmith.repository.config import (
    ConfigSection,
    ModeSetting,
    NameList,
    join_choices,
    normalize_keyword,
    normalize_list,
)
from issuesmith_features.command_parser import find_commands
from issuesmith_features.feature import Feature, Route, SlashCommand, create_job

Part = Literal[
    "summary", "title", "observed", "expected", "steps", "error", "environment", "missing"
]
PARTS: tuple[Part, ...] = get_args(Part)
DEFAULT_PARTS: tuple[Part, ...] = ("summary", "title", "error", "environment", "missing")

_PartList = Annotated[
    tuple[Annotated[Part, BeforeValidator(normalize_keyword)], ...],
    Field(min_length=1),
    BeforeValidator(
        normalize_list, json_schema_input_type=Annotated[list[Part], Field(min_length=1)] | Part
    ),
]


class SummaryOptions(ConfigSection):
    """The comment on new issues."""

    error_hints = {  # noqa: RUF012
        "min_length": "write a whole number of characters, such as 400",
        "skip_labels": "list names, like [duplicate, wontfix], with quotes around any such as 'no'",
        "skip_authors": "list logins, like [ann, bob], with quotes around any such as 'no'",
        "parts": f"use {join_choices(PARTS)}",
    }

    mode: ModeSetting = Field(
        default="auto",
        description="auto: on new issues and on /summarize. command: on /summarize. off: never.",
    )
    min_length: int = Field(
        default=400,
        ge=0,
        strict=True,
        description="Skip issues with fewer characters of the reporter's own words.",
    )
    skip_labels: NameList = Field(default=(), description="Skip issues with one of these labels.")
    skip_authors: NameList = Field(default=(), description="Skip issues by these logins.")
    skip_maintainers: bool = Field(
        default=True, description="Skip issues by the repository's own maintainers."
    )
    parts: _PartList = Field(
        default=DEFAULT_PARTS, description="The parts that the comment may show."
    )

    def skips_label(self, label: str) -> bool:
        """Return whether `skip_labels` contains `label`, ignoring case."""
        return label.casefold() in {name.strip().casefold() for name in self.skip_labels}

    def skips_author(self, login: str) -> bool:
        """Return whether `skip_authors` contains `login`, ignoring case and a leading `@`."""
        logins = {name.strip().removeprefix("@").casefold() for name in self.skip_authors}
        return login.casefold() in logins


class IssueEdited(IssueJob):
    kind: Literal["issue_edited"] = "issue_edited"


class ReplyChanged(IssueJob):
    """A user's comment, which the summary may quote, was edited or deleted."""

    kind: Literal["reply_changed"] = "reply_changed"
    comment_id: int


class ReporterReplied(IssueJob):
    """The issue's author added a reply, which may supply missing information."""

    kind: Literal["reporter_replied"] = "reporter_replied"


class CommentDeleted(IssueJob):
    """A user deleted a bot's comment that has the summary marker."""

    is_urgent = True

    kind: Literal["comment_deleted"] = "comment_deleted"
    author: str


class SummarizeCommand(CommandJob):
    kind: Literal["summarize_command"] = "summarize_command"


class RetitleCommand(CommandJob):
    kind: Literal["retitle_command"] = "retitle_command"


_SUMMARIZE = SlashCommand("summarize", SummarizeCommand)


def _route_issue(event: IssueEvent, delivery: str) -> Iterator[IssueJob]:
    is_transferred = event.changes is not None and event.changes.old_issue is not None
    if event.action == "edited":
        yield create_job(IssueEdited, event, delivery)
    elif not is_transferred:
        yield create_job(IssueOpened, event, delivery)


def _route_comment(event: CommentEvent, delivery: str) -> Iterator[IssueJob]:
    author = event.comment.user
    if author is None or not author.is_bot:
        if event.issue.pull_request is None:
            yield create_job(ReplyChanged, event, delivery, comment_id=event.comment.id)
    elif event.action == "deleted" and has_marker(event.comment.body or ""):
        is_own_deletion = event.sender is not None and event.sender.login == author.login
        if not is_own_deletion:
            yield create_job(CommentDeleted, event, delivery, author=author.login)


def _route_new_comment(event: CommentEvent, delivery: str) -> Iterator[IssueJob]:
    author, issue = event.comment.user, event.issue
    if author is None or author != issue.user or author.is_bot or issue.pull_request is not None:
        return
    # The /summarize job reads the replies itself.
    if not find_commands(event.comment.body or "", {_SUMMARIZE.name: _SUMMARIZE}):
        yield create_job(ReporterReplied, event, delivery)


SUMMARIES = Feature(
    package="issuesmith_features.summaries",
    config_sections={"summaries": SummaryOptions},
    job_types=(
        IssueOpened,
        IssueEdited,
        ReplyChanged,
        ReporterReplied,
        CommentDeleted,
        SummarizeCommand,
        RetitleCommand,
    ),
    routes=(
        Route("issues", ("opened", "edited"), IssueEvent, _route_issue),
        Route("issue_comment", ("edited", "deleted"), CommentEvent, _route_comment),
        Route("issue_comment", ("created",), CommentEvent, _route_new_comment),
    ),
    commands=(_SUMMARIZE, SlashCommand("retitle", RetitleCommand)),
)
