"""A repository's index in the state store, and each process's in-memory copy of it.

An entry's key is the issue number. Its value is a hash of the text followed by the `IndexRecord`,
or empty for a removed issue, so that a page that was read earlier cannot restore that issue.
"""

import asyncio
import hashlib
import json
from collections.abc import AsyncIterator, Collection, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime

from cachetools import TTLCache
from pydantic import BaseModel

from issuesmith.state.base import StateStore
from issuesmith.state.keys import DAY, HOUR
from issuesmith.state.tables import Revision, TableChanges
from issuesmith_features.triage.pipeline import RepositoryTriage
from issuesmith_features.triage.record import RECORD_FORMAT, IndexRecord
from issuesmith_models.embedding import ENCODER_WEIGHTS

MAX_INDEXED_ISSUE_COUNT = 100_000
MAX_CACHED_ISSUE_COUNT = 2 * MAX_INDEXED_ISSUE_COUNT
INDEX_TTL_SECONDS = 365 * DAY
# Only one worker handles an uninstall, so the other workers' copies must expire.
CACHE_TTL_SECONDS = 6 * HOUR

_TEXT_HASH_SIZE = 8
_PROGRESS_KEY = "progress"
_CACHE_ENTRY_OVERHEAD = 50


class SyncProgress(BaseModel, frozen=True):
    """Every update before `synced_at` is indexed, except on the pages from `next_cursor` on."""

    synced_at: datetime
    next_cursor: str | None
    is_first_pass: bool
    """The first pass is in order of creation, and each later one in order of update."""


@dataclass(frozen=True)
class IndexEntry:
    text_hash: bytes
    record: IndexRecord


def hash_text(title: str, body: str) -> bytes:
    return hashlib.sha256(json.dumps([title, body]).encode()).digest()[:_TEXT_HASH_SIZE]


@dataclass
class _CachedIndex:
    triage: RepositoryTriage = field(default_factory=RepositoryTriage)
    revision: Revision | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    sync_lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    def apply_changes(self, changes: TableChanges) -> None:
        if self.revision and self.revision.generation != changes.revision.generation:
            self.triage = RepositoryTriage()
        values = {int(key): value for key, value in changes.entries.items() if key.isdecimal()}
        for number in (number for number, value in values.items() if not value):
            self.triage.remove_record(number)
        self.triage.upsert_records(_parse_entry(value).record for value in values.values() if value)
        self.revision = changes.revision


_cached_indexes: TTLCache[int, _CachedIndex] = TTLCache(
    MAX_CACHED_ISSUE_COUNT,
    CACHE_TTL_SECONDS,
    getsizeof=lambda cached: len(cached.triage.index) + _CACHE_ENTRY_OVERHEAD,
)


class IndexStore:
    def __init__(self, state: StateStore, repository_id: int) -> None:
        # A new record format or encoder starts a new index, and the old one expires.
        encoder_id = ENCODER_WEIGHTS.compute_fingerprint()[:12]
        self._table = state.get_table(f"index-{RECORD_FORMAT}-{encoder_id}")
        self._own_labels = state.get_table("own-labels")
        self._repository_id = repository_id

    async def open(self) -> Revision:
        """Create the index or extend its TTL, and return its revision."""
        await self._own_labels.open(ttl_seconds=INDEX_TTL_SECONDS)
        return await self._table.open(ttl_seconds=INDEX_TTL_SECONDS)

    async def delete(self) -> None:
        """Delete the index. The record of the bot's own labels remains, for a later index."""
        await self._table.delete()
        _cached_indexes.pop(self._repository_id, None)

    async def get_progress(self) -> SyncProgress | None:
        """Return None if no page has been indexed."""
        value = (await self._table.get_entries([_PROGRESS_KEY])).get(_PROGRESS_KEY)
        return SyncProgress.model_validate_json(value) if value else None

    async def put_progress(self, progress: SyncProgress, revision: Revision) -> None:
        """Store `progress`, unless another job stored its own after `revision`."""
        entries = {_PROGRESS_KEY: progress.model_dump_json().encode()}
        await self._table.put_entries(entries, unless_changed_since=revision)

    async def get_entries(self, numbers: Iterable[int]) -> dict[int, IndexEntry]:
        values = await self._table.get_entries(list(map(str, numbers)))
        return {int(key): _parse_entry(value) for key, value in values.items() if value}

    async def put_entries(self, entries: Iterable[IndexEntry], revision: Revision | None) -> None:
        """Store `entries`. With a `revision`, keep those that another job stored after it."""
        values = {str(e.record.number): e.text_hash + e.record.to_bytes() for e in entries}
        await self._table.put_entries(values, unless_changed_since=revision)

    async def remove_issues(self, numbers: Iterable[int]) -> None:
        await self._table.put_entries(dict.fromkeys(map(str, numbers), b""))

    async def get_own_labels(self, numbers: Iterable[int]) -> dict[int, list[str]]:
        """Return the labels that the bot added, by issue number."""
        values = await self._own_labels.get_entries(list(map(str, numbers)))
        return {int(key): json.loads(value) for key, value in values.items()}

    async def add_own_labels(self, labels: Mapping[int, Collection[str]]) -> None:
        stored = await self.get_own_labels(labels)
        await self._own_labels.put_entries(
            {
                str(number): json.dumps(sorted({*names, *stored.get(number, ())})).encode()
                for number, names in labels.items()
            }
        )

    def get_sync_lock(self) -> asyncio.Lock:
        """Return the lock by which this process's jobs avoid indexing the same changes at once."""
        return self._get_cached_index().sync_lock

    @asynccontextmanager
    async def lock_triage(self) -> AsyncIterator[RepositoryTriage]:
        """Yield this process's copy of the index, after applying the stored changes to it."""
        cached = self._get_cached_index()
        async with cached.lock:
            await self._refresh_cache(cached)
            if excess_numbers := _find_excess_numbers(cached.triage):
                await self.remove_issues(excess_numbers)
                await self._refresh_cache(cached)
            _cached_indexes[self._repository_id] = cached  # Updates its size and its expiry.
            yield cached.triage

    def _get_cached_index(self) -> _CachedIndex:
        return _cached_indexes.setdefault(self._repository_id, _CachedIndex())

    async def _refresh_cache(self, cached: _CachedIndex) -> None:
        changes = await self._table.read_changes(cached.revision)
        if changes.revision != cached.revision:
            await asyncio.to_thread(cached.apply_changes, changes)


def _parse_entry(value: bytes) -> IndexEntry:
    return IndexEntry(value[:_TEXT_HASH_SIZE], IndexRecord.from_bytes(value[_TEXT_HASH_SIZE:]))


def _find_excess_numbers(triage: RepositoryTriage) -> Sequence[int]:
    """Return the oldest issues beyond `MAX_INDEXED_ISSUE_COUNT`."""
    excess_count = len(triage.index) - MAX_INDEXED_ISSUE_COUNT
    return (
        sorted(triage.index.columns["number"].tolist())[:excess_count] if excess_count > 0 else ()
    )
