"""The interface through which jobs store state."""

from typing import ClassVar, Protocol, Self

from issuesmith.state.tables import Table


class StateStore(Protocol):
    """A key-value store in which every entry expires."""

    is_durable: ClassVar[bool]
    """False if the state ends with the process, so that no work can be left for later."""

    def get_scope(self, installation_id: int, repository_id: int = 0) -> Self:
        """Return the state of a repository or installation, which an uninstall deletes."""

    def get_table(self, name: str) -> Table: ...

    async def get(self, name: str) -> str | None: ...

    async def put(self, name: str, value: str = "yes", *, ttl_seconds: int) -> None: ...

    async def replace(self, name: str, value: str) -> None:
        """Replace the value of `name` if it exists, and keep its expiry."""

    async def delete(self, name: str) -> None: ...

    async def get_result(self, job_id: str, fingerprint: str) -> str | None:
        """Return the job's cached model output, if its inputs had this `fingerprint`."""

    async def put_result(self, job_id: str, fingerprint: str, result: str) -> None:
        """Cache the job's model output in place of any earlier one."""

    async def acquire_rate_limit(
        self, name: str, entry_id: str, *, limit: int, window_seconds: int, min_free: int = 1
    ) -> int:
        """Take one of `limit` slots in a sliding window. A repeated `entry_id` counts once.

        Return 0 on success, and otherwise the seconds until `min_free` slots are free.
        """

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
        """Record an event at `timestamp`, unless some window would then exceed `limit`.

        Events may arrive in any order. A recorded `event_id` is admitted again.
        """

    async def remove_event(self, name: str, event_id: str) -> None:
        """Remove an event that `admit_event` recorded."""
