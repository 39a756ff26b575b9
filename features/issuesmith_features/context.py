"""What a job handler receives: the job, and its access to GitHub, state, the queue and models."""

import asyncio
import hashlib
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from pydantic import TypeAdapter
from pydantic_core import to_json

from issuesmith.github.connection import GitHub
from issuesmith.github.errors import TransientError
from issuesmith.github.repositories import Repo, open_repository
from issuesmith.jobs import Job, RepositoryJob
from issuesmith.queue.base import JobQueue
from issuesmith.repository.config import Config, InvalidConfigError
from issuesmith.repository.tree import RepositoryTree, read_config
from issuesmith.settings import Settings
from issuesmith.state.base import StateStore
from issuesmith.state.keys import DAY
from issuesmith_features.feature import Registry
from issuesmith_features.loading import RepositorySetup, read_repository_setup
from issuesmith_models.registry import Models

log = logging.getLogger(__name__)

_CONFIG_ERROR_KEY = "broken-settings"


class ModelRequiredError(Exception):
    """Moves the job to the model queue, where it restarts."""


class StaleStateError(TransientError):
    """GitHub's state changed while the job ran. The job restarts after a delay."""

    reason = "stale_state"


@dataclass(frozen=True, kw_only=True)
class JobContext[J: Job]:
    """One attempt at one job. No job with the same `lock_key` runs meanwhile.

    A handler lets GitHub's errors propagate: the runner retries or stops the job.
    """

    job: J
    settings: Settings
    registry: Registry
    state_store: StateStore
    queue: JobQueue
    github: GitHub
    """Authenticated by a `GitHubAuth`: an App or a token."""
    models: Models | None
    """None on a worker that serves only the quick queue. Handlers call `get_models`."""
    cached_fingerprints: set[str] = field(default_factory=set)
    """Identifies the results that `get_or_compute` has cached for a retry."""
    cached_setups: dict[int, RepositorySetup] = field(default_factory=dict)
    """By repository id, so that the hooks and the handler of one attempt share one read."""

    async def open_repository(self: JobContext[RepositoryJob]) -> Repo:
        """Fetch the job's repository, with a client that is limited to it."""
        client = self.github.create_installation_client(
            self.job.installation_id, self.job.repository_id
        )
        return await open_repository(client, self.job.repository)

    def get_state(self: JobContext[RepositoryJob]) -> StateStore:
        """Return the state of the job's repository."""
        return self.state_store.get_scope(self.job.installation_id, self.job.repository_id)

    def get_models(self) -> Models:
        """Return the models, or move the job to the model queue if this worker has none."""
        if self.models is None:
            raise ModelRequiredError
        return self.models

    async def get_or_compute[T](
        self, result_type: type[T], compute: Callable[[], T], *, inputs: object
    ) -> T:
        """Run `compute` in a thread, and cache its result for a retry with the same `inputs`."""
        fingerprint = hashlib.sha256(to_json(inputs, fallback=repr)).hexdigest()
        adapter = TypeAdapter(result_type)
        if (cached := await self.state_store.get_result(self.job.id, fingerprint)) is not None:
            self.cached_fingerprints.add(fingerprint)
            return adapter.validate_json(cached)
        result = await asyncio.to_thread(compute)
        if self.models is not None:
            serialized = adapter.dump_json(result).decode()
            await self.state_store.put_result(self.job.id, fingerprint, serialized)
            self.cached_fingerprints.add(fingerprint)
        return result

    async def read_config(self: JobContext[RepositoryJob], tree: RepositoryTree) -> Config:
        """Read the repository's config, or raise `InvalidConfigError`."""
        async with self._record_config_error():
            return await read_config(tree, self.registry.config_model)

    async def read_setup(self: JobContext[RepositoryJob], repo: Repo) -> RepositorySetup:
        """Read the repository's config and issue templates, or raise `InvalidConfigError`."""
        if repo.info.id not in self.cached_setups:
            async with self._record_config_error():
                setup = await read_repository_setup(repo, self.registry.config_model)
            self.cached_setups[repo.info.id] = setup
        return self.cached_setups[repo.info.id]

    @asynccontextmanager
    async def _record_config_error(self: JobContext[RepositoryJob]) -> AsyncIterator[None]:
        """Keep the error for the status page until the config is valid, and log it once."""
        state = self.get_state()
        try:
            yield
        except InvalidConfigError as error:
            if await state.get(_CONFIG_ERROR_KEY) != str(error):
                log.warning("%s is skipped until this is fixed: %s", self.job.repository, error)
            await state.put(_CONFIG_ERROR_KEY, str(error), ttl_seconds=30 * DAY)
            raise
        await state.delete(_CONFIG_ERROR_KEY)
