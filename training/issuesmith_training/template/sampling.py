"""Selection of training templates under a budget."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from issuesmith.templates.markdown import write_body
from issuesmith_models.template.checks import extract_short_line, remove_ungrounded_text
from issuesmith_models.template.prompt import REPO_NAME
from issuesmith_training.template.corpus import Sample
from issuesmith_training.template.instructions import build_instruction

MAX_PER_OWNER = 10
MAX_PER_HEADLINE_SET = 12
MAX_LINES_PER_HEADLINE = 8

_GUIDANCE = re.compile(r"[A-Z][^:\"`]{18,170}[.?]")
_NOT_GUIDANCE = re.compile(  # The last is the wording of GitHub's stock template.
    r"\b(I|Ex|Thanks?|Hi|Hello|[Cc]losed?|below|above|following)\b|\.\.|and concise description"
)


class FieldLine(NamedTuple):
    name: str
    headline: str
    line: str


def select_best_samples(samples: Sequence[Sample], count: int, max_characters: int) -> list[Sample]:
    """Select short, project-neutral templates with diverse owners and headlines."""
    short_samples = [sample for sample in samples if len(sample.text) <= max_characters]
    owner_counts: Counter[str] = Counter()
    headline_set_counts: Counter[tuple[str, ...]] = Counter()
    selected = []
    for sample in sorted(short_samples, key=_compute_grounded_fraction, reverse=True):
        owner, headline_set = sample.repo.partition("/")[0], sample.template.headlines
        if owner_counts[owner] < MAX_PER_OWNER and headline_set_counts[
            headline_set
        ] < _get_headline_set_limit(headline_set):
            owner_counts[owner] += 1
            headline_set_counts[headline_set] += 1
            selected.append(sample)
    return selected[:count]


def sample_field_lines(samples: Sequence[Sample], count: int, seed: int) -> list[FieldLine]:
    """Sample headlines with their guidance line, for `TemplateWriter.describe_fields`."""
    lines = [line for sample in samples for line in _extract_field_lines(sample)]
    random.Random(seed).shuffle(lines)
    headlines: Counter[str] = Counter()
    selected: dict[tuple[str, str], FieldLine] = {}
    for line in lines:
        headline = " ".join(re.findall(r"\w+", line.headline.casefold()))
        if (headline, line.line) not in selected and headlines[headline] < MAX_LINES_PER_HEADLINE:
            headlines[headline] += 1
            selected[headline, line.line] = line
    return list(selected.values())[:count]


def _get_headline_set_limit(headlines: tuple[str, ...]) -> int:
    """Templates without headlines differ from each other more than those that share them."""
    return MAX_PER_HEADLINE_SET * (1 if headlines else 4)


def _compute_grounded_fraction(sample: Sample) -> float:
    body = write_body(sample.template).replace(REPO_NAME, "it")
    return len(remove_ungrounded_text(body, build_instruction(sample).text())) / len(body)


def _extract_field_lines(sample: Sample) -> Iterator[FieldLine]:
    name = sample.template.name
    for field in sample.template.fields:
        text = re.sub(r"<!--+|--+>", "", field.description).strip().partition("\n")[0]
        line = extract_short_line(text.strip("_* "), f"{name} {field.label}")
        is_guidance = _GUIDANCE.fullmatch(line) and not _NOT_GUIDANCE.search(line)
        if is_guidance and field.label and "<|" not in name + field.label:
            yield FieldLine(name, field.label, line)
