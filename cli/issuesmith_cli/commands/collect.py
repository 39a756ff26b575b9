"""`issuesmith collect`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from issuesmith_cli.commands import build_token_option


def run_collect(
    sources: Annotated[
        list[str],
        typer.Argument(help="OWNER/REPO, an organisation or user, or a Bugzilla server's URL."),
    ],
    output_path: Annotated[
        Path, typer.Option("--out", help="The file to write: .jsonl or .jsonl.gz.")
    ] = Path("reports.jsonl.gz"),
    limit: Annotated[
        int | None, typer.Option(min=1, help="Only the newest of each repository or product.")
    ] = None,
    product: Annotated[
        list[str] | None, typer.Option(help="A Bugzilla product. Repeat it for several.")
    ] = None,
    token: Annotated[str | None, build_token_option("A personal token for GitHub.")] = None,
    bugzilla_key: Annotated[
        str | None, typer.Option(envvar="BUGZILLA_API_KEY", help="An API key for Bugzilla.")
    ] = None,
) -> None:
    """Fetch a tracker's reports, to train on.

    Waits out rate limits. After an interruption, the same command resumes.

    Example: issuesmith collect pallets/flask --limit 2000 --out reports.jsonl.gz
    """
    from issuesmith.settings import load_settings
    from issuesmith_training.collect.collection import Request, collect_reports

    request = Request(
        sources=sources,
        out=output_path,
        api_url=load_settings().github_api_url,
        limit=limit,
        products=product or [],
        token=token,
        bugzilla_key=(bugzilla_key or "").strip(),
    )
    report_count = collect_reports(request, partial(typer.echo, err=True))
    typer.echo(f"Wrote {report_count} reports to {output_path}")
