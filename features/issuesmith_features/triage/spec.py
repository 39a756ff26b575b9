"""The triage feature's config sections, jobs, routes and `/duplicates`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field

from issuesmith.github.events import InstallationEvent, IssueEvent
from issuesmith.jobs import CommandJob, IssueJob, Queue, RepositoryJob
from issuesmith.repository.config import (
    Config,
    ConfigSection,
    Mode,
    NameList,
    normalize_keyword,
    normalize_mode,
)
from issuesmith_features.feature import Feature, Route, SlashCommand, create_job

LabelMode = Literal["suggest", "apply", "off"]


def _normalize_label_mode(value: object) -> object:
    """`on` enables labels in the mode that writes none."""
    return "suggest" if normalize_mode(value) == "auto" else normalize_mode(value)


class DuplicateOptions(ConfigSection):
    """Possible duplicates of new issues."""

    mode: Annotated[
        Mode | None,
        BeforeValidator(normalize_mode, json_schema_input_type=Mode | Literal["on"] | bool | None),
    ] = Field(
        default=None,
        description="auto: on new issues and on /duplicates. command: on /duplicates. off: never. "
        "Unless set, it follows summaries.mode.",
    )


class LabelOptions(ConfigSection):
    """Labels for new issues, learned from the repository's labelled issues."""

    error_hints = {  # noqa: RUF012
        "allowed": "list names, like [bug, docs], with quotes around any such as 'no'"
    }

    mode: Annotated[
        LabelMode | None,
        BeforeValidator(
            _normalize_label_mode,
            json_schema_input_type=LabelMode | Literal["on", "auto"] | bool | None,
        ),
    ] = Field(
        default=None,
        description="suggest: name them in a comment that is posted anyway. apply: add them. "
        "off: neither. Unless set, it is suggest if summaries.mode is auto, and otherwise off.",
    )
    allowed: NameList | None = Field(
        default=None, description="Use only these labels. Unless set, any."
    )

    def allows_label(self, label: str) -> bool:
        """Return whether `allowed` is unset or contains `label`, ignoring case."""
        return self.allowed is None or label.lower() in map(normalize_keyword, self.allowed)


@dataclass(frozen=True)
class TriageModes:
    duplicates: Mode
    labels: LabelMode

    @classmethod
    def from_config(cls, config: Config, comment_mode: Mode) -> Self:
        """Resolve the modes that `config` leaves unset from `comment_mode`."""
        default_label_mode: LabelMode = "suggest" if comment_mode == "auto" else "off"
        return cls(
            config.get_section(DuplicateOptions).mode or comment_mode,
            config.get_section(LabelOptions).mode or default_label_mode,
        )

    @property
    def needs_index(self) -> bool:
        return (self.duplicates, self.labels) != ("off", "off")


class IndexRepository(RepositoryJob):
    """Index one page of issues, and enqueue the job for the next page."""

    initial_queue = Queue.MODEL
    is_background = True

    kind: Literal["index_repository"] = "index_repository"

    @property
    def lock_key(self) -> str:
        return f"{self.repository_id}:index"


class UpdateIndex(IssueJob):
    """Update or remove an issue's entry, if its repository has an index."""

    is_background = True

    kind: Literal["update_index", "remove_from_index"]

    @property
    def lock_key(self) -> str:
        return f"{self.repository_id}:index:{self.number}"


class LabelIssue(IssueJob):
    initial_queue = Queue.MODEL

    kind: Literal["label_issue"] = "label_issue"


class DuplicatesCommand(CommandJob):
    kind: Literal["duplicates_command"] = "duplicates_command"


_ISSUE_ACTIONS = ("opened", "edited", "closed", "reopened", "labeled", "unlabeled")
_REMOVAL_ACTIONS = ("deleted", "transferred")


def _route_issue(event: IssueEvent, delivery: str) -> Iterator[IssueJob]:
    is_transferred = event.changes is not None and event.changes.old_issue is not None
    if event.action != "opened" or is_transferred:  # A hook on `IssueOpened` handles the rest.
        kind = "remove_from_index" if event.action in _REMOVAL_ACTIONS else "update_index"
        yield create_job(UpdateIndex, event, delivery, kind=kind)


def _route_repositories(event: InstallationEvent, delivery: str) -> Iterator[IndexRepository]:
    for repository in event.repositories or event.repositories_added:
        fields = {"repository_id": repository.id, "repository": repository.full_name}
        yield create_job(IndexRepository, event, delivery, **fields)


TRIAGE = Feature(
    package="issuesmith_features.triage",
    config_sections={"duplicates": DuplicateOptions, "labels": LabelOptions},
    job_types=(IndexRepository, UpdateIndex, LabelIssue, DuplicatesCommand),
    routes=(
        Route("issues", _ISSUE_ACTIONS + _REMOVAL_ACTIONS, IssueEvent, _route_issue),
        Route("installation", ("created",), InstallationEvent, _route_repositories),
        Route("installation_repositories", ("added",), InstallationEvent, _route_repositories),
    ),
    commands=(SlashCommand("duplicates", DuplicatesCommand),),
)
