"""A real Redis, and a store on it that is empty for each test."""

import subprocess
import tempfile
from pathlib import Path

import pytest
import redis

from issuesmith.queue.connection import Store
from issuesmith.settings import Settings
from issuesmith_cli.serve.private_redis import find_server
from tests.support.waiting import wait_until


class RedisServer:
    """On a socket in a directory of its own. `options` are added to the command line."""

    def __init__(self, *options):
        self._directory = tempfile.TemporaryDirectory(prefix="redis-", dir="/tmp")
        self._socket = Path(self._directory.name) / "redis.sock"
        self._options = options
        self.url = f"unix://{self._socket}"
        self.client = redis.Redis.from_url(self.url, decode_responses=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self.client.close()
        self._directory.cleanup()

    def start(self):
        command = [find_server(), "--port", "0", "--save", "", "--dir", self._directory.name]
        command += ["--unixsocket", self._socket, *self._options]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(self._is_responding, "Redis to start")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _is_responding(self):
        try:
            return self.client.ping()
        except redis.AuthenticationError:
            return True
        except redis.ConnectionError:
            return False


@pytest.fixture(scope="session")
def _shared_redis():
    with RedisServer() as server:
        yield server


@pytest.fixture
def redis_server(_shared_redis):
    _shared_redis.client.flushall()
    return _shared_redis


@pytest.fixture
def store_settings(redis_server, tmp_path):
    return Settings(
        _env_file=None, redis_url=redis_server.url, data_dir=tmp_path, write_interval_seconds=0
    )


@pytest.fixture
async def store(store_settings):
    store = Store(store_settings)
    yield store
    await store.close()
