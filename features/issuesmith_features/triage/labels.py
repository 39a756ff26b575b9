"""Learns a repository's labels from its own issues, and suggests those that proved precise.

The model is ridge regression on embeddings and TF-IDF, solved in the dual. With the issues in
order of creation, the Cholesky factor also yields each issue's prediction from the earlier issues
alone. One factorization therefore fits every label and measures its precision out of sample.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from issuesmith_features.triage.label_names import is_workflow_label
from issuesmith_features.triage.record import IndexRecord, stack_terms, stack_vectors
from issuesmith_features.triage.terms import FLAG_BITS, IN_TITLE, Terms, compute_term_weights

MAX_EXAMPLE_COUNT = 3000
RECENT_EXAMPLE_COUNT = 1000
RECENCY_HALF_LIFE = 400
MIN_PRECISION = 0.85
THRESHOLD_GRID = np.arange(0.45, 1.1, 0.025)
PRIOR_MISS_COUNT = 2
MIN_EVIDENCE_COUNT = 4
MAX_SUGGESTION_COUNT = 3

RIDGE_PENALTY = 1.0
VECTOR_WEIGHT = 0.5
TITLE_TERM_WEIGHT = 1.5
CONTEXT_TERM_WEIGHT = 2.0
# Each label's base rate may drift, with a correlation that decays over this many examples.
DRIFT_LENGTH = 500
DRIFT_VARIANCE = 0.02

type Matrix = NDArray[np.float32]


@dataclass(frozen=True)
class LabelModel:
    """Linear weights and a threshold for each label that met `MIN_PRECISION`."""

    labels: list[str]
    thresholds: Matrix
    vocabulary: Terms
    idf: Matrix
    term_weights: Matrix
    vector_weights: Matrix
    biases: Matrix

    def suggest_labels(self, record: IndexRecord) -> list[str]:
        """Return the labels whose score reaches their threshold, best first."""
        scores = (
            _vectorize_terms([record], self.vocabulary, self.idf) @ self.term_weights
            + _flatten_vectors([record]) @ self.vector_weights
            + self.biases
        )[0]
        return [self.labels[i] for i in np.argsort(-scores) if scores[i] >= self.thresholds[i]]


def fit_label_model(records: Iterable[IndexRecord]) -> LabelModel | None:
    """Fit on the newest labelled `records`. Return None if no label is precise enough."""
    examples = heapq.nlargest(
        MAX_EXAMPLE_COUNT,
        (record for record in records if record.labels),
        key=lambda record: (record.created_at, record.number),
    )[::-1]
    labels = _list_learnable_labels(examples)
    if not labels:
        return None
    targets = np.array([[label in row.labels for label in labels] for row in examples], np.float32)
    vocabulary, counts = np.unique(_stack_term_keys(examples)[0], return_counts=True)
    vocabulary, counts = vocabulary[counts > 1], counts[counts > 1]
    idf = (1 + np.log(len(examples) / counts)).astype(np.float32)
    terms, vectors = _vectorize_terms(examples, vocabulary, idf), _flatten_vectors(examples)
    drift = DRIFT_VARIANCE * np.exp(-np.arange(len(examples), dtype=np.float32) / DRIFT_LENGTH)
    kernel = (terms @ terms.T).toarray()
    kernel += vectors @ vectors.T
    kernel += linalg.toeplitz(drift)
    coefficients, predictions = _solve_ridge(kernel, targets)
    thresholds = find_thresholds(predictions, targets)
    is_precise = np.isfinite(thresholds)
    if not is_precise.any():
        return None
    coefficients = coefficients[:, is_precise]
    return LabelModel(
        labels=[labels[index] for index in np.flatnonzero(is_precise)],
        thresholds=thresholds[is_precise],
        vocabulary=vocabulary,
        idf=idf,
        term_weights=terms.T @ coefficients,
        vector_weights=vectors.T @ coefficients,
        biases=drift[::-1] @ coefficients,
    )


def _list_learnable_labels(examples: Sequence[IndexRecord]) -> list[str]:
    """Return the labels that recent `examples` use often enough, except workflow labels."""
    counts = Counter(label for row in examples[-RECENT_EXAMPLE_COUNT:] for label in row.labels)
    return sorted(
        label
        for label, count in counts.items()
        if count >= MIN_EVIDENCE_COUNT and not is_workflow_label(label)
    )


def find_thresholds(scores: Matrix, targets: Matrix) -> Matrix:
    """Return each label's lowest threshold that was precise on recent rows, or infinity.

    The inputs are [example, label], oldest first. All labels together must also reach
    `MIN_PRECISION` at that threshold: among many labels, some are precise by chance.
    """
    scores, targets = scores[-RECENT_EXAMPLE_COUNT:], targets[-RECENT_EXAMPLE_COUNT:]
    weights = 0.5 ** (np.arange(len(scores))[::-1] / RECENCY_HALF_LIFE)
    thresholds = np.full(scores.shape[1], np.inf, np.float32)
    for threshold in THRESHOLD_GRID[::-1]:
        is_suggested = scores >= threshold
        totals, hits = weights @ is_suggested, weights @ (is_suggested * targets)
        if hits.sum() >= MIN_PRECISION * (totals.sum() + PRIOR_MISS_COUNT):
            has_evidence = is_suggested.sum(axis=0) >= MIN_EVIDENCE_COUNT
            thresholds[has_evidence & (hits >= MIN_PRECISION * totals)] = threshold
    return thresholds


def _solve_ridge(kernel: Matrix, targets: Matrix) -> tuple[Matrix, Matrix]:
    """Return the dual coefficients, and each row's prediction from the rows before it."""
    kernel[np.diag_indices_from(kernel)] += RIDGE_PENALTY
    factor = linalg.cholesky(kernel.T, lower=True, overwrite_a=True, check_finite=False)
    innovations = linalg.solve_triangular(factor, targets, lower=True)
    coefficients = linalg.solve_triangular(factor, innovations, lower=True, trans="T")
    return coefficients, targets - np.diag(factor)[:, None] * innovations


