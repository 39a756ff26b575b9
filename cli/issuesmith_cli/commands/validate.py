"""`issuesmith validate`."""

from pathlib import Path
from typing import Annotated

import typer


def run_validate(
    path: Annotated[
        Path, typer.Argument(help="A repository, a directory of templates, or one file.")
    ] = Path(),
) -> None:
    """Check issue forms, Markdown templates, config.yml and issuesmith.yml.

    Prints each problem as FILE:LINE: cause; fix, and exits with 1 if there is any.

    Example: issuesmith validate .github/ISSUE_TEMPLATE/bug_report.yml
    """
    from issuesmith_cli.commands.validate_io import check_path

    results = check_path(path)
    for file, problems in results.items():
        for problem in problems:
            typer.echo(f"{file}:{problem.line}: {problem.message}")
    invalid_count = sum(map(bool, results.values()))
    typer.echo(
        f"{len(results) - invalid_count} valid, {invalid_count} invalid", err=bool(invalid_count)
    )
    if invalid_count:
        raise typer.Exit(1)
