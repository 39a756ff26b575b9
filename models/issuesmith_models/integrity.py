"""Finds truncated, missing and altered files in converted and downloaded models."""

import hashlib
import json
import re
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from safetensors import SafetensorError, safe_open

CHECKSUMS_FILE = "checksums.json"
CHUNK_BYTES = 1 << 20
_BLOB_NAME = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_SHA256_LENGTH = 64


def write_checksums(directory: Path) -> None:
    """Record the CRC-32 of each file in `directory`. It is fast enough for every start."""
    checksums = {path.name: _compute_crc32(path) for path in sorted(directory.iterdir())}
    (directory / CHECKSUMS_FILE).write_text(json.dumps(checksums), encoding="utf-8")


def find_checksum_mismatches(directory: Path) -> list[str]:
    """Return the names of the files that differ from what `write_checksums` recorded."""
    try:
        checksums = json.loads((directory / CHECKSUMS_FILE).read_bytes())
    except OSError, ValueError:
        return [CHECKSUMS_FILE]
    if not checksums or not isinstance(checksums, dict):
        return [CHECKSUMS_FILE]
    return [name for name, crc in checksums.items() if _compute_crc32(directory / name) != crc]


def _compute_crc32(path: Path) -> int | None:
    checksum = 0
    try:
        with path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                checksum = zlib.crc32(chunk, checksum)
    except OSError:
        return None
    return checksum


def find_damaged_files(directory: Path, globs: Iterable[str]) -> list[str]:
    """Return the names of a base model's damaged files, among those that match `globs`."""
    paths = {path for glob in globs for path in directory.glob(glob)}
    return sorted(path.name for path in paths if not _is_intact(path))


def _is_intact(path: Path) -> bool:
    """The hub's cache links each file to a blob named by its hash. Other files are parsed."""
    try:
        blob_name = path.readlink().name if path.is_symlink() else ""
        if _BLOB_NAME.fullmatch(blob_name):
            status = path.stat()
            return _matches_digest(path, blob_name, status.st_size, status.st_ctime_ns)
        if path.suffix == ".safetensors":
            safe_open(path, "numpy")
        elif path.suffix == ".json":
            json.loads(path.read_bytes())
    except OSError, ValueError, SafetensorError:
        return False
    return True


@cache
def _matches_digest(path: Path, expected: str, size: int, _change_time: int) -> bool:
    """Compare with Git LFS's SHA-256 or Git's blob SHA-1, once for each version of the file."""
    if len(expected) == _SHA256_LENGTH:
        digest = hashlib.sha256()
    else:
        digest = hashlib.sha1(f"blob {size}\0".encode(), usedforsecurity=False)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == expected
