"""`issuesmith triage`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from issuesmith_cli.commands import build_token_option


def run_triage(
    source: Annotated[
        str,
        typer.Argument(
            help="OWNER/REPO, or its URL. Or a file of one repository's issues: JSON or JSON Lines "
            "with number, title, body, and optionally created_at, closed_at and labels."
        ),
    ],
    as_json: Annotated[
        bool,
        typer.Option("--json", help="The report as JSON. For a file, one line for each issue."),
    ] = False,
    html_path: Annotated[
        Path | None,
        typer.Option("--html", dir_okay=False, help="Also write the report as one HTML page."),
    ] = None,
    open_limit: Annotated[
        int, typer.Option("--limit", min=1, max=100_000, help="How many of the newest open issues.")
    ] = 10_000,
    closed_limit: Annotated[
        int, typer.Option("--closed", min=0, help="How many closed issues to compare them with.")
    ] = 3000,
    title_limit: Annotated[
        int, typer.Option("--titles", min=0, help="How many vague titles to rewrite.")
    ] = 20,
    token: Annotated[
        str | None, build_token_option("A personal token. A small public repository needs none.")
    ] = None,
) -> None:
    """Find duplicates, labels and better titles for a repository's open issues.

    Given a file, replay its issues in order instead. Writes nothing to GitHub.

    Example: issuesmith triage pallets/flask --html report.html
    """
    import asyncio

    from issuesmith.settings import load_settings

    if _is_file_source(source):
        if html_path:
            raise typer.BadParameter("it needs OWNER/REPO, not a file", param_hint="--html")
        _replay_file(Path(source), as_json=as_json)
        return
    if html_path and not html_path.parent.is_dir():
        raise typer.BadParameter(f"{html_path.parent} is not a directory", param_hint="--html")

    from issuesmith_cli.commands import triage_io
    from issuesmith_models.registry import ModelRegistry

    settings = load_settings()
    report = asyncio.run(
        triage_io.build_report(
            source,
            settings.github_api_url,
            token,
            ModelRegistry(settings),
            open_limit=open_limit,
            closed_limit=closed_limit,
            title_limit=title_limit,
        )
    )
    if as_json:
        typer.echo(report.model_dump_json())
    else:
        triage_io.print_report(report)
    if html_path:
        triage_io.write_html(report, html_path)
        typer.echo(f"Wrote {html_path}.", err=True)


def _is_file_source(source: str) -> bool:
    """A mistyped path is reported as a missing file. A checkout at `OWNER/REPO` is no file."""
    from issuesmith.github.repositories import is_full_name

    path = Path(source)
    is_repository = "://" in source or is_full_name(source.strip().removesuffix("/"))
    return not is_repository or path.is_file() or path.suffix in {".json", ".jsonl", ".gz"}


def _replay_file(path: Path, *, as_json: bool) -> None:
    from issuesmith.settings import load_settings
    from issuesmith_features.triage.pipeline import replay_tracker
    from issuesmith_features.triage.tracker_file import read_tracker
    from issuesmith_models.embedding import load_embedder

    tracker = read_tracker(path)
    results = replay_tracker(tracker.issues, load_embedder(load_settings()), tracker.repository)
    duplicate_count = label_count = 0
    # In a terminal, the printed results already show the progress.
    hidden = sys.stdout.isatty() or not sys.stderr.isatty()
    with typer.progressbar(results, len(tracker.issues), file=sys.stderr, hidden=hidden) as bar:
        for result in bar:
            duplicate_count += bool(result.duplicates)
            label_count += bool(result.labels)
            if as_json:
                typer.echo(json.dumps(asdict(result)))
            elif result.duplicates or result.labels:
                typer.echo(_format_result(result.number, result.duplicates, result.labels))
    if not as_json:
        typer.echo(
            f"Issues: {len(tracker.issues):,}. With possible duplicates: {duplicate_count:,}. "
            f"With suggested labels: {label_count:,}."
        )


def _format_result(number: int, duplicates: list[int], labels: list[str]) -> str:
    from issuesmith_cli.output import replace_control_characters

    fields = {"possible duplicates": [f"#{other}" for other in duplicates], "labels": labels}
    parts = (f"{name}: {', '.join(values)}" for name, values in fields.items() if values)
    return replace_control_characters(f"#{number}  {'; '.join(parts)}")
