"""The subcommands. Each imports its logic, and its `_io` module, only when it runs."""

from typing import Any

import typer


def build_token_option(help_text: str) -> Any:
    """Build `--token`, which defaults to the same variables as the `gh` command."""
    return typer.Option(envvar=["GITHUB_TOKEN", "GH_TOKEN"], help=help_text)
