"""Tables of binary entries whose changes can be read incrementally, and the in-memory one."""

import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol


class Revision(NamedTuple):
    """`generation` changes when the table is created again. `counter` counts written entries."""

    generation: str
    counter: int


@dataclass(frozen=True)
class TableChanges:
    entries: dict[str, bytes]
    revision: Revision


class Table(Protocol):
    """Only `open` creates a table, so a job that outlasts an uninstall stores nothing."""

    async def open(self, *, ttl_seconds: int) -> Revision:
        """Create the table if it is missing, reset its TTL, and return its current revision."""

    async def get_entries(self, keys: Collection[str]) -> dict[str, bytes]:
        """Return the entries of those `keys` that exist."""

    async def put_entries(
        self, entries: Mapping[str, bytes], *, unless_changed_since: Revision | None = None
    ) -> None:
        """Write `entries` atomically, except those written after `unless_changed_since`."""

    async def read_changes(self, since: Revision | None) -> TableChanges:
        """Return the entries written after `since`, or all if its generation is another."""

    async def delete(self) -> None: ...


MISSING_TABLE = Revision("", 0)


@dataclass
class MemoryTable:
    """A `Table` that never expires. `entries` maps each key to its counter and its value."""

    revision: Revision = MISSING_TABLE
    entries: dict[str, tuple[int, bytes]] = field(default_factory=dict)

    async def open(self, *, ttl_seconds: int) -> Revision:
        if self.revision == MISSING_TABLE:
            self.revision = Revision(secrets.token_hex(8), 0)
        return self.revision

    async def get_entries(self, keys: Collection[str]) -> dict[str, bytes]:
        return {key: self.entries[key][1] for key in keys if key in self.entries}

    async def put_entries(
        self, entries: Mapping[str, bytes], *, unless_changed_since: Revision | None = None
    ) -> None:
        generation, counter = self.revision
        base = unless_changed_since or self.revision
        if not generation or base.generation != generation:
            return
        for key, value in entries.items():
            if key not in self.entries or self.entries[key][0] <= base.counter:
                counter += 1
                self.entries[key] = counter, value
        self.revision = Revision(generation, counter)

    async def read_changes(self, since: Revision | None) -> TableChanges:
        start = since.counter if since and since.generation == self.revision.generation else 0
        entries = {key: value for key, (counter, value) in self.entries.items() if counter > start}
        return TableChanges(entries, self.revision)

    async def delete(self) -> None:
        self.revision, self.entries = MISSING_TABLE, {}
