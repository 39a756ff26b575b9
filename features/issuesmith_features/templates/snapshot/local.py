"""Reads a snapshot from a local directory."""

import os
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from issuesmith.repository.snapshot import MAX_FILE_BYTES, Snapshot
from issuesmith.templates.files import is_template_path
from issuesmith_features.templates.snapshot.file_selection import (
    MAX_DEPTH,
    has_security_policy,
    is_excluded_path,
    select_files,
)

MAX_PATHS = 100_000

_ORIGIN_URL = re.compile(
    r'^\[remote "origin"\]\s++(?:[^\[\n]*+\n\s*+){0,5}?url *= *(?:\w+://)?(?:[^@/\s]+@)?'
    r"(?P<host>[\w.-]{0,63}(?:github|ghe)[\w.-]{0,63}\.\w+)(?::\d+(?=/))?[:/]"
    r"(?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?/?\s*$",
    re.MULTILINE,
)


def read_local_snapshot(directory: Path) -> Snapshot:
    """Read `directory`, taking the name and URL from its `origin` remote if that is on GitHub."""
    paths = tuple(islice(_walk_directory(directory), MAX_PATHS))
    git_config = directory / ".git" / "config"
    origin = _ORIGIN_URL.search(_read_file(git_config)) if git_config.is_file() else None
    name = origin["name"] if origin else directory.resolve().name
    url = f"https://{origin['host']}/{name}" if origin else ""
    files = {path: _read_file(directory / path) for path in select_files(paths, name)}
    return Snapshot(
        name=name,
        url=url,
        paths=paths,
        files=files,
        has_discussions=bool(url) and any(f"{url}/discussions" in text for text in files.values()),
        has_security_policy=has_security_policy(paths),
        templates={path: _read_file(directory / path) for path in paths if is_template_path(path)},
    )


def _walk_directory(root: Path) -> Iterator[str]:
    """Yield paths breadth-first, without following symlinks."""
    pending = deque([""])
    while pending:
        parent = pending.popleft()
        for entry in sorted(os.scandir(root / parent), key=lambda entry: entry.name):
            path = parent + entry.name
            if not entry.name.isprintable() or not os.access(entry.path, os.R_OK):
                continue
            if entry.is_file(follow_symlinks=False):
                yield path
            elif entry.is_dir(follow_symlinks=False) and not is_excluded_path(f"{path}/"):
                yield f"{path}/"
                if path.count("/") < MAX_DEPTH:
                    pending.append(f"{path}/")


def _read_file(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(MAX_FILE_BYTES)
