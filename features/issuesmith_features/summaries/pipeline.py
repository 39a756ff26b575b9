"""Produces an issue's summary comment, for the workers, the CLI and the playground."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Protocol

from issuesmith.issues.language import is_english
from issuesmith.issues.parser import parse_issue_body
from issuesmith.issues.schema import Issue, IssueComment, ParsedIssue
from issuesmith_features.summaries import render, titles
from issuesmith_features.summaries.compose import IssueAnalysis, compose_comment
from issuesmith_features.summaries.details import extract_details
from issuesmith_features.summaries.missing_info import find_missing_info, is_vague_report
from issuesmith_features.summaries.skip import (
    MAX_BODY_LENGTH,
    SkipReason,
    get_content_skip_reason,
    get_metadata_skip_reason,
)
from issuesmith_features.summaries.spec import SummaryOptions
from issuesmith_models.registry import BatchSummarizer, IssueSelector
from issuesmith_models.sentence_roles import load_shipped_classifier
from issuesmith_models.summary.prompt import Tags

# A token-like word and few function words make this load the secret and language detectors.
_WARM_UP_BODY = (
    "Weekly customer export stops halfway, leaving partial files behind: `build-2f6c0a71d94e5b38`"
)


class SummaryModels(Protocol):
    @property
    def selector(self) -> IssueSelector: ...

    @property
    def summarizer(self) -> BatchSummarizer: ...

    def summarize_non_english(self, report: ParsedIssue) -> str | None: ...


@dataclass(frozen=True)
class SummaryResult:
    """The result for one issue. Exactly one of `comment` and `skipped` is None."""

    summary: str | None
    comment: str | None
    skipped: SkipReason | None
    suggested_title: str | None = None


@dataclass(frozen=True)
class SummaryRequest:
    issue: Issue
    _: KW_ONLY
    options: SummaryOptions
    templates: Sequence[str] = ()
    is_command: bool = False
    """Set for `/summarize`, and for updating an existing comment."""
    thread: Sequence[IssueComment] = ()
    """The replies whose outcome the comment states."""
    reporter_replies: Sequence[str] = ()
    """Replies that may supply missing information. They are never quoted."""
    always_summary: bool = False
    """Select a summary even if the issue is skipped."""
    always_title: bool = False
    """Generate a title even if the issue is skipped, or its own title is specific."""


def summarize_issues(
    requests: Sequence[SummaryRequest], *, models: SummaryModels
) -> list[SummaryResult]:
    """Summarize each of `requests`. The titles that they need are generated in one batch."""
    issues = [_preprocess_issue(request) for request in requests]
    batch = {
        index: (
            Tags.from_github(issue.request.issue.repo, issue.request.issue.labels),
            issue.report,
        )
        for index, issue in enumerate(issues)
        if issue.report and issue.needs_title
    }
    generated_titles = models.summarizer.summarize_all(list(batch.values())) if batch else []
    raw_titles = dict(zip(batch, generated_titles, strict=True))
    return [issue.build_result(models, raw_titles.get(index)) for index, issue in enumerate(issues)]


def summarize_issue(request: SummaryRequest, *, models: SummaryModels) -> SummaryResult:
    """Summarize one issue."""
    return summarize_issues([request], models=models)[0]


def get_early_skip_reason(request: SummaryRequest) -> SkipReason | None:
    """Return the reason to skip `request` that is known without a model, if there is one."""
    issue = _preprocess_issue(request)
    return None if issue.is_vague_report() else issue.skipped


def warm_up(models: SummaryModels) -> None:
    """Load the selector and the lazily initialized detectors and classifiers."""
    issue = Issue(title="Weekly export leaves partial files", body=_WARM_UP_BODY)
    summarize_issue(SummaryRequest(issue, options=SummaryOptions(), is_command=True), models=models)


@dataclass(frozen=True)
class _PreprocessedIssue:
    """The state before any model runs. `report` is None if the body was not parsed."""

    request: SummaryRequest
    skipped: SkipReason | None
    report: ParsedIssue | None = None
    is_english: bool = False

    @property
    def shows_title(self) -> bool:
        is_enabled = not self.skipped and "title" in self.request.options.parts
        return is_enabled and titles.is_vague_title(self.request.issue)

    @property
    def needs_title(self) -> bool:
        has_input = self.is_english and bool(self.report and self.report.sections)
        return has_input and (self.shows_title or self.request.always_title)

    def build_result(self, models: SummaryModels, raw_title: str | None) -> SummaryResult:
        request, report = self.request, self.report
        is_vague = self.is_vague_report()
        if report is None or (self.skipped and not (is_vague or request.always_summary)):
            return SummaryResult(None, None, self.skipped)
        title = titles.validate_generated_text(raw_title, request.issue, report)
        analysis = self._analyze_issue(report, models, title)
        comment = None
        if is_vague and analysis.missing_items:
            comment = render.render_information_request(analysis.missing_items)
        elif not self.skipped:
            comment = compose_comment(
                analysis,
                request.options.parts,
                thread=request.thread,
                is_command=request.is_command,
            )
        skipped = self.skipped or (
            SkipReason.NOTHING_TO_ADD if report.sections else SkipReason.EMPTY
        )
        return SummaryResult(analysis.summary, comment, None if comment else skipped, title)

    def is_vague_report(self) -> bool:
        """A short report is skipped, unless it is too vague to act on."""
        may_ask = self.is_english and "missing" in self.request.options.parts
        if not (may_ask and self.report and self.skipped == SkipReason.SHORT):
            return False
        return is_vague_report(self.request.issue, self.report, load_shipped_classifier())

    def _analyze_issue(
        self, report: ParsedIssue, models: SummaryModels, title: str | None
    ) -> IssueAnalysis:
        issue = self.request.issue
        selection = models.selector.select(issue.title, report, repo=issue.repo)
        details = extract_details(issue, report, selection)
        roles = load_shipped_classifier() if self.is_english else None
        # Sentences that add little to the title are mostly background, so they need a command.
        quotation = selection.summary if selection.adds_to_title or self.request.is_command else ""
        generated_summary, missing_items = None, tuple[str, ...]()
        if roles:
            replies = self.request.reporter_replies
            missing_items = find_missing_info(issue, report, selection, roles, replies=replies)
        else:
            generated_text = models.summarize_non_english(report)
            generated_summary = titles.validate_generated_text(generated_text, issue, report)
        return IssueAnalysis(
            issue=issue,
            report=report,
            details=details,
            roles=roles,
            summary=generated_summary or quotation or None,
            is_summary_generated=bool(generated_summary),
            suggested_title=title if self.shows_title else None,
            missing_items=missing_items,
        )


def _preprocess_issue(request: SummaryRequest) -> _PreprocessedIssue:
    issue, options = request.issue, request.options
    skipped = get_metadata_skip_reason(issue, options, is_command=request.is_command)
    if (skipped and not request.always_summary) or len(issue.body) > MAX_BODY_LENGTH:
        return _PreprocessedIssue(request, skipped)
    report = parse_issue_body(issue.body, templates=request.templates)
    if not (skipped or request.is_command):
        skipped = get_content_skip_reason(report, options)
    return _PreprocessedIssue(request, skipped, report, is_english(report))
