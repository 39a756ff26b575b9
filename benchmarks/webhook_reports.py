"""How many long reports get one comment, when they reach `issuesmith serve` as signed webhooks.

    python benchmarks/webhook_reports.py REPORTS.jsonl.gz

The first reports over 1,000 characters are opened on a local GitHub, each in a repository of its
project's name. The profile is `small` unless ISSUESMITH_SUMMARY_ADAPTER names another. It fails
if a report gets two comments, or none and no logged reason.
"""

import json
import os
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from issuesmith.files import read_rows
from issuesmith.issues.schema import Issue
from issuesmith.queue.history import MAX_HISTORY_ENTRIES
from issuesmith_cli.demo.fake_github import state
from issuesmith_cli.demo.sandbox import load_model_settings, open_sandbox
from tests.support.fake_github.server import FakeGitHub

LONG = 1_000
NO_PULL_REQUEST = {".github/issuesmith.yml": "templates: off\n"}


def open_issues(github: FakeGitHub, reports: Sequence[Issue]) -> list[state.Issue]:
    repositories = {
        name: github.add_repository(name if "/" in name else f"tracker/{name}", NO_PULL_REQUEST)
        for name in dict.fromkeys(report.repo or "unnamed" for report in reports)
    }
    for repository in repositories.values():
        github.install(repository)
    return [
        github.open_issue(repositories[r.repo or "unnamed"], r.title, r.body, labels=r.labels)
        for r in reports
    ]


def find_logged_reason(log: str, issue: state.Issue) -> str | None:
    """What the App's own log says of an issue that got no comment."""
    opening = f"issue_opened {issue.repository.full_name}#{issue.number} "
    messages = (json.loads(line)["message"] for line in log.splitlines() if opening in line)
    return next((text.partition("): ")[2] for text in messages if "): " in text), None)


def main(
    reports: Path,
    count: Annotated[int, typer.Option(min=1, max=MAX_HISTORY_ENTRIES // 2)] = 50,
    out: Annotated[Path | None, typer.Option(help="Write each comment here as JSON Lines.")] = None,
) -> None:
    issues = map(Issue.from_json, read_rows(reports))
    selected = list(islice((issue for issue in issues if len(issue.body) > LONG), count))
    with open_sandbox(FakeGitHub(), load_model_settings(), os.environ) as sandbox:
        opened = open_issues(sandbox.github, selected)
        outcomes = sandbox.wait_until_idle()
        log = sandbox.log.read_text(encoding="utf-8")
    reasons = Counter(find_logged_reason(log, issue) for issue in opened if not issue.comments)
    repeated = sum(len(issue.comments) > 1 for issue in opened)
    unexplained = reasons.pop(None, 0)
    print(f"| Of {len(opened)} reports | Count |\n|---|---|")
    print(f"| One comment | {sum(len(issue.comments) == 1 for issue in opened)} |")
    print(f"| Two or more | {repeated} |")
    for reason, times in reasons.most_common():
        print(f"| None, logged: {reason} | {times} |")
    print(f"| None, and no reason logged | {unexplained} |")
    if seconds := [o.seconds for o in outcomes if (o.kind, o.status) == ("issue_opened", "done")]:
        print(f"\nA job took {median(seconds):.1f} s at the median, {max(seconds):.1f} s at most.")
    if out:
        rows = (
            {"title": issue.title, "body": issue.body, "comments": [c.body for c in issue.comments]}
            for issue in opened
        )
        out.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    raise typer.Exit(1 if repeated or unexplained else 0)


if __name__ == "__main__":
    typer.run(main)
