"""Chooses the passages that add the most to the title."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import numpy as np

from issuesmith.text.tokenization import get_content_stems
from issuesmith_models.selection.error_line import ErrorLine
from issuesmith_models.selection.heads import Scores, TokenOutput, UnitOutput, get_span_scores
from issuesmith_models.selection.inputs import ModelInput
from issuesmith_models.selection.passages import Passage, build_passage
from issuesmith_models.selection.references import Dependency, get_dependency
from issuesmith_models.selection.trimming import end_sentence, trim_sentence
from issuesmith_models.selection.units import Unit

CANDIDATE_COUNT = 8
MAX_SUMMARY_LENGTH = 420
MAX_PASSAGE_COUNT = 3
MIN_NEW_STEMS = 3
MIN_RELEVANCE = 0.15
MIN_OFF_TOPIC_PROBABILITY = 0.35

# A word of the reference summary that the title has already counts this much.
TITLE_WORD_WEIGHT = 0.4
RECALL_WEIGHT = 1.3
# The words of a reference summary that are not in the report.
UNSEEN_STEM_COUNT = 2
UNSCORED_STEM_PROBABILITY = 0.3

# The weights of a candidate's utility, beside its expected F-score. Chosen on validation reports.
SENTENCE_WEIGHT = 0.3
SENTENCE_COST = 0.33
LEAD_WEIGHT = 0.2
DETAIL_WEIGHT = 0.15
TOPIC_REFERENCE_COST = 0.03


@dataclass(frozen=True)
class Summary:
    sentences: tuple[str, ...] = ()
    new_information: float = 0.0
    """The expected number of a reference summary's words that it has and the title lacks."""
    sentence_probability: float = 1.0
    """The highest probability that one of the sentences is in a reference summary."""
    detail_probability: float = 0.0
    """The same for the decisive fact, such as a cause, a regression or a workaround."""


def choose_summary(model_input: ModelInput, scores: Scores, error: ErrorLine | None) -> Summary:
    """Return the best one or two passages, with the antecedent of one that needs it."""
    units, title = model_input.units, model_input.units[0].text
    error_index = error.unit_index if error else None
    known_text = f"{title} {error.text}" if error else title
    probabilities = _get_stem_probabilities(model_input, scores)
    relevance = scores.units[:, [UnitOutput.SUMMARY, UnitOutput.LEAD, UnitOutput.DETAIL]].sum(1)
    ranked = [int(index) for index in np.argsort(-relevance) if relevance[index] >= MIN_RELEVANCE]
    on_topic = [index for index in ranked if _is_on_topic(units, index, known_text, scores)]
    passages = {build_passage(units, index, error_index) for index in on_topic[:CANDIDATE_COUNT]}
    ordered = sorted(filter(None, passages), key=lambda passage: tuple(passage.unit_indices))

    best_summary, best_utility = Summary(), -np.inf
    for chosen_passages in [*combinations(ordered, 1), *combinations(ordered, 2)]:
        shown_passages = _add_antecedents(units, chosen_passages, error_index)
        texts = _render_passages(shown_passages)
        if (
            not shown_passages
            or sum(map(len, texts)) > MAX_SUMMARY_LENGTH
            or _has_repetition(known_text, chosen_passages)
        ):
            continue
        stems = get_content_stems(" ".join(texts))
        utility = _compute_expected_overlap(stems, probabilities, get_content_stems(title))
        utility += _score_passages(shown_passages, scores)
        if get_dependency(texts[0], title) == Dependency.TOPIC:
            utility -= TOPIC_REFERENCE_COST
        if utility > best_utility:
            new_information = sum(
                probabilities.get(stem, 0) for stem in stems - get_content_stems(known_text)
            )
            peaks = scores.units[[i for each in shown_passages for i in each.unit_indices]].max(
                axis=0
            )
            confidences = map(float, peaks[[UnitOutput.SUMMARY, UnitOutput.DETAIL]])
            best_summary, best_utility = Summary(texts, new_information, *confidences), utility
    return best_summary


def choose_leading_sentences(units: Sequence[Unit], error: ErrorLine | None) -> Summary:
    """Return the description's first sentences, for a language that the encoder does not know."""
    described = [
        index
        for index, unit in enumerate(units)
        if unit.kind == "prose" and unit.topic in ("description", "observed", "proposal")
    ]
    error_index = error.unit_index if error else None
    passages = (build_passage(units, index, error_index) for index in described[:CANDIDATE_COUNT])
    shown_passages = list(dict.fromkeys(filter(None, passages)))[:2]
    if sum(len(passage.text) for passage in shown_passages) > MAX_SUMMARY_LENGTH:
        shown_passages = shown_passages[:1]
    texts = _render_passages(shown_passages)
    new_stems = get_content_stems(" ".join(texts)) - get_content_stems(units[0].text)
    return Summary(texts, UNSCORED_STEM_PROBABILITY * len(new_stems))


