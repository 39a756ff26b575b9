"""`issuesmith action`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer


def run_action(
    state_path: Annotated[
        Path | None,
        typer.Option("--state", dir_okay=False, help="Load the state from this file, and save it."),
    ] = None,
    stage: Annotated[
        Literal["all", "quick", "model"],
        typer.Option(help="quick stops at the first job that needs a model; model resumes there."),
    ] = "all",
) -> None:
    """Handle one GitHub Actions event in this process, with no server, Redis or App.

    It reads GITHUB_TOKEN and the runner's GITHUB_* variables. The exit status is 1 if a job fails.

    Example: GITHUB_TOKEN=... issuesmith action
    """
    from issuesmith_cli.action.runner import run_stage

    if stage != "all" and state_path is None:
        raise typer.BadParameter(f"--stage {stage} requires --state")
    raise typer.Exit(run_stage(os.environ, stage, state_path))
