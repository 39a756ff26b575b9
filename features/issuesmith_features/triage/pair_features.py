"""Retrieves an issue's candidates, and computes the features that the ranker reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from issuesmith_features.triage import terms as term_flags
from issuesmith_features.triage.index import PRIOR_ISSUE_COUNT, IssueIndex
from issuesmith_features.triage.record import (
    IndexRecord,
    normalize_vectors,
    stack_terms,
    stack_vectors,
)

CANDIDATE_COUNT = 50
SECONDS_PER_DAY = 86_400
# Mean and standard deviation of each retrieval score between unrelated issues of one repository.
VECTOR_SCORE_PRIOR = (0.2, 0.12)
TERM_SCORE_PRIOR = (0.01, 0.012)

type Values = NDArray[np.floating]
type Features = dict[str, Values]


@dataclass(frozen=True)
class Candidates:
    """Earlier issues that resemble a query. Each feature has one value per record."""

    records: list[IndexRecord]
    features: Features


def retrieve_candidates(index: IssueIndex, query: IndexRecord) -> Candidates | None:
    """Return the best earlier issues, as they were when `query` was created. None if none is."""
    columns = index.columns
    rows = np.flatnonzero(
        (columns["number"] != query.number)
        & (
            (columns["created_at"] < query.created_at)
            | ((columns["created_at"] == query.created_at) & (columns["number"] < query.number))
        )
    )
    if not len(rows):
        return None
    rows = rows[np.lexsort((columns["number"][rows], columns["created_at"][rows]))]
    earlier = columns[rows]
    features: Features = {
        "vector_z": _standardize_scores(index.score_vectors(query)[rows], *VECTOR_SCORE_PRIOR),
        "term_z": _standardize_scores(index.score_terms(query)[rows], *TERM_SCORE_PRIOR),
        "log_issue_distance": np.log(np.arange(len(rows), 0, -1)),
        "is_open": (earlier["closed_at"] > query.created_at).astype(np.float32),
    }
    retrieval_scores = (
        features["vector_z"]
        + 0.3 * features["term_z"]
        + 0.6 * features["is_open"]
        - 0.2 * features["log_issue_distance"]
    )
    if query.body_fingerprint:
        retrieval_scores += 10 * (earlier["body_fingerprint"] == query.body_fingerprint)
    best = np.sort(np.argsort(-retrieval_scores)[:CANDIDATE_COUNT])
    records = index.get_rows(rows[best])
    features = {name: values[best] for name, values in features.items()}
    features["term_z"] = np.arcsinh(features["term_z"])
    vector_features, vector_cosines = _compare_vectors([query, *records])
    term_features, term_cosines = _compare_terms(index, [query, *records])
    features |= vector_features | term_features | _compare_times(query, earlier[best])
    features |= _compare_errors(query, records, features["error_cosine"])
    features |= _compare_neighbors((vector_cosines + term_cosines) / 2, features["is_open"])
    return Candidates(records, features)


def _standardize_scores(scores: Values, prior_mean: float, prior_deviation: float) -> Values:
    """Return z-scores. The prior, and clipping, keep a match from inflating its own baseline."""
    weight = len(scores) / (len(scores) + PRIOR_ISSUE_COUNT)
    clipped = np.minimum(scores, prior_mean + 6 * prior_deviation)
    mean = weight * float(clipped.mean()) + (1 - weight) * prior_mean
    deviation = weight * float(clipped.std()) + (1 - weight) * prior_deviation
    return (scores - mean) / max(deviation, prior_deviation / 4)


def _compare_vectors(records: list[IndexRecord]) -> tuple[Features, Values]:
    """Compare `records[0]` with the others. Also return the cosines between all records."""
    vectors = stack_vectors(records)
    titles, bodies = vectors[:, 0], vectors[:, 1]
    combined = normalize_vectors(titles + bodies)
    cosines = combined @ combined.T
    return {
        "vector_cosine": cosines[0, 1:],
        "title_vector_cosine": titles[1:] @ titles[0],
        "body_vector_cosine": bodies[1:] @ bodies[0],
        "title_to_body_cosine": bodies[1:] @ titles[0],
        "body_to_title_cosine": titles[1:] @ bodies[0],
    }, cosines


def _compare_terms(index: IssueIndex, records: list[IndexRecord]) -> tuple[Features, Values]:
    """Compare `records[0]` with the others. Also return the cosines between all records."""
    terms, rows = stack_terms(records)
    hashes, first_indices, hash_indices = np.unique(
        terms >> term_flags.FLAG_BITS, return_index=True, return_inverse=True
    )
    idf = index.compute_idf(terms[first_indices])[hash_indices]
    weights = term_flags.compute_term_weights(terms) * idf
    is_query = rows == 0

    def sum_by_record(values: Values) -> Values:
        return np.bincount(rows, values, len(records))

    def multiply_with_query(values: Values, query_values: Values) -> Values:
        by_hash = np.zeros(len(hashes))
        by_hash[hash_indices[is_query]] = query_values[is_query]
        return sum_by_record(values * by_hash[hash_indices])[1:]

    def compute_cosines(values: Values) -> Values:
        norms = np.maximum(np.sqrt(sum_by_record(values**2)), 1e-9)
        cosines: Values = multiply_with_query(values, values) / (norms[0] * norms[1:])
        return cosines

    def select_idf(flags: int) -> Values:
        selected: Values = idf * (terms & flags > 0)
        return selected

    matrix = np.zeros((len(records), len(hashes)), np.float32)
    matrix[rows, hash_indices] = weights
    matrix = normalize_vectors(matrix)
    cosines = matrix @ matrix.T
    title_idf, ones = select_idf(term_flags.IN_TITLE), np.ones(len(terms))
    title_totals = sum_by_record(title_idf) + 0.1
    log_lengths = np.log1p(sum_by_record(ones))
    return {
        "term_cosine": np.sqrt(cosines[0, 1:]),
        "title_term_cosine": compute_cosines(title_idf),
        "prose_cosine": compute_cosines(select_idf(term_flags.IN_PROSE | term_flags.IN_TITLE)),
        "code_cosine": compute_cosines(select_idf(term_flags.IN_CODE)),
        "error_cosine": compute_cosines(select_idf(term_flags.IN_ERROR)),
        "identifier_cosine": compute_cosines(select_idf(term_flags.IS_COMPOUND)),
        "rare_term_overlap": np.log1p(multiply_with_query(idf**4, ones)),
        "query_title_coverage": multiply_with_query(ones, title_idf) / title_totals[0],
        "candidate_title_coverage": multiply_with_query(title_idf, ones) / title_totals[1:],
        "log_candidate_length": log_lengths[1:],
        "log_length_ratio": np.abs(log_lengths[1:] - log_lengths[0]),
    }, cosines


def _compare_times(query: IndexRecord, columns: NDArray[np.void]) -> Features:
    """A closing after the creation of `query` is ignored."""
    open_until = np.minimum(columns["closed_at"], query.created_at)
    durations = {
        "log_age": query.created_at - columns["created_at"],
        "log_time_closed": query.created_at - open_until,
        "log_time_open": np.maximum(open_until - columns["created_at"], 0),
    }
    return {name: np.log1p(seconds / SECONDS_PER_DAY) for name, seconds in durations.items()}


def _compare_errors(query: IndexRecord, records: list[IndexRecord], cosines: Values) -> Features:
    fingerprints = np.array([record.error_fingerprint for record in records])
    both_have_errors = (fingerprints != 0) & (query.error_fingerprint != 0)
    is_same = both_have_errors & (fingerprints == query.error_fingerprint)
    return {
        # An error that many candidates share identifies none of them.
        "same_error": is_same / np.sqrt(max(int(is_same.sum()), 1)),
        "different_error": both_have_errors * (1 - cosines),
        "one_has_error": ((fingerprints != 0) != (query.error_fingerprint != 0)).astype(np.float32),
    }


def _compare_neighbors(similarities: Values, is_open: Values) -> Features:
    """Relate the candidates, which are in order of creation, to each other.

    A closed issue that closely resembles an earlier one was probably closed as its duplicate.
    """
    to_query, mutual = similarities[0, 1:], similarities[1:, 1:].copy()
    np.fill_diagonal(mutual, 0)
    to_later = np.triu(mutual)
    # Missing neighbours count as unrelated ones.
    padded = np.pad(mutual, ((0, 0), (0, 5)), constant_values=VECTOR_SCORE_PRIOR[0])
    return {
        "gap_to_best": to_query.max() - to_query,
        "hubness": np.sort(padded, axis=1)[:, -5:].mean(axis=1),
        "neighbor_support": np.minimum(mutual, to_query).max(axis=1),
        "drawn_duplicates": np.log1p(
            10 * (np.maximum(np.minimum(to_later, to_query) - 0.35, 0) @ (1 - is_open))
        ),
        "resembles_earlier": to_later.max(axis=0) * (1 - is_open),
    }
