"""Reports as training reads them, from `collect`'s rows or a tracker's CSV export."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from issuesmith.errors import IssuesmithError
from issuesmith.files import read_numbered_rows
from issuesmith_models.summary.prompt import Tags
from issuesmith_training.rows import normalize_column_name, read_numbered_csv

# Each field's column names in GitHub, GitLab, Bugzilla, Jira and Redmine exports.
COLUMNS = {
    "title": ("title", "summary", "short desc", "subject", "issue title"),
    "body": ("body", "description", "issue body", "issue description"),
    "summary": ("summary",),
    "tracker": ("tracker",),
    "repo": ("repo", "repository", "project", "project name", "project key", "product"),
    "number": ("number", "issue key", "key", "bug id", "issue id", "id"),
    "labels": ("labels", "label", "tags", "keywords"),
    "product": ("product",),
    "component": ("component", "component/s", "components", "category"),
    "importance": ("importance", "priority", "severity"),
}
NO_BODY_HINT = (
    "Export all fields. Bugzilla and GitHub export no descriptions: use `issuesmith collect`."
)


@dataclass(frozen=True, kw_only=True)
class ReportRow:
    title: str
    body: str
    summary: str = ""
    """The reference: the title without leading tags."""
    tracker: str = ""
    repo: str = ""
    number: str = ""
    labels: tuple[str, ...] = ()
    product: str = ""
    component: str = ""
    importance: str = ""

    def build_tags(self, *, labelled: bool) -> Tags:
        """Build the prompt tags. Without `labelled`, a GitHub issue's labels are omitted."""
        github_tags = Tags.from_github(self.repo, self.labels if labelled else ())
        if self.tracker.lower() == "github" and not labelled:
            return github_tags
        return Tags(
            product=self.product or github_tags.product,
            component=self.component or github_tags.component,
            importance=self.importance or github_tags.importance,
        )


def read_reports(path: Path) -> Iterator[ReportRow]:
    """Yield the reports in the JSON or CSV file `path`, skipping pull requests."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".csv", ".tsv", ".txt"):
        rows: Iterator[tuple[int, Mapping[str, Any]]]
        rows = read_numbered_csv(
            path, required_columns=(COLUMNS["title"], COLUMNS["body"]), hint=NO_BODY_HINT
        )
    elif suffix in (".jsonl", ".ndjson", ".json"):
        rows = read_numbered_rows(path)
    else:
        raise IssuesmithError(
            f"{path}: reports are read from .jsonl, .json, .csv or .tsv, plain or .gz."
        )
    for number, row in rows:
        cells = {normalize_column_name(name): value for name, value in row.items()}
        if not isinstance(cells.get("pull request"), dict):
            yield _parse_row(cells, f"{path}:{number}")


def _parse_row(cells: Mapping[str, Any], location: str) -> ReportRow:
    for field in ("title", "body"):
        if cells.keys().isdisjoint(COLUMNS[field]):
            raise IssuesmithError(f"{location}: the row has no {field}; add one, or null for none.")
    values = {
        field: next(filter(None, (_unwrap_value(cells.get(name)) for name in names)), "")
        for field, names in COLUMNS.items()
    }
    if "title" not in cells:  # Jira's Summary is a title as it was typed, with its tags.
        values["summary"] = ""
    labels = values.pop("labels")
    if isinstance(labels, str):
        labels = labels.replace(";", ",").split(",")
    if not isinstance(labels, list):
        raise IssuesmithError(f"{location}: labels must be a list.")
    names = (
        _parse_text(_unwrap_value(label), f"{location}: each label") for label in labels if label
    )
    texts = {field: _parse_text(value, f"{location}: {field}") for field, value in values.items()}
    return ReportRow(labels=tuple(filter(None, names)), **texts)


def _unwrap_value(value: Any) -> Any:
    """Trackers write a label or a repository as an object, and pandas writes 7.0 and NaN."""
    if isinstance(value, float):
        return f"{value:.0f}" if math.isfinite(value) else ""
    return value.get("name", value) if isinstance(value, dict) else value


def _parse_text(value: object, location: str) -> str:
    if not isinstance(value, str | int):
        raise IssuesmithError(f"{location} must be text.")
    # JSON can contain an unpaired surrogate, which tokenizers reject.
    return "\n".join(str(value).encode(errors="ignore").decode().splitlines()).strip()
