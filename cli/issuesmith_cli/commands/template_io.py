"""Reads the repository for `issuesmith template`, and writes the proposed files."""

import asyncio
import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

import typer

from issuesmith.errors import IssuesmithError
from issuesmith.files import read_rows
from issuesmith.repository.snapshot import Snapshot
from issuesmith.text.markdown import remove_control_characters, strip_html_comments
from issuesmith_cli.github_access import fetch_snapshot
from issuesmith_features.templates.proposal import Proposal, render_edit_report
from issuesmith_features.templates.snapshot.exported_issues import parse_past_issues
from issuesmith_features.templates.snapshot.local import read_local_snapshot


def split_option_values(values: list[str] | None) -> tuple[str, ...] | None:
    """Split a single value at commas. The values of a repeated option are not split."""
    if values is None:
        return None
    items = re.split(r"[,|]", values[0]) if len(values) == 1 else values
    return tuple(filter(None, map(str.strip, items)))


def read_source(
    source: str, api_url: str, token: str | None, *, history: Path | None, ignore_existing: bool
) -> Snapshot:
    past_issues = parse_past_issues(read_rows(history)) if history else None
    if Path(source).is_dir():
        snapshot = read_local_snapshot(Path(source))
    elif Path(source).exists() or source.startswith((".", "/", "~")) or "/" not in source:
        raise IssuesmithError(
            f"{source} is not a directory; give a repository's directory or OWNER/REPO"
        )
    else:
        snapshot = asyncio.run(fetch_snapshot(source, api_url, token))
    if ignore_existing:
        snapshot = replace(snapshot, templates={}, inherited_templates=())
    return snapshot if past_issues is None else replace(snapshot, history=past_issues)


def write_proposal(proposal: Proposal, output_directory: Path | None, *, explain: bool) -> None:
    if proposal.declined:
        raise IssuesmithError(f"{proposal.declined} See --kind and --ignore-existing.")
    if output_directory:
        _write_files(
            {
                output_directory / PurePosixPath(path).name: text
                for path, text in proposal.files.items()
            }
        )
    elif len(proposal.files) == 1:
        typer.echo("".join(proposal.files.values()), nl=False)
    else:
        typer.echo(
            "\n".join(f"==> {path} <==\n{text}" for path, text in proposal.files.items()), nl=False
        )
    if explain:
        typer.echo(
            remove_control_characters(
                f"\n# {proposal.title}\n\n{strip_html_comments(proposal.body).strip()}"
            )
        )
    for path in proposal.deleted_paths:
        typer.echo(f"Delete {path}, which its form replaces.", err=True)
    for section in render_edit_report(proposal):
        typer.echo(f"\n{section}", err=True)


def _write_files(files: dict[Path, str]) -> None:
    """Write all `files`, or none if any path exists."""
    if existing_files := [file for file in files if file.exists() or file.is_symlink()]:
        raise IssuesmithError(
            f"{existing_files[0]} exists, so nothing was written; choose another --out"
        )
    for file, text in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8", newline="\n") as stream:
            stream.write(text)
        typer.echo(f"Wrote {file}")
