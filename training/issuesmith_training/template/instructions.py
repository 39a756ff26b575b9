"""GIRT-Instruct: the four instructions of a template."""

import random
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any

from pydantic import PositiveInt

from issuesmith.settings import Settings
from issuesmith_models.engines.base import Completion, GenerationParams
from issuesmith_models.template.prompt import Instruction
from issuesmith_models.tokenizer import Prompt
from issuesmith_models.weights import Weights
from issuesmith_training.config import Section
from issuesmith_training.evaluation.generation_cache import CachedEngine
from issuesmith_training.template.corpus import Sample

MASKED_FIELDS = 2


class InstructionKind(StrEnum):
    META = "META"
    META_MASK = "META+MASK"
    META_SUM = "META+SUM"
    META_SUM_MASK = "META+SUM+MASK"

    @property
    def has_summary(self) -> bool:
        return self in (InstructionKind.META_SUM, InstructionKind.META_SUM_MASK)

    @property
    def is_masked(self) -> bool:
        return self in (InstructionKind.META_MASK, InstructionKind.META_SUM_MASK)


@dataclass(frozen=True)
class Pair:
    kind: InstructionKind
    instruction: Instruction
    sample: Sample


def build_pair(
    sample: Sample,
    kind: InstructionKind,
    summary: str | None,
    seed: int,
    mask_count: int = MASKED_FIELDS,
) -> Pair:
    """Build an instruction, masking `mask_count` non-empty fields chosen by `seed`."""
    instruction = build_instruction(sample)
    if kind.is_masked:
        filled_fields = [name for name, value in asdict(instruction).items() if value]
        rng = random.Random(f"{seed} {kind} {sample.text}")
        masks: dict[str, Any] = dict.fromkeys(
            rng.sample(filled_fields, min(mask_count, len(filled_fields)))
        )
        instruction = replace(instruction, **masks)
    if kind.has_summary:
        instruction = replace(instruction, summary=summary)
    return Pair(kind, instruction, sample)


def build_instruction(sample: Sample) -> Instruction:
    template = sample.template
    style = "form" if sample.is_form else template.headline_style
    return Instruction(
        name=template.name,
        about=template.about,
        title=template.title,
        labels=template.labels,
        assignees=template.assignees,
        headlines=template.headlines,
        headline_style=style if template.headlines else "",
    )


MAX_CHARACTERS = 2000

_LIST_ITEM = re.compile(r"\n *(?:[-*]|\d+\.) ")


class SummaryFieldConfig(Section):
    """The model and prompt that generate the summary field."""

    model: str
    revision: str | None = None
    system: str = ""
    request: str = ""
    answer_start: str = ""
    max_tokens: PositiveInt = 128

    def build_prompt(self, template: str) -> Prompt:
        user = f"{template[:MAX_CHARACTERS]}\n\n{self.request}".strip()
        return Prompt(user, assistant_prefix=self.answer_start, system=self.system)


def generate_summaries(
    templates: Sequence[str], config: SummaryFieldConfig, settings: Settings
) -> dict[str, str]:
    params = GenerationParams(max_tokens=config.max_tokens)
    engine = CachedEngine(
        Weights(base=config.model, revision=config.revision), settings, "summary fields"
    )
    completions = engine.generate([config.build_prompt(template) for template in templates], params)
    return {
        template: _keep_complete_sentences(config.answer_start, completion)
        for template, [completion] in zip(templates, completions, strict=True)
    }


def _keep_complete_sentences(prefix: str, completion: Completion) -> str:
    """Join the completion into one line, and drop a truncated last sentence."""
    text = " ".join(_LIST_ITEM.sub(" ", prefix + completion.text).split())
    complete_sentences = (
        None if completion.is_complete else re.match(r".*[a-z\"')][.!?](?= |$)", text)
    )
    return complete_sentences[0] if complete_sentences else text
