import pytest

from tests.support.factories import create_installed_repository
from tests.support.processes import Deployment


@pytest.fixture
def deployment(local_github, tmp_path):
    """Redis and a receiver. Each test starts the workers that it needs."""
    with Deployment(local_github, tmp_path) as deployment:
        deployment.receiver = deployment.start_receiver()
        yield deployment


@pytest.fixture
def repository(deployment):
    return create_installed_repository(deployment.github)
