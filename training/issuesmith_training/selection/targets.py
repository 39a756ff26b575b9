"""Derives the targets of each head from an issue's reference labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from issuesmith.text.markdown import render_plain_text
from issuesmith.text.tokenization import get_content_stems, split_sentences, split_words
from issuesmith_models.selection.heads import (
    ISSUE_TYPES,
    Floats,
    TokenOutput,
    UnitOutput,
    get_eligibility,
)
from issuesmith_models.selection.inputs import ModelInput, build_input
from issuesmith_models.selection.summary import RECALL_WEIGHT, TITLE_WORD_WEIGHT
from issuesmith_models.selection.units import Unit, build_units
from issuesmith_training.selection.data import LabelledIssue, ParsedSample

TEMPERATURE = 0.04
KEY_SENTENCE_BONUS = 0.08
MIN_DETAIL_OVERLAP = 0.25
PAIR_CANDIDATE_COUNT = 10
MAX_NAME_DISTANCE = 40

_REFERENCE_FRAMING = get_content_stems(
    "requests proposes reporter suggests asks says reports notes wants"
)


@dataclass(frozen=True)
class Example:
    """A model input with its targets, which are laid out as the heads' outputs are."""

    model_input: ModelInput
    eligibility: NDArray[np.bool]
    token_targets: Floats
    unit_targets: Floats
    issue_targets: Floats
    type_index: int

    def __len__(self) -> int:
        return sum(map(len, self.model_input.windows))


def build_example(sample: ParsedSample, tokenizer: Tokenizer) -> Example:
    """Tokenize `sample`, and align its labels with its units and tokens."""
    labels = sample.labels
    model_input = build_input(build_units(labels.title, sample.sections), tokenizer)
    eligibility = get_eligibility(model_input)
    issue_targets = [labels.adds_to_title, "steps" in labels.missing, "version" in labels.missing]
    return Example(
        model_input=model_input,
        eligibility=eligibility,
        token_targets=_build_token_targets(model_input, labels),
        unit_targets=build_unit_targets(model_input.units, labels) * eligibility,
        issue_targets=np.array(issue_targets, np.float32),
        type_index=ISSUE_TYPES.index(labels.type),
    )


def build_unit_targets(units: Sequence[Unit], labels: LabelledIssue) -> Floats:
    """Return [unit, output]. `ERROR` marks every unit that quotes the labelled line."""
    targets = np.zeros((len(units), len(UnitOutput)), np.float32)
    if labels.error_line:
        targets[:, UnitOutput.ERROR] = _match_error_line(units, labels.error_line)
    indices = [index for index, unit in enumerate(units) if unit.is_sentence]
    if not indices:
        return targets
    title, reference = (
        get_content_stems(labels.title),
        get_content_stems(labels.summary) - _REFERENCE_FRAMING,
    )
    stems = [get_content_stems(units[index].text) for index in indices]
    overlaps = np.array([_compute_overlap(unit_stems, reference, title) for unit_stems in stems])
    targets[indices, UnitOutput.OVERLAP] = overlaps

    top_indices = np.argsort(-overlaps)[:PAIR_CANDIDATE_COUNT]
    subsets = [*combinations(top_indices, 1), *combinations(top_indices, 2)]
    unions = [set().union(*(stems[member] for member in subset)) for subset in subsets]
    weights = _normalize_scores([_compute_overlap(union, reference, title) for union in unions])
    for subset, weight in zip(subsets, weights, strict=True):
        targets[[indices[member] for member in subset], UnitOutput.SUMMARY] += weight

    first_sentence, *other_sentences = split_sentences(labels.summary) or [""]
    lead, detail = (
        get_content_stems(first_sentence) - _REFERENCE_FRAMING,
        get_content_stems(" ".join(other_sentences)) - _REFERENCE_FRAMING,
    )
    key_sentence = render_plain_text(labels.key_sentence or "")
    targets[indices, UnitOutput.LEAD] = _normalize_scores(
        [
            _compute_overlap(unit_stems, lead, set())
            + KEY_SENTENCE_BONUS * is_same_quotation(units[index].text, key_sentence)
            for index, unit_stems in zip(indices, stems, strict=True)
        ]
    )
    detail_overlaps = [_compute_overlap(unit_stems, detail, title) for unit_stems in stems]
    targets[indices, UnitOutput.DETAIL] = _normalize_scores([*detail_overlaps, MIN_DETAIL_OVERLAP])[
        :-1
    ]
    return targets.clip(0, 1)


def is_same_quotation(first: str, second: str) -> bool:
    """Whether one text has 80% of the other's word bigrams, and is not a mere fragment of it."""
    return _compute_containment(first, second) >= 0.8


