"""Trains the project type classifier, and reports its cross-validated accuracy.

    python -m issuesmith_training.classifiers.project_type repositories.jsonl

Each row has `repo`, `type` (an id in project_types.yml), `paths` and `files`, and optionally
`description` and `topics`. A row without paths is a bare description, used only for training.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import typer
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import KFold

from issuesmith.repository.snapshot import Snapshot
from issuesmith_features.templates.detection.classifier import (
    WEIGHTS_PATH,
    TypeClassifier,
    extract_features,
)
from issuesmith_features.templates.detection.project_type import (
    NEUTRAL_TYPE,
    score_signals,
    select_project_type,
)
from issuesmith_features.templates.detection.signals import SignalSources
from issuesmith_features.templates.detection.sources import build_sources
from issuesmith_training.rows import read_jsonl

MIN_REPOSITORY_COUNT = 2
MIN_WEIGHT = 0.1
L2_PENALTY = 0.2
FOLD_COUNT = 5


@dataclass(frozen=True)
class Example:
    repository: str
    type_id: str
    signal_scores: dict[str, float]
    features: dict[str, float]


def build_examples(row: dict[str, Any]) -> list[Example]:
    """Build the example of `row`, then variants that resemble repositories with less evidence."""
    snapshot = Snapshot(
        name=row["repo"],
        paths=tuple(row["paths"]),
        files=row["files"],
        description=row.get("description", ""),
        topics=tuple(row.get("topics", ())),
    )
    full = build_sources(snapshot)
    variants: list[SignalSources] = [
        full,
        replace(full, guides={}, readme=("", ""), manifests={}),
        replace(full, about={}, name=""),
    ]
    return [
        Example(row["repo"], row["type"], score_signals(variant), extract_features(variant))
        for variant in variants[: None if snapshot.paths else 1]
    ]


def fit_classifier(examples: Sequence[Example]) -> TypeClassifier:
    """Fit the shared signal weight and the L2-regularized feature weights by L-BFGS."""
    type_ids = list(examples[0].signal_scores)
    counts = Counter(
        name
        for name, _ in {
            (feature_name, training_example.repository)
            for training_example in examples
            for feature_name in training_example.features
        }
    )
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {
            feature_name: value
            for feature_name, value in training_example.features.items()
            if counts[feature_name] >= MIN_REPOSITORY_COUNT
        }
        for training_example in examples
    )
    scores = np.array([list(example.signal_scores.values()) for example in examples])
    targets = np.eye(len(type_ids))[[type_ids.index(example.type_id) for example in examples]]

    def compute_loss(parameters: Any) -> tuple[float, Any]:
        weights = parameters[1:].reshape(-1, len(type_ids))
        log_probabilities = log_softmax(parameters[0] * scores + matrix @ weights, axis=1)
        errors = np.exp(log_probabilities) - targets
        loss = -(targets * log_probabilities).sum() + L2_PENALTY / 2 * (weights**2).sum()
        return loss, np.append((errors * scores).sum(), matrix.T @ errors + L2_PENALTY * weights)

    initial = np.zeros(1 + matrix.shape[1] * len(type_ids))
    parameters = minimize(
        compute_loss, initial, jac=True, method="L-BFGS-B", options={"maxiter": 100}
    ).x.round(2)
    weights = {
        name: {t: float(w) for t, w in zip(type_ids, row, strict=True) if abs(w) >= MIN_WEIGHT}
        for name, row in zip(
            vectorizer.feature_names_, parameters[1:].reshape(-1, len(type_ids)), strict=True
        )
    }
    return TypeClassifier(float(parameters[0]), {name: row for name, row in weights.items() if row})


def cross_validate(groups: Sequence[list[Example]]) -> Counter[str]:
    """Count the outcomes on each repository's full example, when it is left out of training."""
    outcomes: Counter[str] = Counter()
    for train, test in KFold(FOLD_COUNT, shuffle=True, random_state=0).split(groups):
        classifier = fit_classifier([example for index in train for example in groups[index]])
        for example in (groups[index][0] for index in test if len(groups[index]) > 1):
            probabilities = classifier.predict_probabilities(
                example.signal_scores, example.features
            )
            predicted, expected = (
                select_project_type(probabilities)[0],
                select_project_type({example.type_id: 1})[0],
            )
            outcome_by_id = {
                NEUTRAL_TYPE: "neutral",
                expected.fallback: "broader",
                expected.id: "correct",
            }
            outcomes[outcome_by_id.get(predicted.id, "wrong")] += 1
    return outcomes


def train_classifier(repositories: Path, output: Path = WEIGHTS_PATH) -> None:
    groups = [build_examples(row) for row in read_jsonl(repositories)]
    repository_count = sum(len(group) > 1 for group in groups)
    outcomes = dict(cross_validate(groups).most_common())
    print(f"{FOLD_COUNT}-fold cross-validation on {repository_count} repositories: {outcomes}")
    classifier = fit_classifier([example for group in groups for example in group])
    description = (
        f"Trained on {repository_count} public repositories with model-labelled types, "
        f"and {len(groups) - repository_count} model-written descriptions."
    )
    output.write_text(json.dumps({"description": description, **vars(classifier)}) + "\n", "utf-8")


if __name__ == "__main__":
    typer.run(train_classifier)
