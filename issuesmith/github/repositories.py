"""Repositories: lookup across renames, labels and collaborator permissions."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from issuesmith.errors import IssuesmithError
from issuesmith.github.client import Client
from issuesmith.github.errors import NotFound
from issuesmith.github.schemas import ApiModel, Text

MAX_LABELS = 500
_FULL_NAME = re.compile(r"[\w-][\w.-]*/(?!\.\.?$)[\w.-]+", re.ASCII)


class RepositoryInfo(ApiModel):
    id: int
    full_name: str
    html_url: str
    default_branch: str
    description: Text = ""
    language: Text = ""
    topics: tuple[str, ...] = ()
    private: bool
    fork: bool
    archived: bool = False
    has_issues: bool = True
    has_discussions: bool = False
    has_pull_requests: bool = True
    pull_request_creation_policy: str = "all"

    @property
    def owner(self) -> str:
        return self.full_name.partition("/")[0]

    @property
    def name(self) -> str:
        return self.full_name.partition("/")[2]


class Label(ApiModel):
    name: str
    description: Text = ""
    archived_at: datetime | None = None


class _Permission(ApiModel):
    permission: str


class _InstallationRepositories(ApiModel):
    repositories: list[RepositoryInfo]


@dataclass(frozen=True)
class Repo:
    """A repository and its client. Paths are relative to `/repos/OWNER/REPO`."""

    client: Client
    info: RepositoryInfo

    async def get[T](
        self,
        response_model: type[T],
        path: str,
        *,
        cache_ttl_seconds: float = 0,
        expect_not_found: bool = False,
        **variables: Any,
    ) -> T:
        return await self.client.get(
            response_model,
            self._build_path(path),
            variables,
            cache_ttl_seconds=cache_ttl_seconds,
            expect_not_found=expect_not_found,
        )

    def iter_items[T](
        self, response_model: type[T], path: str, *, limit: int | None = None, **variables: Any
    ) -> AsyncIterator[T]:
        return self.client.iter_items(
            response_model, self._build_path(path), variables, limit=limit
        )

    async def write[T](
        self,
        response_model: type[T],
        method: str,
        path: str,
        data: object = None,
        *,
        idempotent: bool = False,
        **variables: Any,
    ) -> T:
        return await self.client.write(
            response_model, method, self._build_path(path), variables, data, idempotent=idempotent
        )

    def _build_path(self, path: str) -> str:
        return _build_repository_path(self.info.full_name) + path


def is_full_name(text: str) -> bool:
    return _FULL_NAME.fullmatch(text) is not None


def _build_repository_path(full_name: str) -> str:
    if not is_full_name(full_name):
        raise IssuesmithError(f"{full_name[:80]!r} is not a repository; write it as OWNER/REPO")
    return f"/repos/{full_name}"


async def get_repository(client: Client, full_name: str) -> Repo:
    """Fetch the repository `full_name`, following renames."""
    info = await client.get(
        RepositoryInfo, _build_repository_path(full_name), {}, expect_not_found=True
    )
    return Repo(client.within(info.id), info)


async def open_repository(client: Client, full_name: str) -> Repo:
    """Fetch the repository in `client.scope`, even if another one has taken `full_name`."""
    expected_id = client.scope.repository_id
    try:
        repo = await get_repository(client, full_name)
        if expected_id in {None, repo.info.id}:
            return repo
    except NotFound:
        if expected_id is None:
            raise
    accessible = await client.get(_InstallationRepositories, "/installation/repositories", {})
    for info in accessible.repositories:
        if info.id == expected_id:
            return Repo(client.within(info.id), info)
    raise NotFound(f"{full_name} was deleted, or the App lost access to it")


async def list_labels(repo: Repo) -> list[Label]:
    """List the labels that can be applied, which excludes archived ones."""
    labels = repo.iter_items(Label, "/labels", limit=MAX_LABELS)
    return [label async for label in labels if label.archived_at is None]


async def can_write(repo: Repo, login: str) -> bool:
    """Return whether `login` may push. GitHub reports the maintain role as write."""
    try:
        response = await repo.get(_Permission, "/collaborators/{login}/permission", login=login)
    except NotFound:
        return False
    return response.permission in {"admin", "write"}
