"""Fits the duplicate ranker and its confidence on trackers with marked duplicates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from issuesmith_features.triage.duplicates import add_rank_features
from issuesmith_features.triage.linear_model import LinearModel
from issuesmith_features.triage.pair_features import Features

type Array = NDArray[np.float64]
type LossFunction = Callable[[Array], tuple[float, Array]]

L2_PENALTY = 20.0
CLASSIFIED_COUNT = 3
# Further features did not improve held-out hints.
CLASSIFIER_FEATURES = ("rank_logit", "rank_log_probability", "vector_cosine", "term_cosine")


@dataclass(frozen=True)
class Query:
    """An issue's candidates, and which of them are in its chain of duplicates."""

    features: Features
    is_duplicate: NDArray[np.bool_]


def fit_ranker(queries: Sequence[Query]) -> LinearModel:
    """Maximize the softmax probability of each query's duplicates among its candidates."""
    queries = [query for query in queries if query.is_duplicate.any()]
    targets = np.concatenate([query.is_duplicate for query in queries])
    lengths = [len(query.is_duplicate) for query in queries]
    starts = np.cumsum([0, *lengths[:-1]])

    def compute_loss(logits: Array) -> tuple[float, Array]:
        exponentials = np.exp(logits - np.repeat(np.maximum.reduceat(logits, starts), lengths))
        totals = np.add.reduceat(exponentials, starts)
        hits = np.add.reduceat(exponentials * targets, starts) + 1e-300
        gradient = exponentials * (
            1 / np.repeat(totals, lengths) - targets / np.repeat(hits, lengths)
        )
        return float(np.log(totals / hits).sum()), gradient

    features = _concatenate_features([query.features for query in queries])
    return _fit_linear_model(features, compute_loss)


def fit_classifier(queries: Sequence[Query], ranker: LinearModel) -> LinearModel:
    """Fit the probability that one of the ranker's best candidates is a marked duplicate."""
    rows, target_rows = [], []
    for query in queries:
        features = add_rank_features(query.features, ranker)
        best = np.argsort(-features["rank_logit"])[:CLASSIFIED_COUNT]
        rows.append({name: features[name][best] for name in CLASSIFIER_FEATURES})
        target_rows.append(query.is_duplicate[best])
    targets = np.concatenate(target_rows)

    def compute_loss(logits: Array) -> tuple[float, Array]:
        return float((np.logaddexp(0, logits) - targets * logits).sum()), expit(logits) - targets

    return _fit_linear_model(_concatenate_features(rows), compute_loss)


def _concatenate_features(rows: Sequence[Features]) -> Features:
    return {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}


def _fit_linear_model(features: Features, compute_loss: LossFunction) -> LinearModel:
    """Minimize the loss plus an L2 penalty with L-BFGS, on standardized features."""
    inputs = np.stack(list(features.values()), axis=1, dtype=np.float64)
    means, deviations = inputs.mean(axis=0), inputs.std(axis=0) + 1e-9
    inputs = (inputs - means) / deviations

    def compute_objective(parameters: Array) -> tuple[float, Array]:
        weights, bias = parameters[:-1], parameters[-1]
        loss, gradient = compute_loss(inputs @ weights + bias)
        gradients = np.append(gradient @ inputs + L2_PENALTY * weights, gradient.sum())
        return loss + L2_PENALTY / 2 * float(weights @ weights), gradients

    result = minimize(compute_objective, np.zeros(len(features) + 1), jac=True, method="L-BFGS-B")
    weights = (result.x[:-1] / deviations).round(4)
    return LinearModel(
        weights=dict(zip(features, weights.tolist(), strict=True)),
        bias=round(result.x[-1] - weights @ means, 4),
    )
