"""The share of each tracker's issues that gets a comment, had each just been opened.

python benchmarks/comment_share.py TRACKER.jsonl.gz...

ISSUESMITH_SUMMARY_ADAPTER chooses the model. The default settings apply.
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import typer

from issuesmith.files import read_rows
from issuesmith.issues.schema import Issue
from issuesmith.settings import load_settings
from issuesmith_features.summaries.pipeline import SummaryRequest, summarize_issues
from issuesmith_features.summaries.spec import SummaryOptions
from issuesmith_models.registry import ModelRegistry

COMMENT = "comment"


def format_row(name: str, outcomes: Counter[str]) -> str:
    skip_reasons = ", ".join(
        f"{reason} {count}" for reason, count in outcomes.most_common() if reason != COMMENT
    )
    comment_rate = outcomes[COMMENT] / outcomes.total()
    return f"| {name} | {outcomes.total()} | {comment_rate:.0%} | {skip_reasons} |"


def main(trackers: list[Path]) -> None:
    models = ModelRegistry(load_settings())
    totals: Counter[str] = Counter()
    print("| Tracker | Issues | With a comment | Skipped |\n|---|---|---|---|")
    for path in trackers:
        issues = [replace(Issue.from_json(row), closed=False) for row in read_rows(path)]
        requests = [SummaryRequest(issue, options=SummaryOptions()) for issue in issues]
        outcomes = Counter(
            str(result.skipped or COMMENT) for result in summarize_issues(requests, models=models)
        )
        totals += outcomes
        print(format_row(issues[0].repo or path.name, outcomes), flush=True)
    print(format_row("All", totals))


if __name__ == "__main__":
    typer.run(main)
