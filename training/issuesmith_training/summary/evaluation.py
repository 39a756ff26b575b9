"""Scoring an adapter with the engine and the decoding that workers use."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from issuesmith.errors import IssuesmithError
from issuesmith.issues.parser import parse_issue_body
from issuesmith.settings import Settings
from issuesmith_models.engines.factory import select_device
from issuesmith_models.registry import ModelRegistry
from issuesmith_models.summary.summarizer import Summarizer
from issuesmith_training.evaluation.generation_cache import CachedEngine
from issuesmith_training.evaluation.metrics import compute_overlap_scores, compute_rouge_l_gain
from issuesmith_training.summary.baselines import generate_untuned_titles, get_lead_words
from issuesmith_training.summary.prepare import count_training_overlap, strip_title_tags
from issuesmith_training.summary.reports import ReportRow, read_reports
from issuesmith_training.summary.splits import get_split_path

ADAPTER, FIRST_WORDS, UNTUNED = "adapter", "first 14 words", "untuned base"


@dataclass(frozen=True)
class Evaluation:
    name: str
    rows: list[ReportRow]
    references: list[str]
    outputs: dict[str, list[str]]
    scores: dict[str, Any]


def evaluate_adapter(
    settings: Settings, data: Path, *, rows: int | None, untuned: bool, reference: bool
) -> Evaluation:
    """Score the adapter on `data`. A report with no valid title scores zero."""
    sample = list(islice(read_reports(data), rows))
    references = [row.summary or strip_title_tags(row.title) for row in sample]
    if not sample or not all(references):
        raise IssuesmithError(f"{data} must contain reports, each with a reference title.")
    outputs = {
        ADAPTER: _generate_with_adapter(settings, sample, reference=reference),
        FIRST_WORDS: [get_lead_words(row.body) for row in sample],
    }
    if untuned:
        outputs[UNTUNED] = _generate_with_base(settings, sample, reference=reference)
    device = select_device(settings.device)
    scores = {
        "rows": len(sample),
        "engine": f"transformers on {device}" if reference or device == "cuda" else "int8 on cpu",
        "no_summary": outputs[ADAPTER].count(""),
        "systems": {
            name: compute_overlap_scores(titles, references) for name, titles in outputs.items()
        },
        "rougeL_lead": {
            name: compute_rouge_l_gain(outputs[ADAPTER], titles, references)
            for name, titles in outputs.items()
            if name != ADAPTER
        },
    }
    training_set_path = get_split_path(ModelRegistry(settings).summary_adapter.directory, "train")
    if training_set_path.exists():
        scores["in_training_set"] = count_training_overlap(sample, read_reports(training_set_path))
    name = data.name.removesuffix(".gz").rpartition(".")[0] + (".reference" if reference else "")
    return Evaluation(name, sample, references, outputs, scores)


def _generate_with_adapter(
    settings: Settings, sample: Sequence[ReportRow], *, reference: bool
) -> list[str]:
    models = ModelRegistry(settings)
    engine = CachedEngine(models.summary_adapter.weights, settings, ADAPTER, reference=reference)
    reports = [(row.build_tags(labelled=False), parse_issue_body(row.body)) for row in sample]
    titles = Summarizer(engine, models.inference_config).summarize_all(reports)
    return [title or "" for title in titles]


def _generate_with_base(
    settings: Settings, sample: Sequence[ReportRow], *, reference: bool
) -> list[str]:
    models = ModelRegistry(settings)
    base = models.summary_adapter.weights.model_copy(update={"trained": None})
    engine = CachedEngine(base, settings, UNTUNED, reference=reference)
    bodies = [row.body for row in sample]
    return generate_untuned_titles(engine, bodies, max_tokens=models.inference_config.output_tokens)
