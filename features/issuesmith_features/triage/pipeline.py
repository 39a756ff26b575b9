"""Triage of one repository, without I/O. The workers and the replay both use it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched

from issuesmith_features.triage import duplicates
from issuesmith_features.triage.duplicates import DuplicateModel, Match
from issuesmith_features.triage.index import IssueIndex
from issuesmith_features.triage.labels import (
    MAX_EXAMPLE_COUNT,
    MAX_SUGGESTION_COUNT,
    LabelModel,
    fit_label_model,
)
from issuesmith_features.triage.pair_features import retrieve_candidates
from issuesmith_features.triage.record import IndexRecord, IssueEmbedder, TriageIssue, build_records

# The label model is refitted when this share of its examples has changed.
REFIT_FRACTION = 0.1
# With fewer labelled issues, no label's precision can be measured.
MIN_LABEL_HISTORY_COUNT = 20
REPLAY_BATCH_SIZE = 64


@dataclass(frozen=True)
class DuplicateSearch:
    record: IndexRecord
    """The query with its `best_confidence` set. Store this one."""
    matches: list[Match]
    threshold: float

    def select_hints(self, excluded_numbers: Collection[int] = ()) -> list[Match]:
        """Return the matches to show, without those that are cited or no longer exist."""
        return duplicates.select_hints(self.matches, self.threshold, excluded_numbers)


class RepositoryTriage:
    """A repository's index and label model. It is not thread-safe."""

    def __init__(self, records: Iterable[IndexRecord] = (), model: DuplicateModel | None = None):
        self.index = IssueIndex(records)
        self._duplicate_model = model or duplicates.load_duplicate_model()
        self._label_model: LabelModel | None = None
        self._labelled_count = sum(bool(record.labels) for record in self.index)
        self._label_change_count = self._labelled_count

    def upsert_records(self, records: Iterable[IndexRecord]) -> None:
        """Add `records`, replacing those with the same numbers."""
        by_number = {record.number: record for record in records}
        for record in by_number.values():
            self._count_label_change(record.number, record.labels)
        self.index.upsert_records(by_number.values())

    def remove_record(self, number: int) -> None:
        """Remove issue `number`, if it is indexed."""
        self._count_label_change(number, ())
        self.index.remove_record(number)

    def find_duplicates(self, record: IndexRecord) -> DuplicateSearch:
        """Rank the issues that were created before `record`, which need not be indexed."""
        model = self._duplicate_model
        candidates = retrieve_candidates(self.index, record)
        matches = duplicates.rank_candidates(record, candidates, model) if candidates else []
        best_confidence = max((match.confidence for match in matches), default=0.0)
        recent_confidences = duplicates.get_recent_confidences(self.index, record)
        threshold = duplicates.calibrate_threshold(recent_confidences, model)
        return DuplicateSearch(replace(record, best_confidence=best_confidence), matches, threshold)

    def suggest_labels(
        self,
        record: IndexRecord,
        allowed_labels: Collection[str] | None = None,
    ) -> list[str]:
        """Return labels for `record`, whose own are not read. It may refit the label model.

        `allowed_labels` are those that exist, are not archived and that the settings permit.
        """
        example_count = min(self._labelled_count, MAX_EXAMPLE_COUNT)
        if example_count < MIN_LABEL_HISTORY_COUNT:
            return []
        if self._label_change_count > REFIT_FRACTION * example_count:
            self._label_model, self._label_change_count = fit_label_model(self.index), 0
        labels = self._label_model.suggest_labels(record) if self._label_model else []
        allowed = [label for label in labels if allowed_labels is None or label in allowed_labels]
        return allowed[:MAX_SUGGESTION_COUNT]

    def _count_label_change(self, number: int, labels: Sequence[str]) -> None:
        previous = self.index.get_record(number)
        previous_labels = previous.labels if previous else ()
        self._labelled_count += bool(labels) - bool(previous_labels)
        self._label_change_count += set(labels) != set(previous_labels)


@dataclass(frozen=True)
class ReplayResult:
    number: int
    candidates: list[int]
    duplicates: list[int]
    labels: list[str]


def replay_tracker(
    issues: Iterable[TriageIssue], embedder: IssueEmbedder, repository: str = ""
) -> Iterator[ReplayResult]:
    """Triage `issues`, which are in order of creation. Each sees only the earlier ones."""
    triage = RepositoryTriage()
    for batch in batched(issues, REPLAY_BATCH_SIZE, strict=False):
        for issue, record in zip(batch, build_records(batch, embedder), strict=True):
            search = triage.find_duplicates(record)
            cited = duplicates.find_cited_numbers(f"{issue.title}\n{issue.body}", repository)
            yield ReplayResult(
                number=issue.number,
                candidates=[match.number for match in search.matches[: duplicates.MAX_HINT_COUNT]],
                duplicates=[match.number for match in search.select_hints(cited)],
                labels=triage.suggest_labels(record),
            )
            triage.upsert_records([search.record])
