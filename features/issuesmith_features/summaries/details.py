"""Combines the selector's choices with the parsed formats: the error line and the versions."""

from dataclasses import dataclass

from issuesmith.issues.classification import classify_by_tags
from issuesmith.issues.environment import (
    extract_environment,
    find_last_working_version,
    merge_environments,
)
from issuesmith.issues.errors import find_error_candidates, is_expected_output, is_secondary_error
from issuesmith.issues.schema import Issue, ParsedIssue
from issuesmith.text.tokenization import split_words
from issuesmith_models.selection import Selection

# From this rank on, a line is in a known error format, and needs no confirmation by the model.
MIN_KNOWN_FORMAT_RANK = 3
# Chosen on validation reports.
MIN_ERROR_PROBABILITY = 0.5
MIN_OVERRIDE_PROBABILITY = 0.8
MAX_PARSED_VERSIONS = 3


@dataclass(frozen=True)
class IssueDetails:
    issue_type: str
    error: str | None = None
    environment: tuple[str, ...] = ()
    last_working_version: str | None = None


def extract_details(issue: Issue, report: ParsedIssue, selection: Selection) -> IssueDetails:
    """Return the type, error and versions of `issue`. A feature request has only its type."""
    issue_type = classify_by_tags(issue) or selection.issue_type
    if issue_type == "feature":
        return IssueDetails(issue_type)
    last_working = find_last_working_version(report) or selection.last_working_version
    entries = [
        *extract_environment(report, issue.repo)[:MAX_PARSED_VERSIONS],
        *selection.failing_versions,
    ]
    environment = merge_environments(entries, report, last_working)
    error = _select_error(report, selection)
    if error and is_expected_output(error, report.sections):
        error = None
    return IssueDetails(issue_type, error, environment, last_working)


def _select_error(report: ParsedIssue, selection: Selection) -> str | None:
    """Prefer an error in a known format, unless the selector is confident of another line."""
    candidates = find_error_candidates(report.sections)
    known_errors = [
        candidate.text for candidate in candidates if candidate.rank >= MIN_KNOWN_FORMAT_RANK
    ]
    selected = selection.error_line
    min_probability = MIN_OVERRIDE_PROBABILITY if known_errors else MIN_ERROR_PROBABILITY
    if (
        not selected
        or is_secondary_error(selected)
        or selection.error_probability < min_probability
    ):
        return next(iter(known_errors), None)
    # The parsed form of the same error may span several lines.
    selected_words = set(split_words(selected))
    supersets = (text for text in known_errors if selected_words <= set(split_words(text)))
    return next(supersets, selected)
