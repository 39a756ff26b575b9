import pytest


@pytest.fixture
def repository(local_github):
    return local_github.add_repository("acme/widget")


@pytest.fixture
def issue(local_github, repository):
    return local_github.open_issue(repository, "Crash", "It crashes.")


@pytest.fixture
async def repo(local_github, repository, open_as_app):
    opened = await open_as_app(repository)
    local_github.calls.clear()
    return opened


@pytest.fixture
def installation(local_github, repo):
    return local_github.installations[repo.client.scope.installation_id]
