"""Fits the duplicate model, and scores it on a tracker that it was not fitted on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from issuesmith_features.triage import duplicates
from issuesmith_features.triage.duplicates import DuplicateModel, Match
from issuesmith_features.triage.index import IssueIndex
from issuesmith_features.triage.pair_features import Candidates, retrieve_candidates
from issuesmith_features.triage.record import IndexRecord
from issuesmith_training.triage.datasets import Dataset
from issuesmith_training.triage.fitting import Query, fit_classifier, fit_ranker

# Most duplicates are never marked, so a confidence understates how often a hint is right.
MIN_THRESHOLD = 0.12
MAX_THRESHOLD = 0.3
MAX_HINT_RATE = 0.1


@dataclass(frozen=True)
class Retrieval:
    record: IndexRecord
    candidates: Candidates
    query: Query


@dataclass(frozen=True)
class Prediction:
    number: int
    matches: list[Match]
    hints: list[Match]


@dataclass(frozen=True)
class DuplicateScores:
    """Shares between 0 and 1. `hint_rate` is of all issues, the others of marked duplicates."""

    baseline_recall: float
    recall: float
    hint_rate: float
    hint_recall: float


def retrieve_all_candidates(dataset: Dataset) -> list[Retrieval]:
    """Replay retrieval, which does not depend on the fitted weights."""
    index, roots, retrievals = IssueIndex(), dataset.chain_roots, []
    for record in dataset.records:
        if candidates := retrieve_candidates(index, record):
            candidate_roots = np.array([roots[other.number] for other in candidates.records])
            query = Query(candidates.features, candidate_roots == roots[record.number])
            retrievals.append(Retrieval(record, candidates, query))
        index.upsert_records([record])
    return retrievals


def fit_duplicate_model(retrievals: Sequence[Retrieval]) -> DuplicateModel:
    """Fit the ranker on the marked duplicates, and the classifier on every issue."""
    queries = [retrieval.query for retrieval in retrievals]
    ranker = fit_ranker(queries)
    return DuplicateModel(
        ranker=ranker,
        classifier=fit_classifier(queries, ranker),
        min_threshold=MIN_THRESHOLD,
        max_threshold=MAX_THRESHOLD,
        max_hint_rate=MAX_HINT_RATE,
    )


def predict_duplicates(
    dataset: Dataset, retrievals: Sequence[Retrieval], model: DuplicateModel
) -> Iterator[Prediction]:
    """Yield what a replay with `model` would print for each issue but the first."""
    best_confidences = [0.0]
    for issue, retrieval in zip(dataset.tracker.issues[1:], retrievals, strict=True):
        matches = duplicates.rank_candidates(retrieval.record, retrieval.candidates, model)
        recent = np.array(best_confidences[-duplicates.CALIBRATION_ISSUE_COUNT :])
        threshold = duplicates.calibrate_threshold(recent, model)
        text = f"{issue.title}\n{issue.body}"
        cited = duplicates.find_cited_numbers(text, dataset.tracker.repository)
        yield Prediction(issue.number, matches, duplicates.select_hints(matches, threshold, cited))
        best_confidences.append(max(match.confidence for match in matches))


def score_predictions(dataset: Dataset, predictions: Sequence[Prediction]) -> DuplicateScores:
    """A marked duplicate is found if one of 3 candidates is in its chain."""
    roots = dataset.chain_roots
    marked = [row for row in predictions if row.number in dataset.duplicate_of]

    def is_found(number: int, matches: Sequence[Match]) -> bool:
        return any(roots[match.number] == roots[number] for match in matches[:3])

    return DuplicateScores(
        baseline_recall=_compute_baseline_recall(dataset),
        recall=sum(is_found(row.number, row.matches) for row in marked) / len(marked),
        hint_rate=sum(bool(row.hints) for row in predictions) / len(dataset.records),
        hint_recall=sum(is_found(row.number, row.hints) for row in marked) / len(marked),
    )


def _compute_baseline_recall(dataset: Dataset) -> float:
    numbers = [issue.number for issue in dataset.tracker.issues]
    roots, vectors = np.array([dataset.chain_roots[n] for n in numbers]), dataset.raw_vectors
    hits = [
        roots[row] in roots[np.argsort(-(vectors[:row] @ vectors[row]))[:3]]
        for row, number in enumerate(numbers)
        if number in dataset.duplicate_of
    ]
    return sum(hits) / len(hits)
