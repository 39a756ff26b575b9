"""A linear classifier of a sentence's role in a bug report. Its weights are JSON."""

import json
import math
import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import get_args

from issuesmith.errors import IssuesmithError
from issuesmith.issues.extraction import Role

FORMAT = 1
ROLES: tuple[Role, ...] = get_args(Role)
WEIGHTS = Path(__file__).with_name("sentence_roles.json")
BIAS = "<bias>"

_PLACEHOLDERS = ((r"`[^`]*`", " CODE "), (r"https?://\S+", " URL "), (r"\d+(?:\.\d+)*", " NUMBER "))
_MAX_SENTENCE_LENGTH = 600


def extract_features(sentence: str) -> dict[str, float]:
    """Return unigram, stem, suffix and bigram features, for training and inference."""
    text = re.sub(r"^\W*\d{1,2}[.)]+ ", "", sentence[:_MAX_SENTENCE_LENGTH].lower())
    text = re.sub(r"n['’]t\b", " not", text)
    for pattern, name in _PLACEHOLDERS:
        text = re.sub(pattern, name, text)
    tokens = re.findall(r"[A-Za-z]+|[?:]", text)
    stems = {f"{token[:4]}-" for token in tokens if len(token) >= 4}
    endings = {f"-{token[-2:]}" for token in tokens if token.endswith(("ed", "ng", "ly"))}
    pairs = {f"{first} {second}" for first, second in pairwise(["^", *tokens, "$"])}
    names = {*tokens, *stems, *endings, *pairs, f"<length {min(len(tokens) // 4, 6)}>"}
    return dict.fromkeys(sorted(names), len(names) ** -0.4)


@dataclass(frozen=True)
class Classifier:
    weights: dict[str, list[float]]

    def __call__(self, sentence: str) -> dict[Role, float]:
        """Return the probability of each role. A sentence may have several, or none."""
        values = extract_features(sentence) | {BIAS: 1.0}
        weighted_features = [
            (self.weights[name], v) for name, v in values.items() if name in self.weights
        ]
        logits = (
            math.fsum(row[i] * value for row, value in weighted_features) for i in range(len(ROLES))
        )
        return {role: 1 / (1 + math.exp(-x)) for role, x in zip(ROLES, logits, strict=True)}


@cache
def load_shipped_classifier() -> Classifier:
    stored = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    if stored["format"] != FORMAT:
        raise IssuesmithError(f"{WEIGHTS} is not in format {FORMAT}; reinstall issuesmith")
    return Classifier(stored["weights"])
