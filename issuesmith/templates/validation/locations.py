"""Detects templates that GitHub ignores because of their directory or file name."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from issuesmith.safe_yaml import MAX_CHARACTERS
from issuesmith.templates.files import (
    CONFIG_PATH,
    TEMPLATE_DIRECTORY,
    is_config,
    is_in_template_directory,
    is_template_path,
)

_TEMPLATE_KEY_SETS = (
    {"name", "about"},
    {"name", "body"},
    {"contact_links"},
    {"blank_issues_enabled"},
)
_OTHER_TEMPLATE_PATH = re.compile(r"pull.?request|discussion", re.IGNORECASE)
_CANDIDATE_GLOBS = (".github/**/*", "*issue*template*/**/*", "docs/*issue*template*/**/*")


def check_location(path: str) -> str:
    """Return why GitHub ignores the file at `path`, or an empty string."""
    file = PurePosixPath(path)
    if file.name.lower() == "config.yaml":
        return "GitHub does not read `config.yaml`; rename it to `config.yml`"
    if file.suffix.lower() not in (".md", ".yml", ".yaml") and not is_template_path(path):
        return "GitHub lists only .md and .yml files; give this template one of those extensions"
    if is_template_path(path) and not is_in_template_directory(path):
        return f"GitHub no longer reads a template here; move it into {TEMPLATE_DIRECTORY}/"
    if "/" in path and not is_template_path(path):
        target = CONFIG_PATH if is_config(path) else f"{TEMPLATE_DIRECTORY}/{file.name}"
        return f"GitHub reads no template from this directory; move it to {target}"
    return ""


def find_ignored_templates(root: Path) -> Iterator[Path]:
    """Yield the files of the repository at `root` with a template's keys but an unread path."""
    is_template_directory = root.resolve().name.lower() == "issue_template"
    for pattern in ("*",) if is_template_directory else _CANDIDATE_GLOBS:
        for file in sorted(root.glob(pattern, case_sensitive=False)):
            path = file.relative_to(root).as_posix()
            is_other_type = _OTHER_TEMPLATE_PATH.search(path) and not is_in_template_directory(path)
            if (
                file.is_file()
                and not is_other_type
                and check_location(path)
                and _has_template_keys(file)
            ):
                yield file


def _has_template_keys(file: Path) -> bool:
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        # A guide may quote a template in a code block.
        text = stream.read(MAX_CHARACTERS).partition("\n```")[0]
    keys = set(re.findall(r"^(\w+):", text, re.MULTILINE))
    return any(required_keys <= keys for required_keys in _TEMPLATE_KEY_SETS)
