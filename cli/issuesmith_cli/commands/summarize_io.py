"""Reads the input of `issuesmith summarize`, and prints its results."""

import asyncio
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import typer

from issuesmith.errors import IssuesmithError
from issuesmith.files import parse_json_rows, read_rows
from issuesmith.github.issues import CommentRecord, IssueRecord, get_issue, list_comments
from issuesmith.github.urls import parse_issue_url
from issuesmith.issues.headings import classify_label
from issuesmith.issues.schema import Author, Issue, IssueComment, parse_comments
from issuesmith.repository.permissions import MAX_THREAD_LOOKUPS, find_writers
from issuesmith_cli.batches import dump_result, iter_results, read_local_config
from issuesmith_cli.github_access import open_repository
from issuesmith_cli.output import print_comment, replace_control_characters
from issuesmith_features.loading import read_repository_setup
from issuesmith_features.registry import REGISTRY
from issuesmith_features.summaries.pipeline import SummaryModels, SummaryRequest, SummaryResult
from issuesmith_features.summaries.spec import SummaryOptions

Row = dict[str, Any]


@dataclass(frozen=True)
class Source:
    threads: Sequence[tuple[Issue, Sequence[IssueComment]]]
    options: SummaryOptions = field(default_factory=SummaryOptions)
    templates: Sequence[str] = ()


def read_source(
    source: str, api_url: str, token: str | None, *, is_command: bool, config_path: Path | None
) -> Source:
    """Read the issues of `source`. The file `config_path` replaces the repository's settings."""
    config = config_path and read_local_config(config_path)
    if re.match(r"(?i)https?://", source):
        result = asyncio.run(_fetch_source(source, api_url, token, with_thread=is_command))
    else:
        name = "the input" if source == "-" else source
        result = Source(list(_parse_threads(_read_input_rows(source, name), name)))
    return replace(result, options=config.get_section(SummaryOptions)) if config else result


def print_results(
    source: Source, models: SummaryModels, *, title: str | None, is_command: bool, as_json: bool
) -> None:
    requests = [
        SummaryRequest(
            replace(issue, title=title) if title else issue,
            options=source.options,
            templates=source.templates,
            is_command=is_command,
            thread=thread if is_command else (),
            reporter_replies=[
                reply.body
                for reply in thread
                if issue.author.login and reply.author.login == issue.author.login
            ],
            always_summary=True,
            always_title=as_json,
        )
        for issue, thread in source.threads
    ]
    for request, result in zip(requests, iter_results(requests, models), strict=True):
        if as_json:
            typer.echo(json.dumps(dump_result(result)))
        else:
            _print_text(request.issue, result, with_title=len(requests) > 1)


def _print_text(issue: Issue, result: SummaryResult, *, with_title: bool) -> None:
    if with_title:
        typer.secho(
            replace_control_characters(" ".join(issue.title.split())) or "(no title)", bold=True
        )
    if result.comment:
        print_comment(result.comment)
    if result.skipped:
        if result.summary:
            typer.echo(f"Summary: {replace_control_characters(result.summary)}")
        typer.secho(f"The App would skip this issue: {result.skipped.explanation}.", dim=True)
    if with_title:
        typer.echo()


def _parse_threads(rows: Iterable[Row], name: str) -> Iterator[tuple[Issue, list[IssueComment]]]:
    for number, row in enumerate(rows, 1):
        try:
            yield Issue.from_json(row), parse_comments(row)
        except IssuesmithError as error:
            raise IssuesmithError(f"{name}, issue {number}: {error}") from None


def _read_input_rows(source: str, name: str) -> Iterable[Row]:
    """Detect the format by suffix first, because a Markdown report may start with JSON."""
    path = Path(source)
    if source != "-" and (path.is_dir() or not path.exists()):
        raise IssuesmithError(f"{source} is not a file; give a file, - or an issue's URL")
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson", ".gz"):
        return read_rows(path)
    try:
        text = (sys.stdin.buffer.read() if source == "-" else path.read_bytes()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise IssuesmithError(f"{name} is not UTF-8 text; save it as UTF-8") from None
    is_issue_json = re.match(r'\s*+\[?\s*+(?:\]\s*$|\{\s*+"(?is:.*?body"))', text)
    if is_issue_json and path.suffix.lower() not in (".md", ".markdown"):
        return parse_json_rows(text, name)
    return [_parse_markdown_row(text)]


def _parse_markdown_row(text: str) -> Row:
    """A first line such as `# Export fails` is the title; `# Description` is a heading."""
    match = re.match(r"\s*+# +([^\r\n]+)", text)
    if match and not classify_label(match[1]) and not re.search(r"\?\W*$", match[1]):
        return {"title": match[1].strip(), "body": text[match.end() :]}
    return {"body": text}


async def _fetch_source(url: str, api_url: str, token: str | None, *, with_thread: bool) -> Source:
    name, number = parse_issue_url(url, api_url)
    async with open_repository(name, api_url, token) as repo:
        issue = await get_issue(repo, number)
        comments = await list_comments(repo, number) if with_thread and issue.comments else []
        records: list[IssueRecord | CommentRecord] = [issue, *reversed(comments)]
        authors = map(Author.from_api, records)
        logins = dict.fromkeys(
            author.login for author in authors if not (author.is_maintainer or author.is_bot)
        )
        writers = await find_writers(repo, list(logins)[:MAX_THREAD_LOOKUPS]) if token else set()
        thread = [IssueComment.from_api(comment, writers) for comment in comments]
        setup = await read_repository_setup(repo, REGISTRY.config_model)
        return Source(
            [(Issue.from_api(issue, repo.info.full_name, writers), thread)],
            setup.config.get_section(SummaryOptions),
            setup.templates,
        )
