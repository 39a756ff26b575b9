"""`issuesmith doctor`."""

import os
from typing import Annotated

import typer

_LEVEL_COLORS = {"ok": "green", "warn": "yellow", "FAIL": "red"}


def run_doctor(
    probe: Annotated[
        bool,
        typer.Option(
            "--probe", help="Check only that a worker on this host takes jobs. For containers."
        ),
    ] = False,
) -> None:
    """Check this deployment, and report how to fix each problem.

    It checks the settings, Redis, the workers, the models, memory and disk, the key, the clock,
    the App on GitHub, its webhook and its recent deliveries. Run it while the App runs, with the
    same settings. The exit status is 1 if any check fails.

    Example: issuesmith doctor
    """
    import asyncio
    from collections import Counter

    from issuesmith_cli.doctor.checks import probe_worker, run_checks
    from issuesmith_cli.doctor.result import Level
    from issuesmith_cli.output import replace_control_characters

    level_counts: Counter[Level] = Counter()

    async def print_results() -> None:
        async for result in probe_worker() if probe else run_checks(os.environ):
            level_counts[result.level] += 1
            level = typer.style(f"{result.level:<4}", fg=_LEVEL_COLORS.get(result.level))
            typer.echo(f"{level}  {result.subject:<10}  {replace_control_characters(result.text)}")

    asyncio.run(print_results())
    typer.echo(f"\n{level_counts[Level.FAIL]} failed, {level_counts[Level.WARN]} to look at.")
    raise typer.Exit(1 if level_counts[Level.FAIL] else 0)
