"""Stores the playground's input and output. Both expire a day after the submission."""

from issuesmith.state.base import StateStore
from issuesmith.state.keys import DAY
from issuesmith_features.playground.schema import PlaygroundSubmission


class StoredSubmission:
    def __init__(self, state_store: StateStore, submission_id: str) -> None:
        self._state_store = state_store
        self._key = f"trial:{submission_id}"

    async def create(self, submission: PlaygroundSubmission) -> None:
        await self._state_store.put(self._key, submission.model_dump_json(), ttl_seconds=DAY)

    async def read(self) -> PlaygroundSubmission | None:
        value = await self._state_store.get(self._key)
        return PlaygroundSubmission.model_validate_json(value) if value else None

    async def update(self, submission: PlaygroundSubmission) -> None:
        await self._state_store.replace(self._key, submission.model_dump_json())
