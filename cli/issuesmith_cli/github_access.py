"""Read-only access to GitHub for commands, with a personal token or anonymously."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from issuesmith.errors import IssuesmithError
from issuesmith.github.connection import GitHub
from issuesmith.github.errors import BadCredentials, NotFound, RateLimitError
from issuesmith.github.repositories import Repo, get_repository
from issuesmith.github.urls import parse_repository
from issuesmith.repository.config import Config, InvalidConfigError
from issuesmith.repository.snapshot import Snapshot
from issuesmith.repository.tree import read_repository_tree
from issuesmith_features.loading import RepositorySetup, read_repository_setup
from issuesmith_features.registry import REGISTRY
from issuesmith_features.templates.snapshot.remote import read_snapshot


@asynccontextmanager
async def open_repository(name: str, api_url: str, token: str | None) -> AsyncIterator[Repo]:
    """Open `OWNER/REPO` or a repository URL. An error suggests a token where one would help."""
    full_name = parse_repository(name, api_url)
    async with GitHub(api_url) as github:
        try:
            yield await get_repository(github.create_user_client(token), full_name)
        except BadCredentials:
            raise IssuesmithError(
                "GitHub requires a valid token; set GITHUB_TOKEN to one"
            ) from None
        except (NotFound, RateLimitError) as error:
            if token:
                raise
            benefit = (
                "raises the limit" if isinstance(error, RateLimitError) else "opens private ones"
            )
            raise IssuesmithError(f"{error}. A token in GITHUB_TOKEN {benefit}") from None


async def read_issue_setup(repo: Repo, override: Config | None = None) -> RepositorySetup:
    """Read the config and templates of a repository that has issues turned on."""
    if not repo.info.has_issues:
        raise IssuesmithError(f"{repo.info.full_name} has issues turned off; nothing to show")
    try:
        return await read_repository_setup(repo, REGISTRY.config_model, override=override)
    except InvalidConfigError as error:
        raise IssuesmithError(f"the App would skip every issue because of {error}") from None


async def fetch_snapshot(name: str, api_url: str, token: str | None) -> Snapshot:
    async with open_repository(name, api_url, token) as repo:
        return await read_snapshot(await read_repository_tree(repo))
