"""Cases that marked duplicates cannot teach: refiled bodies, sub-task series, bare titles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from issuesmith.text.tokenization import get_content_stems
from issuesmith_features.triage import terms as term_flags
from issuesmith_features.triage.record import IndexRecord

MIN_BODY_TERM_COUNT = 5
MIN_SKELETON_OVERLAP = 0.45
MIN_SIBLING_COUNT = 2
MIN_TITLE_OVERLAP = 0.5
MAX_BARE_TERM_COUNT = 4
MIN_BARE_TITLE_OVERLAP = 0.6

# Titles that differ only in these words name the same subject.
_GENERIC_TERMS = frozenset(
    map(
        term_flags.hash_term,
        get_content_stems(
            "again anymore broke broken break crash exception fail failure help incorrect "
            "longer please still stop stopped unable urgent work wrong "
            "add allow implement provide support"
        ),
    )
)


@dataclass(frozen=True)
class _TermSets:
    record: IndexRecord
    title: frozenset[int]
    body: frozenset[int]

    @classmethod
    def from_record(cls, record: IndexRecord) -> Self:
        def select_hashes(flags: int) -> frozenset[int]:
            terms = record.terms[record.terms & flags > 0]
            return frozenset((terms >> term_flags.FLAG_BITS).tolist())

        title = select_hashes(term_flags.IN_TITLE) - _GENERIC_TERMS
        return cls(record, title, select_hashes(term_flags.BODY_COUNT))


def decide_by_rules(query: IndexRecord, candidates: Sequence[IndexRecord]) -> list[bool | None]:
    """Return whether each candidate is a duplicate, or None where the learned model decides."""
    first = _TermSets.from_record(query)
    others = list(map(_TermSets.from_record, candidates))
    is_in_series = sum(_are_siblings(first, other) for other in others) >= MIN_SIBLING_COUNT
    return [_decide_pair(first, other, is_in_series) for other in others]


def _decide_pair(first: _TermSets, second: _TermSets, is_in_series: bool) -> bool | None:
    has_same_body = first.record.body_fingerprint == second.record.body_fingerprint
    if has_same_body and first.record.title_fingerprint == second.record.title_fingerprint:
        return bool(first.title or first.body)
    if _are_siblings(first, second):
        return False
    if is_in_series and first.title != second.title and _share_skeleton(first, second):
        return False
    if has_same_body and len(first.body) >= MIN_BODY_TERM_COUNT:
        return True
    if min(len(first.title | first.body), len(second.title | second.body)) <= MAX_BARE_TERM_COUNT:
        is_same_title = _compute_jaccard(first.title, second.title) >= MIN_BARE_TITLE_OVERLAP
        return None if is_same_title else False
    return None


def _are_siblings(first: _TermSets, second: _TermSets) -> bool:
    """Whether the two share a skeleton, and each title names a subject that the other lacks."""
    return bool(
        first.title - second.title - second.body
        and second.title - first.title - first.body
        and _share_skeleton(first, second)
    )


def _share_skeleton(first: _TermSets, second: _TermSets) -> bool:
    """Whether the bodies are one text with the titles' subjects filled in, or an unfilled form."""
    if first.record.error_fingerprint == second.record.error_fingerprint != 0:
        return False
    subjects = first.title ^ second.title
    first_skeleton, second_skeleton = first.body - subjects, second.body - subjects
    overlap = _compute_jaccard(first_skeleton, second_skeleton)
    shorter_title_length = max(min(len(first.title), len(second.title)), 1)
    if len(first.title & second.title) >= MIN_TITLE_OVERLAP * shorter_title_length:
        return overlap >= MIN_SKELETON_OVERLAP or not (first_skeleton or second_skeleton)
    # A report that is refiled under a new title still describes what one of the titles names.
    shared_body = first.body & second.body
    return overlap >= MIN_SKELETON_OVERLAP and all(
        len(title & shared_body) < len(title) / 2 for title in (first.title, second.title)
    )


def _compute_jaccard(first: frozenset[int], second: frozenset[int]) -> float:
    return len(first & second) / max(len(first | second), 1)
