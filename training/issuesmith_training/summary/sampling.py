"""Selection of training examples under a budget."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from issuesmith.issues.language import is_english
from issuesmith.issues.parser import parse_issue_body
from issuesmith_models.summary.checks import get_rejection_reason, normalize_summary
from issuesmith_models.summary.excerpt import build_excerpt
from issuesmith_models.summary.prompt import Tags
from issuesmith_models.tokenizer import ChatTokenizer
from issuesmith_training.summary.config import SummaryConfig
from issuesmith_training.summary.reports import ReportRow


@dataclass(frozen=True)
class Sample:
    tags: Tags
    description: str
    summary: str


def select_samples(
    rows: Sequence[ReportRow],
    config: SummaryConfig,
    chat_tokenizer: ChatTokenizer,
    *,
    max_count: int | None,
) -> tuple[list[Sample], Counter[str]]:
    """Select up to `max_count` samples round-robin by project, and count the skip reasons.

    A title must pass the checks that generated titles must pass: one that states what its input
    lacks teaches the model to invent.
    """
    rng = random.Random(config.seed)
    samples: list[Sample] = []
    skipped: Counter[str] = Counter()
    for row in interleave_by_project(rows, rng):
        if len(samples) == max_count:
            break
        report = parse_issue_body(row.body)
        description = build_excerpt(report, chat_tokenizer, config.serving.input_tokens)
        summary = normalize_summary(row.summary)
        if not is_english(report):
            skipped["not in English"] += 1
        elif reason := get_rejection_reason(summary, description):
            skipped[f"title: {reason}"] += 1
        elif len(chat_tokenizer.encode(summary)) >= config.serving.output_tokens:
            skipped["title: longer than output_tokens"] += 1
        else:
            tags = row.build_tags(labelled=rng.random() >= config.label_dropout)
            samples.append(Sample(tags, description, summary))
    return samples, skipped


def interleave_by_project(rows: Sequence[ReportRow], rng: random.Random) -> list[ReportRow]:
    """Shuffle `rows` with `rng`, then order them round-robin by `repo`."""
    row_counts: Counter[str] = Counter()
    ranked_rows = []
    for row in rng.sample(rows, len(rows)):
        row_counts[row.repo] += 1
        ranked_rows.append((row_counts[row.repo], row))
    return [row for _, row in sorted(ranked_rows, key=lambda ranked_row: ranked_row[0])]
