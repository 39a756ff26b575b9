"""CPU time of everything but the model, on pathological bodies of 6,500 and 65,000 characters.

python -m benchmarks.pathological_bodies
"""

import time

from issuesmith.issues.schema import Issue
from issuesmith_features.command_parser import find_commands
from issuesmith_features.registry import REGISTRY
from issuesmith_features.summaries.edits import quotes_removed_text
from issuesmith_features.summaries.pipeline import SummaryRequest, summarize_issue
from issuesmith_features.summaries.spec import SummaryOptions
from tests.support.fake_models import FakeModelRegistry

SIZES = (6_500, 65_000)
UNITS = {
    "Sentences": "The export fails when I save a large sheet. ",
    "A log": "2024-01-02 10:11:12 ERROR TimeoutError: the batch is slow\n",
    "One long word": "a",
    "Brackets": "[",
    "Open links": "[a](",
    "Backticks": "``a`",
    "Emphasis": "*a ",
    "Open HTML comments": "<!--",
    "List levels": "- ",
    "List items": "- a\n",
    "Quotation levels": "> ",
    "Half secrets": "token=",
}


def measure_seconds(unit: str, size: int) -> float:
    issue = Issue(title="Export fails", body=f"It fails.\n\n{unit * (size // len(unit))} end")
    start = time.process_time()
    outcome = summarize_issue(
        SummaryRequest(issue, options=SummaryOptions(), is_command=True), models=FakeModelRegistry()
    )
    quotes_removed_text(outcome.comment or "", issue)
    find_commands(f"/summarize\n\n{issue.body}", REGISTRY.commands)
    return time.process_time() - start


def main() -> None:
    print("| Body | 6,500 characters | 65,000 characters | Ratio |\n|---|---|---|---|")
    for name, unit in UNITS.items():
        measure_seconds(unit, SIZES[0])  # Whatever loads on first use.
        small, large = (measure_seconds(unit, size) for size in SIZES)
        print(f"| {name} | {small * 1000:.0f} ms | {large * 1000:.0f} ms | {large / small:.1f} |")


if __name__ == "__main__":
    main()