def _flatten_vectors(records: Sequence[IndexRecord]) -> Matrix:
    return stack_vectors(records).reshape(len(records), -1) * np.float32(VECTOR_WEIGHT)


def _stack_term_keys(records: Sequence[IndexRecord]) -> tuple[Terms, NDArray[np.intp], Matrix]:
    """Return keys, record indices and weights. Title and context terms have their own keys."""
    terms, rows = stack_terms(records)
    context_terms, context_rows = stack_terms(records, context=True)
    keys, in_title = terms >> FLAG_BITS << 2, terms & IN_TITLE > 0
    weights = [
        compute_term_weights(terms),
        np.full(in_title.sum(), TITLE_TERM_WEIGHT),
        np.full(len(context_terms), CONTEXT_TERM_WEIGHT),
    ]
    return (
        np.concatenate([keys, keys[in_title] | 1, context_terms >> FLAG_BITS << 2 | 2]),
        np.concatenate([rows, rows[in_title], context_rows]),
        np.concatenate(weights, dtype=np.float32),
    )


def _vectorize_terms(
    records: Sequence[IndexRecord], vocabulary: Terms, idf: Matrix
) -> sparse.csr_array:
    keys, rows, weights = _stack_term_keys(records)
    columns = np.searchsorted(vocabulary, keys)
    is_known = np.searchsorted(vocabulary, keys, "right") > columns
    rows, columns = rows[is_known], columns[is_known]
    values = weights[is_known] * idf[columns]
    values /= np.sqrt(np.bincount(rows, values**2, len(records)))[rows]
    return sparse.csr_array((values, (rows, columns)), shape=(len(records), len(vocabulary)))
