"""From preprocessed templates to the pairs that are trained and tested on."""

import random
from collections.abc import Sequence
from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from issuesmith.settings import Settings
from issuesmith_training.config import Section
from issuesmith_training.template.corpus import Sample
from issuesmith_training.template.instructions import (
    MASKED_FIELDS,
    InstructionKind,
    Pair,
    SummaryFieldConfig,
    build_pair,
    generate_summaries,
)
from issuesmith_training.template.sampling import select_best_samples

TEST_SEED = 0


class Selection(Section):
    templates: PositiveInt
    max_characters: PositiveInt


class InstructConfig(Section):
    """How GIRT-Instruct is built. The defaults are the paper's."""

    summaries: SummaryFieldConfig
    kinds: Literal["all", "one"] = "all"
    """The four instructions of each template, or one of them."""
    most_masked: int = Field(default=MASKED_FIELDS, ge=MASKED_FIELDS)
    """Above two, half of the masked instructions mask more fields, up to this many."""
    selection: Selection | None = None
    field_lines: NonNegativeInt = 0
    """How many examples of a single headline and its line of guidance to add."""


def build_training_pairs(
    samples: Sequence[Sample],
    config: InstructConfig,
    seed: int,
    settings: Settings,
    limit: int | None = None,
) -> list[Pair]:
    if config.selection:
        samples = select_best_samples(
            samples, config.selection.templates, config.selection.max_characters
        )
    plan = []
    for sample in samples:
        rng = random.Random(f"{seed} {sample.text}")
        for kind in (
            list(InstructionKind) if config.kinds == "all" else [rng.choice(list(InstructionKind))]
        ):
            mask_count = rng.randint(MASKED_FIELDS, config.most_masked)
            plan.append((sample, kind, rng.choice([MASKED_FIELDS, mask_count])))
    if limit and limit < len(plan):
        plan = random.Random(seed).sample(plan, limit)
    return _build_pairs(plan, config.summaries, seed, settings)


def build_evaluation_pairs(
    samples: Sequence[Sample], count: int, summaries: SummaryFieldConfig, settings: Settings
) -> list[Pair]:
    """Build the four instructions for each of `count` templates, sampled with a fixed seed."""
    selected = random.Random(TEST_SEED).sample(samples, len(samples))[:count]
    plan = [(sample, kind, MASKED_FIELDS) for kind in InstructionKind for sample in selected]
    return _build_pairs(plan, summaries, TEST_SEED, settings)


def _build_pairs(
    plan: list[tuple[Sample, InstructionKind, int]],
    summary_config: SummaryFieldConfig,
    seed: int,
    settings: Settings,
) -> list[Pair]:
    texts = [sample.text for sample, kind, _ in plan if kind.has_summary]
    summaries = generate_summaries(texts, summary_config, settings)
    return [
        build_pair(sample, kind, summaries.get(sample.text), seed, masked)
        for sample, kind, masked in plan
    ]
