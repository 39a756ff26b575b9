"""A `StateStore` that lasts as long as its process."""

import time
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from issuesmith.state.tables import MemoryTable


@dataclass(frozen=True)
class MemoryStateStore:
    """Every scope shares the root store's dictionaries."""

    is_durable: ClassVar[bool] = False

    _prefix: str = ""
    _values: dict[str, tuple[str, float]] = field(default_factory=dict)
    _tables: dict[str, MemoryTable] = field(default_factory=dict)
    _results: dict[str, dict[str, str]] = field(default_factory=dict)
    _windows: defaultdict[str, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))

    def get_scope(self, installation_id: int, repository_id: int = 0) -> Self:
        return replace(self, _prefix=f"{installation_id}:{repository_id}:")

    def get_table(self, name: str) -> MemoryTable:
        return self._tables.setdefault(self._prefix + name, MemoryTable())

    async def get(self, name: str) -> str | None:
        value, expires_at = self._values.get(self._prefix + name, ("", 0))
        return value if time.time() < expires_at else None

    async def put(self, name: str, value: str = "yes", *, ttl_seconds: int) -> None:
        self._values[self._prefix + name] = value, time.time() + ttl_seconds

    async def replace(self, name: str, value: str) -> None:
        if entry := self._values.get(self._prefix + name):
            self._values[self._prefix + name] = value, entry[1]

    async def delete(self, name: str) -> None:
        self._values.pop(self._prefix + name, None)

    async def get_result(self, job_id: str, fingerprint: str) -> str | None:
        return self._results.get(job_id, {}).get(fingerprint)

    async def put_result(self, job_id: str, fingerprint: str, result: str) -> None:
        self._results[job_id] = {fingerprint: result}

    async def acquire_rate_limit(
        self, name: str, entry_id: str, *, limit: int, window_seconds: int, min_free: int = 1
    ) -> int:
        entries, now = self._windows[self._prefix + name], int(time.time())
        for expired_id in [key for key, added in entries.items() if added <= now - window_seconds]:
            del entries[expired_id]
        if entry_id in entries or len(entries) < limit:
            entries.setdefault(entry_id, now)
            return 0
        oldest_times = sorted(entries.values())[: min(min_free, limit)]
        return max(oldest_times, default=now) + window_seconds - now

    async def admit_event(
        self,
        name: str,
        event_id: str,
        *,
        timestamp: int,
        limit: int,
        window_seconds: int,
        dry_run: bool = False,
    ) -> bool:
        events = self._windows[self._prefix + name]
        if event_id in events:
            return True
        nearby_times = [
            other_time
            for other_time in events.values()
            if abs(other_time - timestamp) < window_seconds
        ]
        times = sorted([timestamp, *nearby_times])
        spans = (
            end_time - start_time
            for start_time, end_time in zip(times, times[limit:], strict=False)
        )
        if any(span < window_seconds for span in spans):
            return False
        if not dry_run:
            events[event_id] = timestamp
        return True

    async def remove_event(self, name: str, event_id: str) -> None:
        self._windows[self._prefix + name].pop(event_id, None)
