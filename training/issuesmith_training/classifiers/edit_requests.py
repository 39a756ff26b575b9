"""Trains the models that parse template edit requests, on the phrasings in edit_requests.yml.

python -m issuesmith_training.classifiers.edit_requests
"""

import json
import re
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

import numpy as np
import typer
import yaml
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from issuesmith_features.templates.edits.model import (
    BOUNDARY,
    OUTSIDE,
    WEIGHTS_PATH,
    LinearClassifier,
    RequestModel,
)
from issuesmith_features.templates.edits.tokens import (
    SEPARATORS,
    Token,
    extract_action_features,
    extract_boundary_features,
    extract_history_features,
    extract_token_features,
    tokenize_request,
)

SEEDS_PATH = Path(__file__).with_suffix(".yml")
MIN_FEATURE_COUNT = 3
MIN_WEIGHT = 0.15
UNKNOWN_WORD_RATE = 0.2

_CHOICE = re.compile(r"<([^<>]*)>")
_UNSCOPED_ACTION = re.compile(r"link|blank|project_type|_forms?$|comment")
_CONJUNCTIONS = (
    ", ",
    ", ",
    " and ",
    " and ",
    ", and ",
    " but ",
    ", but ",
    ", then ",
    " plus ",
    " - ",
)

Segments = list[tuple[str, str]]
LabelledRow = tuple[list[str], str]


@dataclass(frozen=True)
class Example:
    action: str
    tokens: list[Token]
    tags: list[str]


class ExampleGenerator:
    """Expands the seed phrasings into clauses with a tag per token."""

    def __init__(self, random: Random) -> None:
        self._seeds = yaml.safe_load(SEEDS_PATH.read_text(encoding="utf-8"))
        self._random = random

    def generate_examples(self, samples_per_phrasing: int) -> Iterator[Example]:
        """Yield each phrasing's samples, twice as many for an action with few phrasings."""
        for action, phrasings in self._seeds["actions"].items():
            for phrasing in phrasings * (samples_per_phrasing * (1 + (len(phrasings) < 8))):
                segments = self._expand_phrasing(self._add_affixes(phrasing, action))
                tags_by_offset = [tag for text, tag in segments for _ in text]
                tokens = tokenize_request("".join(text for text, _ in segments))
                yield Example(action, tokens, [tags_by_offset[token.start] for token in tokens])

    def _add_affixes(self, phrasing: str, action: str) -> str:
        random = self._random
        if not _UNSCOPED_ACTION.search(action) and "{form}" not in phrasing:
            if random.random() < 0.12:
                phrasing = f"{random.choice(self._seeds['scope_prefixes'])} {phrasing}"
            elif random.random() < 0.16:
                phrasing += random.choice(self._seeds["scope_suffixes"])
        if action != "comment" and random.random() < 0.25:
            phrasing = f"{random.choice(self._seeds['prefixes'])} {phrasing}"
        if action != "comment" and random.random() < 0.15:
            phrasing += random.choice(self._seeds["suffixes"])
        return phrasing

    def _expand_phrasing(self, phrasing: str, tag: str = OUTSIDE) -> Segments:
        """Resolve fragments and choices, then slots. The outermost tagged slot sets the tag."""
        while "$" in phrasing:
            phrasing = string.Template(phrasing).substitute(self._seeds["fragments"])
        while _CHOICE.search(phrasing):
            phrasing = _CHOICE.sub(lambda m: self._random.choice(m[1].split("|")), phrasing)
        segments: Segments = []
        for index, part in enumerate(re.split(r"\{(\w+)\}", phrasing)):
            slot_tag = self._seeds["tags"].get(part, tag) if tag == OUTSIDE else tag
            if index % 2 == 0:
                segments.append((part, tag))
            elif part in self._seeds["values"]:
                segments.append((self._choose_value(part), slot_tag))
            else:
                segments += self._expand_phrasing(self._seeds["slots"][part], slot_tag)
        return segments

    def _choose_value(self, slot: str) -> str:
        """Replace some words with random letters, so that tags are learned from the context."""
        value: str = self._random.choice(self._seeds["values"][slot])
        if slot in ("known_field", "kind", "kinds", "url", "count"):
            return value
        return re.sub(r"(?<!\S)[A-Za-z]{4,}(?!\S)", self._mask_word, value)

    def _mask_word(self, word: re.Match[str]) -> str:
        if self._random.random() >= UNKNOWN_WORD_RATE:
            return word[0]
        return word[0][0] + "".join(self._random.choices(string.ascii_lowercase, k=7))


