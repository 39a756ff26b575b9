"""Reads a repository's issues from GitHub into its index."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import batched
from typing import Self

import numpy as np

from issuesmith.github import issues
from issuesmith.github.issues import IssueRecord
from issuesmith.github.repositories import Repo
from issuesmith.issues.schema import Issue
from issuesmith.state.memory import MemoryStateStore
from issuesmith.state.tables import Revision
from issuesmith_features.triage import storage
from issuesmith_features.triage.duplicates import CALIBRATION_ISSUE_COUNT
from issuesmith_features.triage.record import IndexRecord, TriageIssue, build_records
from issuesmith_features.triage.storage import IndexEntry, IndexStore, SyncProgress, hash_text
from issuesmith_models.registry import Models

# GitHub's list can show an update later than a newer one.
SYNC_OVERLAP = timedelta(minutes=1)
MAX_SCANNED_EVENT_COUNT = 3000
# A query waits for at most this many calibration searches.
CALIBRATION_BATCH_SIZE = 20
_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, kw_only=True)
class Indexer:
    """Each method can be interrupted and repeated, and may run in several jobs at once."""

    repo: Repo
    store: IndexStore
    templates: Sequence[str]
    get_models: Callable[[], Models]
    """Called only where a model must run, such as for a new or changed text."""

    @classmethod
    def create_in_memory(
        cls, repo: Repo, templates: Sequence[str], get_models: Callable[[], Models]
    ) -> Self:
        """Create an indexer whose index ends with the process."""
        store = IndexStore(MemoryStateStore(), repo.info.id)
        return cls(repo=repo, store=store, templates=templates, get_models=get_models)

    async def get_synced_record(self, number: int, issue: Issue) -> IndexRecord | None:
        """Return the record of `issue`, if its text is current and a sync followed its creation."""
        entry = (await self.store.get_entries([number])).get(number)
        progress = await self.store.get_progress()
        if entry and progress and progress.synced_at.timestamp() >= entry.record.created_at:
            return entry.record if entry.text_hash == hash_text(issue.title, issue.body) else None
        return None

    async def index_issue(self, issue: IssueRecord) -> IndexRecord:
        """Index an issue that was just fetched, and return its record."""
        [entry] = await self.index_issues([issue])
        return entry.record

    async def index_recent_changes(self) -> SyncProgress:
        """Index a page of the last updated issues, or for a new index, of the newest issues."""
        revision = await self.store.open()
        progress = await self.store.get_progress()
        since = progress.synced_at - SYNC_OVERLAP if progress else None
        page = await issues.get_issue_page(self.repo, since=since)
        await self.index_issues(page.items, revision)
        if progress and progress.next_cursor:
            return progress  # Its pass ends first, and the next one starts from the same time.
        synced_at = progress.synced_at if progress else _EPOCH
        has_unread_pages = any(issue.updated_at > synced_at for issue in page.items[-1:])
        latest = SyncProgress(
            synced_at=max([synced_at, *(issue.updated_at for issue in page.items)]),
            next_cursor=page.next_cursor if has_unread_pages else None,
            is_first_pass=progress is None,
        )
        await self.store.put_progress(latest, revision)
        return latest

    async def index_next_page(self) -> SyncProgress:
        """Continue the pass that is in progress by one page, or else start one."""
        revision = await self.store.open()
        progress = await self.store.get_progress()
        if not (progress and progress.next_cursor):
            return await self.index_recent_changes()
        page = await issues.get_issue_page(self.repo, cursor=progress.next_cursor)
        await self.index_issues(page.items, revision)
        is_past_limit = progress.is_first_pass and await self._is_past_limit(page.items)
        next_cursor = None if is_past_limit else page.next_cursor
        latest = progress.model_copy(update={"next_cursor": next_cursor})
        await self.store.put_progress(latest, revision)
        return latest

    async def index_pages(self, max_page_count: int) -> None:
        """Index the recent changes and further pages, and calibrate unless only one is allowed."""
        progress = await self.index_recent_changes()
        for _ in range(max_page_count - 1):
            if progress.next_cursor:
                progress = await self.index_next_page()
        if max_page_count > 1 or not progress.next_cursor:
            await self.calibrate_threshold()

    async def calibrate_threshold(self) -> None:
        """Store the newest issues' best confidences, from which the hint threshold is derived."""
        revision = await self.store.open()
        async with self.store.lock_triage() as triage:
            columns = triage.index.columns
            newest = columns[np.argsort(columns["created_at"])[-CALIBRATION_ISSUE_COUNT:]]
        numbers = newest["number"][np.isnan(newest["best_confidence"])].tolist()
        for batch in batched(numbers, CALIBRATION_BATCH_SIZE, strict=False):
            entries = await self.store.get_entries(batch)
            async with self.store.lock_triage() as triage:
                for number, entry in entries.items():
                    search = await asyncio.to_thread(triage.find_duplicates, entry.record)
                    entries[number] = replace(entry, record=search.record)
            await self.store.put_entries(entries.values(), revision)

    async def recover_own_labels(self, bot_login: str) -> None:
        """Record the labels that `bot_login` added since the last sync, from GitHub's events."""
        await self.store.open()
        progress = await self.store.get_progress()
        labels: dict[int, set[str]] = defaultdict(set)
        async for event in issues.iter_repository_events(self.repo, limit=MAX_SCANNED_EVENT_COUNT):
            if progress and event.created_at < progress.synced_at - SYNC_OVERLAP:
                break
            is_own = (event.event, event.actor.login) == ("labeled", bot_login)
            if is_own and event.issue and event.label:
                labels[event.issue.number].add(event.label.name)
        await self.store.add_own_labels(labels)

    async def index_issues(
        self, page: Sequence[IssueRecord], revision: Revision | None = None
    ) -> list[IndexEntry]:
        """Index `page` without its pull requests. `revision` is from before it was fetched."""
        numbers = [issue.number for issue in page if not issue.is_pull_request]
        stored = await self.store.get_entries(numbers)
        own_labels = await self.store.get_own_labels(numbers)
        inputs = [
            _convert_issue(issue, own_labels.get(issue.number, ()))
            for issue in page
            if not issue.is_pull_request
        ]
        entries = await asyncio.to_thread(self._build_entries, inputs, stored)
        changed = (entry for entry in entries if entry != stored.get(entry.record.number))
        await self.store.put_entries(changed, revision)
        return entries

    async def _is_past_limit(self, page: Sequence[IssueRecord]) -> bool:
        """Return whether the index is full, and all its issues are newer than one in `page`."""
        async with self.store.lock_triage() as triage:
            numbers = triage.index.columns["number"]
            is_full = len(numbers) >= storage.MAX_INDEXED_ISSUE_COUNT
            return is_full and any(issue.number < numbers.min() for issue in page[-1:])

    def _build_entries(
        self, inputs: Sequence[TriageIssue], stored: dict[int, IndexEntry]
    ) -> list[IndexEntry]:
        hashes = {issue.number: hash_text(issue.title, issue.body) for issue in inputs}
        records = {n: entry.record for n, entry in stored.items() if entry.text_hash == hashes[n]}
        if changed := [issue for issue in inputs if issue.number not in records]:
            built = build_records(changed, self.get_models().embedder, self.templates)
            records |= {record.number: record for record in built}
        return [
            IndexEntry(
                hashes[issue.number],
                replace(records[issue.number], closed_at=issue.closed_at, labels=issue.labels),
            )
            for issue in inputs
        ]


def _convert_issue(issue: IssueRecord, own_labels: Collection[str]) -> TriageIssue:
    """An issue that has one of `own_labels` is no example for the label model.

    Without only that label, it would teach the model that the label does not apply.
    """
    labels = tuple(label.name for label in issue.labels)
    closed_at = (issue.closed_at or issue.updated_at) if issue.state == "closed" else None
    return TriageIssue(
        number=issue.number,
        title=issue.title,
        body=issue.body,
        created_at=issue.created_at.timestamp(),
        closed_at=closed_at.timestamp() if closed_at else None,
        labels=() if any(label in own_labels for label in labels) else labels,
    )
