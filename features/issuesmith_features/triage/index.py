"""One repository's issues in memory, searchable by vector and by term."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

import numpy as np
from numpy.typing import NDArray

from issuesmith_features.triage.postings import Postings
from issuesmith_features.triage.record import (
    IndexRecord,
    normalize_vectors,
    quantize_vectors,
    stack_terms,
    stack_vectors,
)
from issuesmith_features.triage.terms import FLAG_BITS, IS_COMMON, Terms, compute_term_weights

# A small repository's statistics are smoothed as if it had this many more issues.
PRIOR_ISSUE_COUNT = 100
PRIOR_COMMON_TERM_COUNT = 4
# Rows that are converted to float32 at a time, which bounds the temporary memory.
CHUNK_ROW_COUNT = 1024

_COLUMNS = np.dtype(
    [
        ("number", np.int64),
        ("created_at", np.float64),
        ("closed_at", np.float64),  # Infinite while the issue is open.
        ("best_confidence", np.float64),
        ("body_fingerprint", np.int64),
        ("vector_norm", np.float32),
        ("term_norm", np.float32),
    ]
)


class IssueIndex:
    """A mutable set of records, keyed by issue number. It is not thread-safe."""

    def __init__(self, records: Iterable[IndexRecord] = ()) -> None:
        self._records: list[IndexRecord] = []
        self._row_by_number: dict[int, int] = {}
        self._columns = np.zeros(0, _COLUMNS)
        self._vectors = np.zeros((0, 0), np.int8)
        self._postings = Postings()
        self.upsert_records(records)

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[IndexRecord]:
        return iter(self._records)

    @property
    def columns(self) -> NDArray[np.void]:
        """The records' scalar fields, by row."""
        return self._columns[: len(self)]

    def get_record(self, number: int) -> IndexRecord | None:
        """Return the record of issue `number`, if it is indexed."""
        row = self._row_by_number.get(number)
        return None if row is None else self._records[row]

    def get_rows(self, rows: Iterable[int]) -> list[IndexRecord]:
        """Return the records at `rows`. Rows are valid until the next removal."""
        return [self._records[row] for row in rows]

    def upsert_records(self, records: Iterable[IndexRecord]) -> None:
        """Add `records`, replacing those with the same numbers."""
        unique = list({record.number: record for record in records}.values())
        if not unique:
            return
        reindexed = [record for record in unique if self._store_record(record)]
        self._reserve_rows(unique[0].vectors.shape[1])
        for chunk in batched(unique, CHUNK_ROW_COUNT, strict=False):
            self._write_rows(chunk)
        if reindexed:
            terms, record_indices = stack_terms(reindexed)
            self._postings.add_terms(terms, self._find_rows(reindexed)[record_indices])

    def remove_record(self, number: int) -> None:
        """Remove issue `number`, if it is indexed. The last row takes over its row."""
        row = self._row_by_number.pop(number, None)
        if row is None:
            return
        self._postings.remove_terms(self._records[row].terms, row)
        last = self._records.pop()
        if last.number != number:
            self._postings.remove_terms(last.terms, len(self))
            self._postings.add_terms(last.terms, np.full(len(last.terms), row))
            self._records[row], self._row_by_number[last.number] = last, row
            self._write_rows([last])

    def compute_idf(self, terms: Terms) -> NDArray[np.float32]:
        """Return each term's inverse document frequency, scaled to at most 1."""
        total = len(self) + PRIOR_ISSUE_COUNT
        counts = self._postings.count_rows(terms >> FLAG_BITS)
        counts += 1 + PRIOR_COMMON_TERM_COUNT * (terms & IS_COMMON > 0)
        idf: NDArray[np.float32] = (np.log(total / counts) / math.log(total)).astype(np.float32)
        return idf

    def score_vectors(self, query: IndexRecord) -> NDArray[np.float32]:
        """Return the cosine between the embedding of `query` and that of every row."""
        [vector] = normalize_vectors(stack_vectors([query]).sum(axis=1))
        vectors = self._vectors[: len(self)]
        products = [
            vectors[start : start + CHUNK_ROW_COUNT].astype(np.float32) @ vector
            for start in range(0, len(self), CHUNK_ROW_COUNT)
        ]
        cosines: NDArray[np.float32] = np.concatenate(products) / self.columns["vector_norm"]
        return cosines

    def score_terms(self, query: IndexRecord) -> NDArray[np.float64]:
        """Return the TF-IDF overlap of `query` with every row. Row norms do not include IDF."""
        idf = self.compute_idf(query.terms)
        weights = normalize_vectors(compute_term_weights(query.terms) * idf) * idf
        term_indices, rows, flags = self._postings.find_postings(query.terms >> FLAG_BITS)
        products = weights[term_indices] * compute_term_weights(flags)
        scores: NDArray[np.float64] = (
            np.bincount(rows, products, len(self)) / self.columns["term_norm"]
        )
        return scores

    def _store_record(self, record: IndexRecord) -> bool:
        """Assign `record` a row. Return whether its terms must be added to the postings."""
        row = self._row_by_number.setdefault(record.number, len(self))
        if row == len(self):
            self._records.append(record)
            return True
        previous, self._records[row] = self._records[row], record
        has_new_terms = previous.term_bytes != record.term_bytes
        if has_new_terms:
            self._postings.remove_terms(previous.terms, row)
        return has_new_terms

    def _reserve_rows(self, dimension: int) -> None:
        if len(self) > len(self._columns):
            capacity = len(self) + len(self) // 8
            self._columns = np.resize(self._columns, capacity)
            self._vectors = np.resize(self._vectors, (capacity, dimension))

    def _find_rows(self, records: Sequence[IndexRecord]) -> NDArray[np.intp]:
        return np.array([self._row_by_number[record.number] for record in records], np.intp)

    def _write_rows(self, records: Sequence[IndexRecord]) -> None:
        rows = self._find_rows(records)
        self._vectors[rows] = vectors = quantize_vectors(stack_vectors(records).sum(axis=1))
        vector_norms = np.linalg.norm(vectors.astype(np.float32), axis=1)
        terms, record_indices = stack_terms(records)
        squares = np.bincount(record_indices, compute_term_weights(terms) ** 2, len(records))
        self._columns[rows] = [
            (
                record.number,
                record.created_at,
                math.inf if record.closed_at is None else record.closed_at,
                math.nan if record.best_confidence is None else record.best_confidence,
                record.body_fingerprint,
                max(vector_norm, 1),
                math.sqrt(max(square, 1)),
            )
            for record, vector_norm, square in zip(records, vector_norms, squares, strict=True)
        ]
