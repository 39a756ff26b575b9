"""The system's Redis or Valkey, on a Unix socket, writing each change to the data directory."""

import logging
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from issuesmith.errors import IssuesmithError
from issuesmith.settings import PREFIX, Settings

log = logging.getLogger(__name__)

# The kernel allows a socket's path 104 bytes on macOS and 108 on Linux.
MAX_SOCKET_PATH_BYTES = 100

_STORAGE_MESSAGE = re.compile(r"\bAOF\b|append.only|No space left", re.IGNORECASE)


def find_server() -> str:
    if server := shutil.which("redis-server") or shutil.which("valkey-server"):
        return server
    raise IssuesmithError(
        "neither redis-server nor valkey-server is installed; install one "
        f"(apt install redis-server, brew install redis), or set {PREFIX}REDIS_URL"
    )


@contextmanager
def prepare_redis_command(settings: Settings) -> Iterator[list[str]]:
    """Create the server's directory and socket path, and yield its command line."""
    directory = settings.data_dir / "redis"
    directory.mkdir(mode=0o700, exist_ok=True)
    with _reserve_socket_path(settings.redis_socket) as socket_path:
        options = {
            "port": "0",
            "unixsocket": str(socket_path),
            "unixsocketperm": "700",
            "dir": str(directory),
            "appendonly": "yes",
            "appendfsync": "always",
            # The file holds deleted keys until it is rewritten, so have that happen early.
            "auto-aof-rewrite-min-size": "4mb",
            "save": "",
            "loglevel": "warning",
        }
        yield [
            find_server(),
            *(word for name, value in options.items() for word in (f"--{name}", value)),
        ]


class RedisLog:
    """A pipe for the server's output. Unlike a log file, it works when the disk is full."""

    def __init__(self, settings: Settings) -> None:
        self.last_message = "no output"
        self._directory = settings.data_dir / "redis"
        read_descriptor, self.write_descriptor = os.pipe()
        os.set_blocking(read_descriptor, False)
        self._reader = os.fdopen(read_descriptor, "rb", buffering=0)

    def forward_messages(self) -> None:
        """Log the pending output: storage messages as warnings, and the rest at debug level."""
        for line in (self._reader.readall() or b"").decode(errors="replace").splitlines():
            if message := line.split(" # ", 1)[-1].strip():
                self.last_message = message
                level = logging.WARNING if _STORAGE_MESSAGE.search(message) else logging.DEBUG
                log.log(level, "Redis in %s: %s", self._directory, message)

    def close(self) -> None:
        self._reader.close()
        os.close(self.write_descriptor)


@contextmanager
def _reserve_socket_path(requested_path: Path) -> Iterator[Path]:
    """Yield `requested_path`, or a shorter path that it links to if it is too long."""
    requested_path.unlink(missing_ok=True)
    if len(os.fsencode(requested_path.resolve())) <= MAX_SOCKET_PATH_BYTES:
        yield requested_path.resolve()
        return
    with tempfile.TemporaryDirectory(prefix="issuesmith-", dir="/tmp") as directory:
        short_path = Path(directory).resolve() / requested_path.name
        requested_path.symlink_to(short_path)
        try:
            yield short_path
        finally:
            requested_path.unlink(missing_ok=True)
