"""Scores a system's predictions against the reference labels, as percentages."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from issuesmith.text.markdown import render_plain_text
from issuesmith_training.evaluation.metrics import compute_rouge_per_row
from issuesmith_training.selection.data import LabelledIssue
from issuesmith_training.selection.targets import is_same_quotation


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """One system's output for one issue."""

    sentences: tuple[str, ...]
    has_comment: bool
    error_line: str | None
    issue_type: str
    failing_versions: tuple[str, ...]
    last_working_version: str | None = None
    is_version_missing: bool = False


def compute_metrics(
    issues: Sequence[LabelledIssue], predictions: Sequence[Prediction]
) -> dict[str, float | None]:
    """Return each metric by name. It is None where no row counts toward it."""
    pairs = list(zip(issues, predictions, strict=True))
    summaries = [" ".join(prediction.sentences) for prediction in predictions]
    rouge_l = compute_rouge_per_row(summaries, [issue.summary for issue in issues])["rougeL"]
    return {
        "comment_share": _get_percentage(prediction.has_comment for prediction in predictions),
        "rougeL": round(fmean(rouge_l), 1),
        "key_sentence_hit_rate": _get_percentage(
            any(
                is_same_quotation(text, render_plain_text(issue.key_sentence))
                for text in prediction.sentences
            )
            for issue, prediction in pairs
            if issue.key_sentence
        ),
        "type_accuracy": _get_percentage(
            issue.type == prediction.issue_type for issue, prediction in pairs
        ),
        "error_line_recall": _get_percentage(
            _is_same_error(issue, prediction) for issue, prediction in pairs if issue.error_line
        ),
        "error_line_precision": _get_percentage(
            _is_same_error(issue, prediction)
            for issue, prediction in pairs
            if prediction.error_line
        ),
        "failing_version_recall": _get_percentage(
            hit
            for issue, prediction in pairs
            for hit in _match_versions(issue.environment, prediction.failing_versions)
        ),
        "failing_version_precision": _get_percentage(
            hit
            for issue, prediction in pairs
            for hit in _match_versions(prediction.failing_versions, issue.environment)
        ),
        "working_version_recall": _get_percentage(
            hit
            for issue, prediction in pairs
            for hit in _match_versions(
                [issue.last_working_version], [prediction.last_working_version]
            )
        ),
        "working_version_precision": _get_percentage(
            hit
            for issue, prediction in pairs
            for hit in _match_versions(
                [prediction.last_working_version], [issue.last_working_version]
            )
        ),
        "working_version_shown_as_failing": _get_percentage(
            hit
            for issue, prediction in pairs
            for hit in _match_versions([issue.last_working_version], prediction.failing_versions)
        ),
        "missing_version_recall": _get_percentage(
            prediction.is_version_missing
            for issue, prediction in pairs
            if "version" in issue.missing
        ),
        "missing_version_precision": _get_percentage(
            "version" in issue.missing
            for issue, prediction in pairs
            if prediction.is_version_missing
        ),
    }


def _is_same_error(issue: LabelledIssue, prediction: Prediction) -> bool:
    return is_same_quotation(issue.error_line or "", prediction.error_line or "")


def _match_versions(entries: Sequence[str | None], others: Sequence[str | None]) -> list[bool]:
    """For each of `entries` that has a number, return whether one of `others` has that number."""
    other_numbers = set().union(*map(_extract_numbers, others))
    return [numbers[0] in other_numbers for numbers in map(_extract_numbers, entries) if numbers]


def _extract_numbers(entry: str | None) -> list[str]:
    """Return the numbers of `entry`, the longest first. A commit counts by its first 7 digits."""
    matches = re.finditer(r"\b((?=[a-f]*\d)[0-9a-f]{7})[0-9a-f]*\b|\d+(?:\.\d+)*", entry or "")
    return sorted((match[1] or match[0] for match in matches), key=len, reverse=True)


def _get_percentage(outcomes: Iterable[bool]) -> float | None:
    outcome_list = list(outcomes)
    return round(100 * fmean(outcome_list), 1) if outcome_list else None
