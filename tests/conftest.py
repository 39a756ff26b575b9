from pathlib import Path

import pytest

pytest_plugins = [
    "tests.support.github",
    "tests.support.inline",
    "tests.support.redis",
    "tests.support.job_fixtures",
    "tests.support.tiny_llama",
]


@pytest.fixture(scope="session")
def shared_data():
    """The public data beside the checkout. Tests that need it skip where it is absent."""
    directory = Path(__file__).parents[2] / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("../shared/data is not here")
    return directory
