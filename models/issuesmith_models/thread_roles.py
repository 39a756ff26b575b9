"""A linear classifier for the role of a sentence in an issue's comment thread."""

import json
import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args

import numpy as np

# "fix" is a proposed patch, "request" asks for information or work, and "recurrence" says that
# the bug still occurs.
ThreadRole = Literal["outcome", "fix", "diagnosis", "workaround", "request", "recurrence"]
THREAD_ROLES: tuple[ThreadRole, ...] = get_args(ThreadRole)
WEIGHTS_PATH = Path(__file__).with_suffix(".json")
BIAS = "<bias>"

_MAX_SENTENCE_LENGTH = 400
_PLACEHOLDERS = (
    (r"https?://\S+/(?:pull|commits?|merge_requests)/\S+|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b", "PATCH"),
    (r"https?://\S+/issues/\S+|#\d+", "ISSUE"),
    (r"https?://\S+", "URL"),
    (r"`?\bv?\d+\.[\dx][\w.+-]*`?", "VERSION"),
    (r"`[^`]*`", "CODE"),
    (r"@[\w-]+", ""),
    (r"n['’]t\b", " not"),
)
# Words of one class share their weights, so that a rare synonym counts as the common one does.
_WORD_CLASSES = {
    word: name
    for name, words in {
        "REF": "PATCH ISSUE pr commit patch",
        "FIXED": "fixed resolved solved addressed implemented corrected done merged landed",
        "FIXES": "fix fixes resolve resolves solve solves address addresses fixing",
        "RELEASED": "released published shipped ships available included out tagged release",
        "CLOSE": "close closed closing duplicate dup dupe wontfix superseded",
        "NOT": "not no never cannot neither nothing without unfortunately",
        "MAYBE": "maybe might perhaps may wonder wondering hope hoping hopefully if whether once "
        "until when unless would could",
        "CAUSE": "cause caused causes causing because due reason culprit introduced regression "
        "bisect bisected bisecting blame stems",
        "PROBLEM": "problem issue bug crash error failure segfault",
        "WORKAROUND": "workaround workarounds around meantime meanwhile temporary temporarily",
        "ACTION": "setting adding removing using disabling enabling downgrading pinning changing "
        "passing deleting installing reverting switching clearing",
        "PROVIDE": "provide share post attach send paste upload confirm check test try verify",
        "RECURS": "happens happening occurs persists reproduces reproduce reproducible crashes "
        "fails broken present exists seeing experiencing",
    }.items()
    for word in words.split()
}


def extract_features(sentence: str) -> dict[str, float]:
    """Return the words, word classes, bigrams and pairs of classes in `sentence`, normalized."""
    text = sentence[:_MAX_SENTENCE_LENGTH].lower()
    for pattern, placeholder in _PLACEHOLDERS:
        text = re.sub(pattern, f" {placeholder} ", text)
    words = ["^", *re.findall(r"[A-Za-z]+|\?|:$", text), "$"]
    tokens = [_WORD_CLASSES.get(word, word) for word in words]
    cues = {token for token in tokens if token.isupper() or token in ("?", "still", "please")}
    names = {
        *words,
        *tokens,
        *map(" ".join, [*pairwise(words), *pairwise(tokens)]),
        *(f"{first} * {second}" for first, second in zip(tokens, tokens[2:], strict=False)),
        *(f"{first} & {second}" for first in cues for second in cues if first < second),
        f"<length {min(len(words) // 4, 8)}>",
    }
    return dict.fromkeys(sorted(names), len(names) ** -0.4)


@dataclass(frozen=True)
class ThreadRoleClassifier:
    """`weights` maps each feature to one coefficient per role."""

    weights: dict[str, list[float]]

    def predict_roles(self, sentence: str) -> dict[ThreadRole, float]:
        """Return the independent probability of each role."""
        features = extract_features(sentence) | {BIAS: 1.0}
        names = [name for name in features if name in self.weights]
        logits = np.dot([features[name] for name in names], [self.weights[name] for name in names])
        return dict(zip(THREAD_ROLES, (1 / (1 + np.exp(-logits))).tolist(), strict=True))


@cache
def load_thread_role_classifier() -> ThreadRoleClassifier:
    """Load the shipped weights."""
    return ThreadRoleClassifier(json.loads(WEIGHTS_PATH.read_text(encoding="utf-8"))["weights"])
