"""Selects the lines of the summary comment, and decides whether they justify posting it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from issuesmith.github.markers import CommentMarker
from issuesmith.issues.extraction import RoleScorer, extract_expected, extract_observed
from issuesmith.issues.schema import Issue, IssueComment, ParsedIssue
from issuesmith.text.grounding import find_ungrounded_terms
from issuesmith.text.tokenization import is_common_word, split_words
from issuesmith_features.summaries import render
from issuesmith_features.summaries.details import IssueDetails
from issuesmith_features.summaries.render import Line
from issuesmith_features.summaries.spec import Part
from issuesmith_features.summaries.steps import extract_steps
from issuesmith_features.summaries.thread import extract_thread_updates


@dataclass(frozen=True, kw_only=True)
class IssueAnalysis:
    """Everything that a comment can show. `roles` is None for a report that is not in English."""

    issue: Issue
    report: ParsedIssue
    details: IssueDetails
    roles: RoleScorer | None
    summary: str | None
    is_summary_generated: bool
    suggested_title: str | None
    missing_items: tuple[str, ...]


def compose_comment(
    analysis: IssueAnalysis,
    parts: Sequence[Part],
    *,
    thread: Sequence[IssueComment] = (),
    is_command: bool = False,
) -> str | None:
    """Return the comment. Unless `is_command`, it needs a line that adds to the title."""
    is_bug = analysis.details.issue_type not in ("feature", "question")
    lines = [
        Line(quotation.label, (quotation.text,), quotation.speaker)
        for quotation in extract_thread_updates(analysis.issue, thread, is_bug=is_bug)
    ]
    lines += [line for part, line in _build_lines(analysis, parts) if part in parts]
    supporting_labels = {render.ENVIRONMENT} if "summary" in parts else set()
    if not lines or (not is_command and all(line.label in supporting_labels for line in lines)):
        return None
    return render.render_comment(lines, _build_marker(analysis, lines))


def _build_lines(analysis: IssueAnalysis, parts: Sequence[Part]) -> Iterator[tuple[Part, Line]]:
    if analysis.summary:
        yield "summary", Line(render.SUMMARY, (analysis.summary,))
    source = analysis.issue.visible_text
    for part, line in _extract_quotations(analysis, parts):
        grounded = [text for text in line.segments if not find_ungrounded_terms(text, source)]
        has_gap = line.label == render.STEPS and len(grounded) < len(line.segments)
        if grounded and not has_gap:
            yield part, replace(line, segments=tuple(grounded))
    if analysis.suggested_title:
        yield "title", Line(render.SUGGESTED_TITLE, (analysis.suggested_title,))
    if analysis.missing_items:
        yield "missing", Line(render.MISSING, analysis.missing_items)


def _extract_quotations(
    analysis: IssueAnalysis, parts: Sequence[Part]
) -> Iterator[tuple[Part, Line]]:
    report, details, title = analysis.report, analysis.details, analysis.issue.title
    summary = (analysis.summary or "") if "summary" in parts else ""
    roles = analysis.roles if details.issue_type == "bug" else None
    observed: tuple[str, ...] = ()
    expected: tuple[str, ...] = ()
    if "observed" in parts:
        shown_texts = (summary, details.error or "")
        observed = extract_observed(report, roles, title=title, shown_texts=shown_texts)
        yield "observed", Line(render.OBSERVED, _remove_shown(observed, summary))
    if details.error and not any(_contains_words(text, details.error) for text in (title, summary)):
        yield "error", Line(render.ERROR, (details.error,))
    if "expected" in parts:
        expected = extract_expected(report, roles, shown_texts=(title, summary, *observed))
        yield "expected", Line(render.EXPECTED, _remove_shown(expected, summary))
    if "steps" in parts:
        steps = extract_steps(report, roles, shown_texts=(summary, *observed, *expected))
        yield "steps", Line(render.STEPS, steps)
    yield "environment", Line(render.ENVIRONMENT, details.environment)
    if details.last_working_version:
        yield "environment", Line(render.LAST_WORKING_VERSION, (details.last_working_version,))


def _remove_shown(sentences: tuple[str, ...], summary: str) -> tuple[str, ...]:
    """Drop all of `sentences` if `summary` has one, since the rest may not read alone."""
    return () if any(_contains_words(summary, text) for text in sentences) else sentences


def _contains_words(text: str, fragment: str) -> bool:
    return set(split_words(fragment)) <= set(split_words(text))


def _build_marker(analysis: IssueAnalysis, lines: Sequence[Line]) -> CommentMarker:
    generated_words = {
        word
        for line in lines
        if line.label in (render.SUMMARY, render.SUGGESTED_TITLE)
        for word in split_words(line.segments[0])
        if not is_common_word(word)
    }
    own_words = generated_words - set(split_words(analysis.issue.visible_text))
    return CommentMarker(
        own_words=tuple(sorted(own_words)), is_summary_quoted=not analysis.is_summary_generated
    )
