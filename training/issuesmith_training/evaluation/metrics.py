"""Overlap scores on a scale of 0 to 100, with 95% bootstrap intervals."""

from collections.abc import Callable, Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics.bleu import BLEU

RESAMPLE_COUNT = 1000
ROUGE_TYPES = ("rouge1", "rouge2", "rougeL")


class Estimate(TypedDict):
    value: float
    low: float
    high: float


def bootstrap_estimate(
    rows: Sequence[Any], statistic: Callable[[NDArray[Any]], Any] = np.mean, *, seed: int = 0
) -> Estimate:
    table = np.asarray(rows)
    rng = np.random.default_rng(seed)
    resampled = [
        statistic(table[rng.integers(len(table), size=len(table))]) for _ in range(RESAMPLE_COUNT)
    ]
    low, high = np.percentile(resampled, [2.5, 97.5])
    value = float(statistic(table))
    return Estimate(value=round(value, 2), low=round(float(low), 2), high=round(float(high), 2))


def compute_rouge_per_row(
    outputs: Sequence[str], references: Sequence[str]
) -> dict[str, list[float]]:
    """Return each row's ROUGE F1, with stemming."""
    scorer = RougeScorer(ROUGE_TYPES, use_stemmer=True)
    rows = [scorer.score(ref, output) for output, ref in zip(outputs, references, strict=True)]
    return {name: [100 * row[name].fmeasure for row in rows] for name in ROUGE_TYPES}


def compute_bleu(outputs: Sequence[str], references: Sequence[str]) -> Estimate:
    """Return case-insensitive corpus BLEU-4. The bootstrap resamples per-row n-gram counts."""
    metric = BLEU(lowercase=True, effective_order=True)
    rows = [metric.sentence_score(o, [r]) for o, r in zip(outputs, references, strict=True)]

    def compute_corpus_bleu(counts: NDArray[Any]) -> float:
        total = counts.sum(axis=0).tolist()
        return BLEU.compute_bleu(
            total[:4], total[4:8], total[8], total[9], smooth_method="exp"
        ).score

    return bootstrap_estimate(
        [[*r.counts, *r.totals, r.sys_len, r.ref_len] for r in rows], compute_corpus_bleu
    )


def compute_overlap_scores(
    outputs: Sequence[str], references: Sequence[str]
) -> dict[str, Estimate]:
    rouge = {
        name: bootstrap_estimate(rows)
        for name, rows in compute_rouge_per_row(outputs, references).items()
    }
    return rouge | {"bleu": compute_bleu(outputs, references)}


def compute_rouge_l_gain(
    outputs: Sequence[str], baseline_outputs: Sequence[str], references: Sequence[str]
) -> Estimate:
    """Return the paired ROUGE-L difference between `outputs` and `baseline_outputs`."""
    system_scores, baseline_scores = (
        compute_rouge_per_row(texts, references)["rougeL"] for texts in (outputs, baseline_outputs)
    )
    return bootstrap_estimate([a - b for a, b in zip(system_scores, baseline_scores, strict=True)])