def build_boundary_rows(examples: Sequence[Example], random: Random) -> Iterator[LabelledRow]:
    """Join each example to a random one, and label the separators inside it and after it."""
    for example in examples:
        conjunction = tokenize_request(random.choice(_CONJUNCTIONS))
        suffix = [*conjunction, *random.choice(examples).tokens] if random.random() < 0.7 else []
        tokens = [*example.tokens, *suffix]
        for index, token in enumerate(tokens[: len(example.tokens) + 1]):
            if index and token.word in SEPARATORS:
                label = BOUNDARY if index == len(example.tokens) else "inside"
                yield extract_boundary_features(tokens[:index], tokens[index:]), label


def build_tag_rows(example: Example) -> Iterator[LabelledRow]:
    for index, features in enumerate(extract_token_features(example.tokens, example.action)):
        word = example.tokens[index].word
        history = extract_history_features(example.tags[:index], word, example.action)
        yield [*features, *history], example.tags[index]


def fit_classifier(rows: Sequence[LabelledRow], l2_penalty: float) -> LinearClassifier:
    vectorizer = CountVectorizer(analyzer=list, binary=True, min_df=MIN_FEATURE_COUNT)
    matrix = vectorizer.fit_transform(features for features, _ in rows).astype(np.float32)
    regression = LogisticRegression(alpha=l2_penalty, fit_intercept=False, tol=1e-5, max_iter=200)
    regression.fit(matrix, [label for _, label in rows])
    # A binary regression has coefficients for its second class only.
    classes = regression.classes_.tolist()
    weighted_classes = classes[-len(regression.coef_) :]
    weights = {
        feature: {
            name: round(weight, 2)
            for name, weight in zip(weighted_classes, row, strict=True)
            if abs(weight) >= MIN_WEIGHT
        }
        for feature, row in zip(
            vectorizer.get_feature_names_out(), regression.coef_.T.tolist(), strict=True
        )
    }
    return LinearClassifier(classes, {feature: row for feature, row in weights.items() if row})


def fit_request_model(examples: Sequence[Example], random: Random) -> RequestModel:
    vocabulary: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        pairs = zip(example.tokens, example.tags, strict=True)
        vocabulary[example.action] |= {token.word for token, tag in pairs if tag == OUTSIDE}
    # The tagger has a row per token, so a sample of the clauses suffices.
    tag_examples = random.sample(examples, len(examples) // 3)
    return RequestModel(
        boundary=fit_classifier(list(build_boundary_rows(examples, random)), 1),
        action=fit_classifier(
            [(extract_action_features(e.tokens), e.action) for e in examples], 0.3
        ),
        tag=fit_classifier(
            [row for example in tag_examples for row in build_tag_rows(example)], 0.5
        ),
        vocabulary={action: sorted(words) for action, words in vocabulary.items()},
    )


def train_request_model(output: Path = WEIGHTS_PATH, samples_per_phrasing: int = 120) -> None:
    random = Random(0)
    examples = list(ExampleGenerator(random).generate_examples(samples_per_phrasing))
    model = fit_request_model(examples, random)
    output.write_text(json.dumps(asdict(model), separators=(",", ":")) + "\n", encoding="utf-8")
    print(f"Trained on {len(examples)} clauses; wrote {output}")


if __name__ == "__main__":
    typer.run(train_request_model)
