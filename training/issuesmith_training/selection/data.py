"""Reads labelled reports: an issue with a reference summary and the facts to extract."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from issuesmith.errors import IssuesmithError
from issuesmith.files import read_rows
from issuesmith.issues.parser import parse_issue_body
from issuesmith.issues.schema import Section
from issuesmith_models.selection.heads import IssueType


class LabelledIssue(BaseModel, frozen=True):
    """One row of a data file. `key_sentence` and `error_line` are quotations from `body`."""

    title: str
    body: str
    repo: str = ""
    type: IssueType
    summary: str
    adds_to_title: bool = True
    key_sentence: str | None = None
    error_line: str | None = None
    environment: tuple[str, ...] = ()
    last_working_version: str | None = None
    missing: tuple[Literal["steps", "version"], ...] = ()


@dataclass(frozen=True)
class ParsedSample:
    """Augmentation edits `sections` and the labels, and leaves `labels.body` as it was."""

    labels: LabelledIssue
    sections: tuple[Section, ...]


def read_labelled_issues(path: Path) -> Iterator[LabelledIssue]:
    """Yield the rows of `path`, and name the first row that lacks a label."""
    for row_number, row in enumerate(read_rows(path), 1):
        try:
            yield LabelledIssue.model_validate(row)
        except ValidationError as error:
            first_error = error.errors()[0]
            field = ".".join(map(str, first_error["loc"]))
            raise IssuesmithError(
                f"{path}: row {row_number}: {field}: {first_error['msg']}"
            ) from None


def read_training_issues(paths: Sequence[Path]) -> list[LabelledIssue]:
    """Read each file, and of a directory only its `train.*` files."""
    files = [file for p in paths for file in (sorted(p.glob("train.*")) if p.is_dir() else [p])]
    issues = [issue for file in files for issue in read_labelled_issues(file)]
    if not issues:
        raise IssuesmithError(f"There is no labelled issue in {', '.join(map(str, paths))}.")
    return issues


def parse_sample(labels: LabelledIssue) -> ParsedSample:
    """Parse the body as serving does."""
    return ParsedSample(labels, parse_issue_body(labels.body).sections)
