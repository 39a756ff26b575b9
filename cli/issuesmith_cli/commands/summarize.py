"""`issuesmith summarize`."""

from pathlib import Path
from typing import Annotated

import typer

from issuesmith_cli.commands import build_token_option


def run_summarize(
    source: Annotated[
        str,
        typer.Argument(
            help="A Markdown file, JSON or JSON Lines of issues, an issue's URL, "
            "or - for standard input."
        ),
    ],
    as_json: Annotated[
        bool,
        typer.Option(
            "--json", help="One line per issue: summary, suggested_title, comment, skipped."
        ),
    ] = False,
    title: Annotated[str | None, typer.Option(help="The title of a Markdown issue.")] = None,
    is_command: Annotated[
        bool,
        typer.Option(
            "--asked", help="As for /summarize: on short and closed issues too, with the thread."
        ),
    ] = False,
    config_path: Annotated[
        Path | None,
        typer.Option("--settings", help="Use this issuesmith.yml, as in `preview`."),
    ] = None,
    token: Annotated[
        str | None, build_token_option("A personal token, for an issue in a private repository.")
    ] = None,
) -> None:
    """Show the comment that the App would write on an issue, or why it would skip it.

    Posts nothing.

    Example: issuesmith summarize report.md --title "Export fails"
    """
    from issuesmith.settings import load_settings
    from issuesmith_cli.commands import summarize_io
    from issuesmith_models.registry import ModelRegistry

    settings = load_settings()
    issues = summarize_io.read_source(
        source, settings.github_api_url, token, is_command=is_command, config_path=config_path
    )
    summarize_io.print_results(
        issues, ModelRegistry(settings), title=title, is_command=is_command, as_json=as_json
    )
