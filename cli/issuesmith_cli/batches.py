"""Summarizes many issues in batches, for `summarize` and `preview`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from issuesmith.repository.config import Config, decode_config
from issuesmith_features.registry import REGISTRY
from issuesmith_features.summaries.pipeline import (
    SummaryModels,
    SummaryRequest,
    SummaryResult,
    summarize_issues,
)

MAX_BATCH_SIZE = 16


def iter_results(
    requests: Sequence[SummaryRequest], models: SummaryModels
) -> Iterator[SummaryResult]:
    """Yield results in order. The batch size doubles from 1, so the first result comes early."""
    start = 0
    while batch := requests[start : start + min(start + 1, MAX_BATCH_SIZE)]:
        yield from summarize_issues(batch, models=models)
        start += len(batch)


def read_local_config(path: Path) -> Config:
    """Parse the file that `--settings` names."""
    return decode_config(REGISTRY.config_model, path.read_bytes(), str(path))


def dump_result(result: SummaryResult) -> dict[str, str | None]:
    """Return the fields of `--json`."""
    return {
        "summary": result.summary,
        "suggested_title": result.suggested_title,
        "comment": result.comment,
        "skipped": result.skipped,
    }
