"""The first step of `action.yml`. It runs before the install, so it uses only the standard library.

It skips the most frequent event, a third party's comment without a command,
and computes the cache keys.
"""

from __future__ import annotations  # The runner's own Python can be older than the project's.

import hashlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# Of the events that the Action handles, only these may write to the default branch's cache.
CACHE_WRITING_EVENTS = ("schedule", "workflow_dispatch")

# Matches more than the command parser does, and every command name.
_POSSIBLE_COMMAND = re.compile(r"(?:^|[\s>\ufeff])/[A-Za-z]")
_SOURCE_GLOBS = ("pyproject.toml", "requirements.lock", "issuesmith/**/*", "*/issuesmith_*/**/*")


def may_create_jobs(event_name: str, payload: Mapping[str, Any]) -> bool:
    """Return False only for an event that routing would certainly ignore."""
    if (event_name, payload.get("action")) != ("issue_comment", "created"):
        return True
    comment, reporter = payload["comment"], payload["issue"].get("user") or {}
    author = comment.get("user") or {}
    is_reporter = author.get("login") == reporter.get("login")
    has_command = _POSSIBLE_COMMAND.search(comment.get("body") or "") is not None
    return author.get("type") != "Bot" and (is_reporter or has_command)


def hash_source(root: Path) -> str:
    """Hash the files under `root` that determine the installed package."""
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _SOURCE_GLOBS for path in root.glob(pattern)):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(f"{path.relative_to(root)}\0".encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def append_to_runner_file(variable: str, text: str) -> None:
    """Append the line `text` to the file that the environment `variable` names, if it is set."""
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as stream:
            stream.write(f"{text}\n")


def set_output(name: str, value: str | bool) -> None:
    append_to_runner_file("GITHUB_OUTPUT", f"{name}={str(value).lower()}")


def main() -> None:
    event_name = os.environ["GITHUB_EVENT_NAME"]
    payload = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    if not may_create_jobs(event_name, payload):
        append_to_runner_file("GITHUB_STEP_SUMMARY", "Nothing to do: the comment has no command.")
        return
    set_output("has-work", True)
    set_output("saves-cache", event_name in CACHE_WRITING_EVENTS)
    set_output("source-hash", hash_source(Path(os.environ["GITHUB_ACTION_PATH"])))


if __name__ == "__main__":
    main()
