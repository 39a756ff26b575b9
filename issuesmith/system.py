"""The process's CPU and memory limits under cgroups v1 or v2, and its listening socket."""

import errno
import math
import os
import socket
from pathlib import Path

import psutil

from issuesmith.errors import IssuesmithError
from issuesmith.settings import PREFIX, Settings

CGROUPS = Path("/sys/fs/cgroup")
_NO_LIMIT = ("max", "-1")


def get_cpu_count(cgroups: Path = CGROUPS) -> int:
    cores = os.process_cpu_count() or 1
    quota = _read_limit(cgroups, "cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    return min(cores, math.ceil(quota[0] / quota[1])) if quota else cores


def get_memory_bytes(cgroups: Path = CGROUPS) -> int:
    limit = _read_limit(cgroups, "memory.max", "memory/memory.limit_in_bytes")
    return min([int(psutil.virtual_memory().total), *limit])


def _read_limit(cgroups: Path, *names: str) -> list[int]:
    """Return the numbers in the existing files among `names`; empty if there is no limit."""
    files = (cgroups / name for name in names)
    values = [value for file in files if file.exists() for value in file.read_text().split()]
    return [] if any(value in _NO_LIMIT for value in values) else list(map(int, values))


def open_listening_socket(settings: Settings) -> socket.socket:
    host, port = settings.host.strip("[]"), settings.port
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        address = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0][4]
        return socket.create_server(address, family=family)
    except socket.gaierror, UnicodeError:
        raise IssuesmithError(
            f"{PREFIX}HOST: {host!r} is not an address of this host; try 127.0.0.1 or 0.0.0.0"
        ) from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise IssuesmithError(
                f"port {port} is in use; stop the process that listens on it, or set {PREFIX}PORT"
            ) from None
        raise IssuesmithError(
            f"cannot listen on {host}:{port} ({os.strerror(error.errno or 0)}); "
            f"check {PREFIX}HOST and {PREFIX}PORT"
        ) from None


def get_local_url(sock: socket.socket) -> str:
    """Return the URL of `sock` for a client on this host."""
    host, port = sock.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
