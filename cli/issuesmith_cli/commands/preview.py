"""`issuesmith preview`."""

from pathlib import Path
from typing import Annotated

import typer

from issuesmith_cli.commands import build_token_option


def run_preview(
    repository: Annotated[str, typer.Argument(help="OWNER/REPO, or the repository's URL.")],
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many recent issues.")] = 10,
    as_new: Annotated[
        bool, typer.Option("--as-new", help="Treat closed and locked issues as just opened.")
    ] = False,
    config_path: Annotated[
        Path | None,
        typer.Option("--settings", help="Try this issuesmith.yml in place of the repository's."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One line of JSON per issue.")] = False,
    token: Annotated[
        str | None, build_token_option("A personal token. A public repository needs none.")
    ] = None,
) -> None:
    """Show what the App would write on a repository's recent issues, or why it would skip them.

    Writes nothing, and works before the App is installed.

    Example: issuesmith preview pallets/flask --limit 5
    """
    import asyncio

    from issuesmith.settings import load_settings
    from issuesmith_cli.commands import preview_io
    from issuesmith_models.registry import ModelRegistry

    settings = load_settings()
    models = ModelRegistry(settings)
    sample = asyncio.run(
        preview_io.fetch_sample(
            repository,
            settings.github_api_url,
            token,
            models,
            limit=limit,
            as_new=as_new,
            config_path=config_path,
        )
    )
    preview_io.print_results(sample, models, as_json=as_json)
