"""An inverted index from term hashes to rows."""

import numpy as np
from numpy.typing import NDArray

from issuesmith_features.triage.terms import FLAG_BITS, Terms

MAX_RECENT_POSTING_COUNT = 30_000
_HASH_SHIFT = 32 + FLAG_BITS
_ROW_MASK = 0xFFFF_FFFF


class Postings:
    """Sorted uint64 keys: term hash, row, term flags.

    Additions go to a small second segment, so that one addition does not copy the whole index.
    """

    def __init__(self) -> None:
        self._main = np.empty(0, np.uint64)
        self._recent = np.empty(0, np.uint64)

    def add_terms(self, terms: Terms, rows: NDArray[np.intp]) -> None:
        """Record that `terms[i]` occurs in `rows[i]`."""
        self._recent = _merge_sorted(self._recent, _build_keys(terms, rows))
        if len(self._recent) > MAX_RECENT_POSTING_COUNT:
            self._main = _merge_sorted(self._main, self._recent)
            self._recent = np.empty(0, np.uint64)

    def remove_terms(self, terms: Terms, row: int) -> None:
        """Remove the terms that were added for `row`."""
        keys = _build_keys(terms, np.full(len(terms), row))
        self._main = _delete_sorted(self._main, keys)
        self._recent = _delete_sorted(self._recent, keys)

    def count_rows(self, hashes: Terms) -> NDArray[np.intp]:
        """Return the document frequency of each hash."""
        counts = np.zeros(len(hashes), np.intp)
        for segment in (self._main, self._recent):
            starts, ends = _find_ranges(segment, hashes)
            counts += ends - starts
        return counts

    def find_postings(self, hashes: Terms) -> tuple[NDArray[np.intp], NDArray[np.intp], Terms]:
        """Return, for each occurrence of a hash: its index in `hashes`, its row and its flags."""
        hash_indices, keys = [], []
        for segment in (self._main, self._recent):
            starts, ends = _find_ranges(segment, hashes)
            hash_indices.append(np.repeat(np.arange(len(hashes)), ends - starts))
            keys += [segment[start:end] for start, end in zip(starts, ends, strict=True)]
        found = np.concatenate([self._main[:0], *keys])
        rows = (found >> FLAG_BITS & _ROW_MASK).astype(np.intp)
        return np.concatenate(hash_indices), rows, found.astype(np.uint8).astype(np.uint32)


def _build_keys(terms: Terms, rows: NDArray[np.intp]) -> NDArray[np.uint64]:
    hashes = (terms >> FLAG_BITS).astype(np.uint64)
    keys = hashes << _HASH_SHIFT | rows.astype(np.uint64) << FLAG_BITS | terms.astype(np.uint8)
    return np.sort(keys)


def _merge_sorted(first: NDArray[np.uint64], second: NDArray[np.uint64]) -> NDArray[np.uint64]:
    merged = np.concatenate([first, second])
    merged.sort(kind="stable")  # The stable sort merges two sorted runs in linear time.
    return merged


def _delete_sorted(segment: NDArray[np.uint64], keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    starts, ends = np.searchsorted(segment, keys), np.searchsorted(segment, keys, "right")
    found = starts[ends > starts]
    return np.delete(segment, found) if len(found) else segment


def _find_ranges(
    segment: NDArray[np.uint64], hashes: Terms
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    lowest = hashes.astype(np.uint64) << _HASH_SHIFT
    highest = lowest | np.uint64((1 << _HASH_SHIFT) - 1)
    return np.searchsorted(segment, lowest), np.searchsorted(segment, highest, "right")
