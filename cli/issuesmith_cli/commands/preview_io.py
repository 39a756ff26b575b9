"""Fetches a repository's recent issues, and prints what the App would do with each."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import typer

from issuesmith.github.client import PAGE_SIZE
from issuesmith.github.issues import IssueRecord, list_recent_issues
from issuesmith.github.repositories import RepositoryInfo
from issuesmith.issues.schema import Author, Issue
from issuesmith.repository.permissions import MAX_THREAD_LOOKUPS, find_writers
from issuesmith_cli.batches import dump_result, iter_results, read_local_config
from issuesmith_cli.github_access import open_repository, read_issue_setup
from issuesmith_cli.output import print_comment, replace_control_characters
from issuesmith_features.summaries.pipeline import SummaryModels, SummaryRequest, SummaryResult
from issuesmith_features.summaries.rules import insert_sections
from issuesmith_features.summaries.skip import get_comment_skip_reason
from issuesmith_features.summaries.spec import SummaryOptions
from issuesmith_features.triage import queries
from issuesmith_features.triage.handlers import DUPLICATES_SECTION, LABELS_SECTION
from issuesmith_features.triage.indexer import Indexer
from issuesmith_features.triage.render import render_duplicates, render_labels
from issuesmith_features.triage.spec import LabelOptions, TriageModes
from issuesmith_models.registry import Models

# Each page is one request, for 100 issues and pull requests.
INDEXED_PAGE_COUNT = 10


@dataclass(frozen=True)
class SampleIssue:
    record: IssueRecord
    request: SummaryRequest
    duplicates: Sequence[IssueRecord] = ()
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class Sample:
    info: RepositoryInfo
    modes: TriageModes
    issues: list[SampleIssue]


async def fetch_sample(
    name: str,
    api_url: str,
    token: str | None,
    models: Models,
    *,
    limit: int,
    as_new: bool,
    config_path: Path | None,
) -> Sample:
    """Fetch and triage `limit` recent issues. `config_path` replaces the repository's config."""
    override = read_local_config(config_path) if config_path else None
    async with open_repository(name, api_url, token) as repo:
        setup = await read_issue_setup(repo, override)
        options = setup.config.get_section(SummaryOptions)
        # GitHub lists pull requests among the issues, and they often outnumber them.
        records = await list_recent_issues(repo, limit, scan=max(10 * limit, 5 * PAGE_SIZE))
        authors = dict.fromkeys(map(Author.from_api, records))
        logins = [author.login for author in authors if not (author.is_maintainer or author.is_bot)]
        writers = await find_writers(repo, logins[:MAX_THREAD_LOOKUPS]) if token else set()
        issues = []
        for record in records:
            issue = Issue.from_api(record, repo.info.full_name, writers)
            issue = replace(issue, closed=False, locked=False) if as_new else issue
            request = SummaryRequest(issue, options=options, templates=setup.templates)
            issues.append(SampleIssue(record, request))
        modes = TriageModes.from_config(setup.config, options.mode)
        indexer = Indexer.create_in_memory(repo, setup.templates, lambda: models)
        label_options = setup.config.get_section(LabelOptions)
        return Sample(repo.info, modes, await _triage_issues(issues, indexer, modes, label_options))


async def _triage_issues(
    issues: list[SampleIssue], indexer: Indexer, modes: TriageModes, label_options: LabelOptions
) -> list[SampleIssue]:
    eligible = [
        issue
        for issue in issues
        if not get_comment_skip_reason(issue.request.issue, issue.request.options)
    ]
    if not eligible or (modes.duplicates != "auto" and modes.labels == "off"):
        return issues
    typer.echo("Indexing recent issues, to find duplicates and labels...", err=True)
    await indexer.index_pages(INDEXED_PAGE_COUNT)
    allowed_labels = await queries.list_allowed_labels(indexer.repo, label_options)
    triaged = {}
    for each in eligible:
        issue, record = each.request.issue, await indexer.index_issue(each.record)
        duplicates, labels = [], []
        if modes.duplicates == "auto":
            duplicates = await queries.find_duplicates(indexer, issue, record)
        if modes.labels != "off":
            labels = await queries.suggest_labels(indexer, issue, record, allowed_labels)
        triaged[record.number] = replace(each, duplicates=duplicates, labels=labels)
    return [triaged.get(issue.record.number, issue) for issue in issues]


def print_results(sample: Sample, models: SummaryModels, *, as_json: bool) -> None:
    """Print each result to stdout, and the totals to stderr."""
    if not sample.issues:
        typer.echo(f"{sample.info.full_name} has no recent issues.", err=True)
        return
    requests = [issue.request for issue in sample.issues]
    comment_count = 0
    for issue, summary in zip(sample.issues, iter_results(requests, models), strict=True):
        result = _add_triage_sections(summary, issue, sample.modes)
        if as_json:
            _print_json(issue, result)
        else:
            _print_text(
                issue.record, result, issue.labels if sample.modes.labels == "apply" else ()
            )
        comment_count += result.comment is not None
    lines = [f"{comment_count} of {len(sample.issues)} recent issues would get a comment."]
    if closed_count := sum(request.issue.closed or request.issue.locked for request in requests):
        lines.append(f"{closed_count} closed or locked: --as-new treats them as just opened.")
    if sample.info.archived:
        lines.append("The repository is archived, so the App could not post.")
    typer.echo(" ".join([*lines, "Nothing was written."]), err=True)


def _add_triage_sections(
    result: SummaryResult, issue: SampleIssue, modes: TriageModes
) -> SummaryResult:
    if not (result.comment or issue.duplicates):
        return result
    texts = {
        DUPLICATES_SECTION: render_duplicates(issue.duplicates),
        LABELS_SECTION: render_labels(issue.labels if modes.labels == "suggest" else ()),
    }
    comment = insert_sections(result.comment, {key: text for key, text in texts.items() if text})
    return replace(result, comment=comment, skipped=None)


def _print_text(record: IssueRecord, result: SummaryResult, added_labels: Sequence[str]) -> None:
    typer.secho(
        f"#{record.number} {replace_control_characters(' '.join(record.title.split()))}", bold=True
    )
    if result.skipped:
        typer.secho(f"  Skipped: {result.skipped.explanation}.", dim=True)
    if result.comment:
        print_comment(result.comment)
    if added_labels:
        typer.echo(replace_control_characters(f"  Labels to add: {', '.join(added_labels)}"))
    typer.echo()


def _print_json(issue: SampleIssue, result: SummaryResult) -> None:
    record = issue.record
    fields = {"number": record.number, "title": record.title, "url": record.html_url}
    triage = {"duplicates": [other.number for other in issue.duplicates], "labels": issue.labels}
    typer.echo(json.dumps(fields | dump_result(result) | triage))
