from pathlib import Path

import pytest

from tests.support.factories import create_installed_repository, open_report
from tests.support.redis import RedisServer
from tests.support.waiting import wait_until


@pytest.fixture
def redis_server():
    with RedisServer("--appendonly", "yes", "--rdbcompression", "no") as server:
        yield server


async def test_uninstall_removes_data_from_private_redis_files(app, redis_server):
    directory = Path(redis_server.client.config_get("dir")["dir"])
    app.configure(redis_url=None, data_dir=directory)

    def is_repository_on_disk():
        try:
            return any(b"acme/widget" in path.read_bytes() for path in directory.rglob("*.[ar]*"))
        except FileNotFoundError:  # A rewrite replaced the file.
            return True

    open_report(app.github, create_installed_repository(app.github, "acme/widget"))
    await app.run()
    assert is_repository_on_disk()
    app.github.uninstall(*app.github.installations.values())
    await app.run()
    wait_until(lambda: not is_repository_on_disk(), "the rewrite", seconds=20)
