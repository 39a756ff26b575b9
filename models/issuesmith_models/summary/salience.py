"""Predicts by logistic regression which words of an excerpt occur in the report's title."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from issuesmith.issues.extraction import describes_failure
from issuesmith.text.grounding import extract_exact_terms
from issuesmith.text.tokenization import get_content_stems
from issuesmith_models.summary.excerpt import SummaryInput

WEIGHTS = Path(__file__).with_name("salience.json")
MAX_LINES = 300
MAX_LINE_CHARACTERS = 1000
CONTEXT_TOKENS = 4

_TOKEN = re.compile(r'\d+|[^\W\d_]+|[`"(:?.]')

Features = dict[str, float]


def extract_word_features(source: SummaryInput) -> dict[str, Features]:
    """Return features by stem. Smaller feature values are regularized more strongly."""
    sentence_stems = [get_content_stems(sentence) for sentence in source.sentences]
    in_excerpt = Counter(stem for stems in sentence_stems for stem in stems)
    first_sentence_index = {
        stem: index for index, stems in reversed(list(enumerate(sentence_stems))) for stem in stems
    }
    lines = (line for block in source.report.get_blocks() for line in block.text.splitlines())
    in_report = Counter(
        stem
        for line in islice(lines, MAX_LINES)
        for stem in get_content_stems(line[:MAX_LINE_CHARACTERS])
    )
    names, product = (
        get_content_stems(" ".join(extract_exact_terms(source.excerpt))),
        get_content_stems(source.tags.product),
    )
    features_by_stem = {
        stem: {
            "<bias>": 3,
            "<in excerpt>": 3 * math.log(count),
            "<in report>": 3 * math.log(in_report[stem] or 1),
            "<first sentence>": 3 * math.log1p(first_sentence_index[stem]),
            "<rivals>": 3 * math.log(len(in_excerpt)),
            "<letters>": len(stem),
            "<name>": 3 * (stem in names and not stem.isdigit()),
            "<product>": 3 * (stem in product),
            f"is {stem}": 1,
        }
        for stem, count in in_excerpt.items()
    }
    for sentence in reversed(source.sentences):
        for stem, features in _extract_context_features(sentence):
            features_by_stem[stem] |= features
    return features_by_stem


def predict_title_probabilities(source: SummaryInput) -> dict[str, float]:
    weights = _load_weights()
    return {
        stem: 1 / (1 + math.exp(-sum(weights.get(name, 0) * x for name, x in features.items())))
        for stem, features in extract_word_features(source).items()
    }


def _extract_context_features(sentence: str) -> Iterator[tuple[str, Features]]:
    tokens, stems = ["^", *_TOKEN.findall(sentence.casefold()), "$"], get_content_stems(sentence)
    sentence_features = {"<length>": math.log(len(tokens)), f"opens {tokens[1]}": 0.5}
    sentence_features |= {"<trouble>": 1} if describes_failure(sentence) else {}
    for index, token in enumerate(tokens):
        for stem in get_content_stems(token) & stems:
            before, after = (
                tokens[max(0, index - CONTEXT_TOKENS) : index],
                tokens[index + 1 : index + 1 + CONTEXT_TOKENS],
            )
            yield (
                stem,
                sentence_features
                | {"<place>": index / len(tokens), f"{before[-1]} _": 0.5, f"_ {after[0]}": 0.5}
                | {f"{word} ... _": 0.25 for word in before[:-1]}
                | {f"_ ... {word}": 0.25 for word in after[1:]},
            )


@cache
def _load_weights() -> Features:
    weights: Features = json.loads(WEIGHTS.read_bytes())
    return weights