def _compute_containment(first: str, second: str) -> float:
    shorter, longer = sorted((_get_bigrams(first), _get_bigrams(second)), key=len)
    if len(shorter) < min(3, len(longer) / 3) or not shorter:
        return 0.0
    return len(shorter & longer) / len(shorter)


def _get_bigrams(text: str) -> set[tuple[str, ...]]:
    tokens = split_words(text)
    return set(pairwise(tokens)) or {(token,) for token in tokens}


def _match_error_line(units: Sequence[Unit], error_line: str) -> list[bool]:
    """Of the units that quote `error_line`, mark those that cover most of it."""
    expected = _get_bigrams(error_line)
    coverages = [
        len(_get_bigrams(unit.text) & expected)
        if unit.kind not in ("title", "heading")
        and _compute_containment(unit.text, error_line) > 0.6
        else 0
        for unit in units
    ]
    return [coverage > 0 and coverage >= 0.8 * max(coverages) for coverage in coverages]


def _compute_overlap(stems: set[str], reference: set[str], title: set[str]) -> float:
    """Return the F-score of `stems` against `reference`, with the title's words discounted."""

    def sum_weights(counted: set[str]) -> float:
        return len(counted - title) + TITLE_WORD_WEIGHT * len(counted & title)

    beta_squared = RECALL_WEIGHT**2
    denominator = beta_squared * sum_weights(reference) + len(stems)
    return (1 + beta_squared) * sum_weights(stems & reference) / max(denominator, 1)


def _normalize_scores(scores: Sequence[float]) -> NDArray[np.float64]:
    exponentials = np.exp((np.array(scores) - max(scores)) / TEMPERATURE)
    return np.asarray(exponentials / exponentials.sum())


def _build_token_targets(model_input: ModelInput, labels: LabelledIssue) -> Floats:
    units, reference = model_input.units, get_content_stems(labels.summary)
    spans = {
        TokenOutput.SUMMARY: [
            (index, *word.span())
            for index, unit in enumerate(units)
            for word in re.finditer(r"\d+|[^\W\d_]+", unit.text)
            if get_content_stems(word[0]) & reference
        ],
        TokenOutput.FAILING_VERSION: [
            span for entry in labels.environment for span in _locate_entry(units, entry)
        ],
        TokenOutput.WORKING_VERSION: _locate_entry(units, labels.last_working_version or ""),
    }
    targets = np.zeros((len(model_input.token_units), len(TokenOutput)), np.float32)
    starts, ends = model_input.token_spans.T
    for output, located in spans.items():
        for unit_index, start, end in located:
            overlapping = (model_input.token_units == unit_index) & (starts < end) & (ends > start)
            targets[overlapping, output] = 1
    return targets


def _locate_entry(units: Sequence[Unit], entry: str) -> list[tuple[int, int, int]]:
    """Return (unit index, start, end) of the words of a version such as "Python 3.12".

    The number must be in the unit. The name may be next to it, or in the preceding heading.
    """
    terms = [term.strip(".") for term in re.findall(r"[\w.+#-]+", entry) if term.strip(".-")]
    if not terms:
        return []
    anchor = max(terms, key=lambda term: (sum(map(str.isdigit, term)), len(term)))
    occurrences, heading_index = [], None
    for index, unit in enumerate(units):
        heading_index = index if unit.kind == "heading" else heading_index
        for match in _find_term(anchor, unit.text):
            spans = [(index, *match.span())]
            for term in (term for term in terms if term != anchor):
                nearby = [
                    (abs(other.start() - match.start()), index, *other.span())
                    for other in _find_term(term, unit.text)
                ]
                if nearby and min(nearby)[0] <= MAX_NAME_DISTANCE:
                    spans.append(min(nearby)[1:])
                elif heading_index is not None:
                    in_heading = _find_term(term, units[heading_index].text)[:1]
                    spans += [(heading_index, *other.span()) for other in in_heading]
            occurrences.append(spans)
    best_count = max(map(len, occurrences), default=0)
    if len(anchor) < 3 and best_count < min(2, len(terms)):
        return []
    return [span for spans in occurrences if len(spans) == best_count for span in spans]


def _find_term(term: str, text: str) -> list[re.Match[str]]:
    if number := re.fullmatch(r"(?i)v?\.?(\d.*)", term):
        pattern = rf"v?(?<![\d.]){re.escape(number[1])}(?!\.?\d)"
    else:
        pattern = rf"(?<![a-z/]){re.escape(term)}(?![a-z/])"
    return list(re.finditer(pattern, text, re.IGNORECASE))
