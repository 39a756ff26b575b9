"""The summarizer as a worker holds it, given a report's raw body."""

from collections.abc import Sequence

from issuesmith.issues.parser import parse_issue_body
from issuesmith.settings import Settings
from issuesmith_models.registry import ModelRegistry
from issuesmith_models.summary.excerpt import build_excerpt
from issuesmith_models.tokenizer import load_chat_tokenizer
from issuesmith_training.summary.reports import ReportRow

WARM_UP = "The window stays grey after I resize it."


class TitleGenerator:
    def __init__(self) -> None:
        self.models = ModelRegistry(Settings())
        self.chat_tokenizer = load_chat_tokenizer(self.models.summary_adapter.weights)
        self.generate_title(ReportRow(title="", body=WARM_UP))

    def generate_titles(self, rows: Sequence[ReportRow]) -> list[str]:
        reports = [(row.build_tags(labelled=False), parse_issue_body(row.body)) for row in rows]
        return [line or "" for line in self.models.summarizer.summarize_all(reports)]

    def generate_title(self, row: ReportRow) -> str:
        return self.generate_titles([row])[0]

    def build_excerpt(self, row: ReportRow) -> str:
        return build_excerpt(
            parse_issue_body(row.body),
            self.chat_tokenizer,
            self.models.inference_config.input_tokens,
        )
