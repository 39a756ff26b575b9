"""The linear models that split a request into clauses, classify each, and tag its arguments."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from issuesmith_features.templates.edits.tokens import (
    SEPARATORS,
    Token,
    extract_action_features,
    extract_boundary_features,
    extract_history_features,
    extract_token_features,
)

WEIGHTS_PATH = Path(__file__).with_name("weights.json")
OUTSIDE = "outside"
BOUNDARY = "boundary"
_BEAM_WIDTH = 4


@dataclass(frozen=True)
class LinearClassifier:
    """A multinomial logistic regression on binary features, with sparse weights per class."""

    classes: Sequence[str]
    weights: Mapping[str, Mapping[str, float]]

    def predict_probabilities(self, features: Iterable[str]) -> dict[str, float]:
        logits = dict.fromkeys(self.classes, 0.0)
        for feature in dict.fromkeys(features):
            for name, weight in self.weights.get(feature, {}).items():
                logits[name] += weight
        maximum = max(logits.values())
        total = sum(math.exp(logit - maximum) for logit in logits.values())
        return {name: math.exp(logit - maximum) / total for name, logit in logits.items()}


@dataclass(frozen=True)
class RequestModel:
    """`vocabulary` lists, by action, the words that occur outside its arguments in training."""

    boundary: LinearClassifier
    action: LinearClassifier
    tag: LinearClassifier
    vocabulary: Mapping[str, Sequence[str]]

    def split_clauses(self, sentence: Sequence[Token]) -> Iterator[list[Token]]:
        """Split `sentence` at each separator that starts another edit, outside parentheses."""
        clause: list[Token] = []
        depth = 0
        for index, token in enumerate(sentence):
            depth += (token.word == "(") - (token.word == ")")
            if token.word not in SEPARATORS or depth > 0:
                clause.append(token)
            elif clause and self._is_boundary(clause, sentence[index:]):
                yield clause
                clause = []
            elif clause:
                clause.append(token)
        if clause:
            yield clause

    def classify_clause(self, clause: Sequence[Token]) -> tuple[str, float]:
        """Return the likeliest action and its probability."""
        probabilities = self.action.predict_probabilities(extract_action_features(clause))
        return max(probabilities.items(), key=lambda item: item[1])

    def tag_clause(self, clause: Sequence[Token], action: str) -> tuple[list[str], float]:
        """Return the likeliest tag of each token, by beam search, and their joint probability."""
        beams: list[tuple[list[str], float]] = [([], 1.0)]
        for token, features in zip(clause, extract_token_features(clause, action), strict=True):
            candidates = [
                ([*tags, tag], probability * tag_probability)
                for tags, probability in beams
                for tag, tag_probability in self.tag.predict_probabilities(
                    [*features, *extract_history_features(tags, token.word, action)]
                ).items()
            ]
            beams = sorted(candidates, key=lambda beam: -beam[1])[:_BEAM_WIDTH]
        return beams[0]

    def _is_boundary(self, clause: Sequence[Token], remainder: Sequence[Token]) -> bool:
        features = extract_boundary_features(clause, remainder)
        return self.boundary.predict_probabilities(features)[BOUNDARY] > 0.5


@cache
def load_request_model() -> RequestModel:
    data = json.loads(WEIGHTS_PATH.read_text(encoding="utf-8"))
    classifiers = {name: LinearClassifier(**data[name]) for name in ("boundary", "action", "tag")}
    return RequestModel(**classifiers, vocabulary=data["vocabulary"])