def _is_on_topic(units: Sequence[Unit], index: int, known_text: str, scores: Scores) -> bool:
    """In a short report even filler scores well, so a sentence on another subject needs more."""
    opening = next(unit.text for unit in units if unit.is_sentence)
    topic = get_content_stems(f"{known_text} {opening}")
    is_confident = scores.units[index, UnitOutput.SUMMARY] >= MIN_OFF_TOPIC_PROBABILITY
    return bool(is_confident or topic & get_content_stems(units[index].text))


def _add_antecedents(
    units: Sequence[Unit], chosen_passages: Sequence[Passage], error_index: int | None
) -> list[Passage]:
    """Return `chosen` with the passages that they refer to, or nothing if they do not fit."""
    shown_passages: list[Passage] = []
    for passage in chosen_passages:
        chain = [passage]
        while not (shown_passages and _is_adjacent(shown_passages[-1], chain[0])):
            context = " ".join(
                [units[0].text, *(shown_passage.text for shown_passage in shown_passages)]
            )
            if get_dependency(trim_sentence(chain[0].text), context) < Dependency.ANTECEDENT:
                break
            index = chain[0].unit_indices.start - 1
            antecedent = units[index].is_sentence and build_passage(units, index, error_index)
            if not antecedent or not _is_adjacent(antecedent, chain[0]):
                return []
            chain.insert(0, antecedent)
        if shown_passages and chain[0].unit_indices.start < shown_passages[-1].unit_indices.stop:
            return []
        shown_passages += chain
    return shown_passages if len(shown_passages) <= MAX_PASSAGE_COUNT else []


def _is_adjacent(first: Passage, second: Passage) -> bool:
    return first.unit_indices.stop == second.unit_indices.start


def _render_passages(passages: Sequence[Passage]) -> tuple[str, ...]:
    texts = []
    for index, passage in enumerate(passages):
        continues = index > 0 and _is_adjacent(passages[index - 1], passage)
        text = end_sentence(trim_sentence(passage.text, keep_connective=continues))
        has_label = passage.label and not (continues and passages[index - 1].label)
        texts.append(f"{passage.label}: {text}" if has_label else text)
    return tuple(texts)


def _has_repetition(known_text: str, passages: Sequence[Passage]) -> bool:
    """Whether a passage only restates `known_text` or the passage before it."""
    known_stems = get_content_stems(known_text)
    for passage in passages:
        stems = get_content_stems(trim_sentence(passage.text))
        if len(stems - known_stems) < max(min(MIN_NEW_STEMS, len(stems)), len(stems) / 4):
            return True
        known_stems = known_stems | stems
    return False


def _get_stem_probabilities(model_input: ModelInput, scores: Scores) -> dict[str, float]:
    """Return the probability that a reference summary has each stem of the report's sentences."""
    occurrences = defaultdict(list)
    for index, unit in enumerate(model_input.units):
        if not unit.is_sentence:
            continue
        matches = list(re.finditer(r"\d+|[^\W\d_]+", unit.text))
        spans = [match.span() for match in matches]
        word_scores = get_span_scores(model_input, scores, index, spans)[:, TokenOutput.SUMMARY]
        for match, probability in zip(matches, word_scores, strict=True):
            for stem in get_content_stems(match[0]):
                occurrences[stem].append(float(probability))
    return {stem: fmean(values) for stem, values in occurrences.items()}


def _compute_expected_overlap(
    stems: set[str], probabilities: dict[str, float], title: set[str]
) -> float:
    weights = {
        stem: probability * (TITLE_WORD_WEIGHT if stem in title else 1)
        for stem, probability in probabilities.items()
    }
    reference_size = sum(weights.values()) + UNSEEN_STEM_COUNT
    matched = sum(weights.get(stem, 0) for stem in stems)
    return (1 + RECALL_WEIGHT**2) * matched / (RECALL_WEIGHT**2 * reference_size + len(stems))


def _score_passages(passages: Sequence[Passage], scores: Scores) -> float:
    max_scores = np.array([scores.units[passage.unit_indices].max(axis=0) for passage in passages])
    return float(
        SENTENCE_WEIGHT * (max_scores[:, UnitOutput.SUMMARY] - SENTENCE_COST).sum()
        + LEAD_WEIGHT * max_scores[:, UnitOutput.LEAD].max()
        + DETAIL_WEIGHT * max_scores[:, UnitOutput.DETAIL].max()
    )
