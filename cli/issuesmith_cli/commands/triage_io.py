"""Builds the report on a repository's open issues, and prints it or writes it as HTML."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import jinja2
import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID

from issuesmith.github.issues import IssueRecord
from issuesmith.issues.schema import Issue
from issuesmith_cli.batches import iter_results
from issuesmith_cli.github_access import open_repository, read_issue_setup
from issuesmith_cli.output import replace_control_characters
from issuesmith_features.summaries.pipeline import SummaryRequest
from issuesmith_features.summaries.spec import SummaryOptions
from issuesmith_features.summaries.titles import is_vague_title
from issuesmith_features.triage.backlog import (
    BacklogReport,
    IssueLink,
    TitleSuggestion,
    fetch_backlog,
    triage_backlog,
)
from issuesmith_features.triage.indexer import Indexer
from issuesmith_features.triage.spec import LabelOptions
from issuesmith_models.registry import Models


class StepProgress(Progress):
    """One bar for each step on stderr. Without a terminal, one line when a step starts."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        columns = ("{task.description}", BarColumn(), MofNCompleteColumn())
        super().__init__(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._step_ids: dict[str, TaskID] = {}

    def update_step(self, step: str, completed: int, total: int | None) -> None:
        if step not in self._step_ids:
            self._step_ids[step] = self.add_task(step, total=total)
            if self.disable:
                typer.echo(f"{step}...", err=True)
        self.update(self._step_ids[step], completed=completed, total=total)


async def build_report(
    name: str,
    api_url: str,
    token: str | None,
    models: Models,
    *,
    open_limit: int,
    closed_limit: int,
    title_limit: int,
) -> BacklogReport:
    """Triage the newest `open_limit` open issues against those and `closed_limit` closed ones."""
    with StepProgress() as progress:
        async with open_repository(name, api_url, token) as repo:
            setup = await read_issue_setup(repo)
            backlog = await fetch_backlog(
                repo,
                open_limit=open_limit,
                closed_limit=closed_limit,
                on_progress=progress.update_step,
            )
            indexer = Indexer.create_in_memory(repo, setup.templates, lambda: models)
            options = setup.config.get_section(LabelOptions)
            report = await triage_backlog(indexer, backlog, options, progress.update_step)
        vague_issues = [
            issue
            for issue in backlog
            if issue.state == "open" and is_vague_title(Issue.from_api(issue, report.repository))
        ]
        report.titles = _suggest_titles(
            vague_issues[:title_limit], report.repository, setup.templates, models, progress
        )
    return report


def _suggest_titles(
    issues: Sequence[IssueRecord],
    repository: str,
    templates: Sequence[str],
    models: Models,
    progress: StepProgress,
) -> list[TitleSuggestion]:
    requests = [
        SummaryRequest(
            Issue.from_api(issue, repository),
            options=SummaryOptions(),
            templates=templates,
            is_command=True,
        )
        for issue in issues
    ]
    results, suggestions = iter_results(requests, models), []
    for count, issue in enumerate(issues):
        progress.update_step("Writing titles", count, len(issues))
        if title := next(results).suggested_title:
            suggestions.append(TitleSuggestion.from_api(issue, suggested_title=title))
    return suggestions


def print_report(report: BacklogReport) -> None:
    typer.echo(
        f"{report.repository}: {report.open_count:,} open issues, "
        f"compared with each other and with {report.closed_count:,} closed ones."
    )
    typer.secho(f"\nGroups of likely duplicates: {len(report.duplicate_groups):,}", bold=True)
    for group in report.duplicate_groups:
        _print_issue(group.original, suffix=f" ({group.original.state})")
        for duplicate in group.duplicates:
            _print_issue(duplicate, indent=6)
    typer.secho(f"\nLabels for unlabelled issues: {len(report.labels):,}", bold=True)
    for labelled in report.labels:
        _print_issue(labelled, suffix=f"\n      -> {', '.join(labelled.labels)}")
    typer.secho(f"\nBetter titles: {len(report.titles):,}", bold=True)
    for titled in report.titles:
        _print_issue(titled, suffix=f"\n      -> {titled.suggested_title}")


def write_html(report: BacklogReport, path: Path) -> None:
    """Write one page that has no script and loads nothing."""
    source = (files(__package__) / "triage_report.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    path.write_text(template.render(report=report), encoding="utf-8")


def _print_issue(issue: IssueLink, *, indent: int = 2, suffix: str = "") -> None:
    typer.echo(replace_control_characters(f"{' ' * indent}#{issue.number} {issue.title}{suffix}"))
