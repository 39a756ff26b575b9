"""Fixtures for the fake GitHub and an authenticated client."""

import pytest

from issuesmith.github import auth
from issuesmith.github.connection import GitHub
from issuesmith.github.repositories import open_repository
from tests.support.fake_github.server import FakeGitHub


@pytest.fixture
def local_github(monkeypatch):
    """A fake GitHub. Its tokens are valid at once, so denied requests are not repeated."""
    monkeypatch.setattr(auth, "TOKEN_RETRY_AGES_SECONDS", ())
    with FakeGitHub() as server:
        yield server


@pytest.fixture
async def github(local_github):
    """The App's connection, with no pacing and no pause between retries."""
    connection = GitHub(
        local_github.api_url, credentials=local_github.credentials, retry_delays=(0, 0)
    )
    async with connection:
        yield connection


@pytest.fixture
def open_as_app(local_github, github):
    """Opens a local repository as a job would, installing the App on it first if need be."""

    async def open_installed_repository(repository):
        installations = local_github.installations.values()
        installation = next((i for i in installations if repository in i.repositories), None)
        installation = installation or local_github.install(repository)
        client = github.create_installation_client(installation.id, repository.id)
        return await open_repository(client, repository.full_name)

    return open_installed_repository
