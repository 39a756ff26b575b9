"""Reads one repository's issues from JSON or JSON Lines, for a replay."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from issuesmith.errors import IssuesmithError
from issuesmith.files import Row, read_numbered_rows
from issuesmith.issues.schema import Issue
from issuesmith_features.triage.record import TriageIssue

_OptionalTime = Annotated[datetime | None, BeforeValidator(lambda value: value or None)]


class _RowMetadata(BaseModel):
    """Keys are lower-cased first. The `gh` command writes `createdAt` and `closedAt`."""

    number: int = Field(ge=0, lt=2**63)
    created_at: _OptionalTime = Field(
        None, validation_alias=AliasChoices("created_at", "createdat")
    )
    closed_at: _OptionalTime = Field(None, validation_alias=AliasChoices("closed_at", "closedat"))


@dataclass(frozen=True)
class Tracker:
    repository: str
    issues: list[TriageIssue]


def read_tracker(path: Path) -> Tracker:
    """Return the issues of `path` in order of creation. Pull requests are skipped.

    Where no row has `created_at`, the numbers give the order.
    """
    issues: dict[int, TriageIssue] = {}
    repository, has_times = "", None
    for location, issue, metadata in _parse_rows(path):
        repository = repository or issue.repo
        if issue.repo and issue.repo.casefold() != repository.casefold():
            raise IssuesmithError(
                f"{location}: repo is {issue.repo!r}, but an earlier row's is {repository!r}; "
                "use one file per repository"
            )
        if has_times is None:
            has_times = metadata.created_at is not None
        if has_times != (metadata.created_at is not None):
            raise IssuesmithError(f'{location}: only some rows have "created_at"; give it in all')
        parsed = TriageIssue(
            number=metadata.number,
            title=issue.title,
            body=issue.body,
            created_at=_get_timestamp(metadata.created_at) or 0.0,
            closed_at=_get_timestamp(metadata.closed_at),
            labels=issue.labels,
        )
        # Pages of an export overlap when an issue is opened during it.
        if issues.setdefault(parsed.number, parsed) != parsed:
            raise IssuesmithError(
                f"{location}: an earlier, different row also has number {parsed.number}"
            )
    if not issues:
        raise IssuesmithError(f"{path} contains no issues")
    return Tracker(repository, sorted(issues.values(), key=lambda i: (i.created_at, i.number)))


def _parse_rows(path: Path) -> Iterator[tuple[str, Issue, _RowMetadata]]:
    for line_number, row in read_numbered_rows(path):
        location = f"{path}:{line_number}"
        try:
            issue = Issue.from_json(row)
            metadata = _RowMetadata.model_validate(_normalize_keys(row))
        except IssuesmithError as error:
            raise IssuesmithError(f"{location}: {error}") from None
        except ValidationError as error:
            first = error.errors()[0]
            raise IssuesmithError(f'{location}: "{first["loc"][0]}": {first["msg"]}') from None
        if not issue.is_pull_request:
            yield location, issue, metadata


def _normalize_keys(row: Row) -> Row:
    return {key.strip().lower(): value for key, value in row.items()}


def _get_timestamp(time: datetime | None) -> float | None:
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else None
