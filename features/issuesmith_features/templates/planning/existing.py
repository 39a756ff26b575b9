"""Checks a request against the templates that a repository has or inherits."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from issuesmith.repository.snapshot import Snapshot
from issuesmith.safe_yaml import YamlError
from issuesmith.templates.files import (
    TEMPLATE_DIRECTORY,
    is_in_template_directory,
    is_listed,
    read_template,
)
from issuesmith_features.templates.edits.request import TemplateRequest, list_requests
from issuesmith_features.templates.planning.catalog import FormDefinition, load_forms


def list_templates(snapshot: Snapshot) -> list[str]:
    return sorted(filter(is_listed, snapshot.templates))


def get_decline_reason(snapshot: Snapshot, request: TemplateRequest) -> str:
    """Return why no template can be added, or an empty string."""
    if TEMPLATE_DIRECTORY.lower() in (path.lower() for path in snapshot.templates):
        return (
            f"`{TEMPLATE_DIRECTORY}` is a file here, and templates need a directory of that "
            "name. Rename it first."
        )
    if snapshot.inherited_templates and not any(map(is_in_template_directory, snapshot.templates)):
        return (
            "This repository inherits its issue templates from its owner's `.github` repository. "
            "A single local template would hide all of them, so nothing was written. "
            "Change them there, or copy them here first."
        )
    if list_templates(snapshot) and not any(item.kinds for item in list_requests(request)):
        missing_kinds = [
            f"`{kind}`" for kind, form in load_forms().items() if not find_template(form, snapshot)
        ]
        hint = f" To add one, name its kind: {', '.join(missing_kinds)}." if missing_kinds else ""
        hint += " `--improve` proposes changes to them."
        return f"This repository already has issue templates, and they stay as they are.{hint}"
    return ""


def find_template(form: FormDefinition, snapshot: Snapshot) -> str | None:
    """Return the path of the existing template whose file name or `name` matches `form`."""
    for path in list_templates(snapshot):
        names = [PurePosixPath(path).stem]
        with suppress(YamlError):
            names.append(read_template(path, snapshot.templates[path]).name)
        if any(_matches_form(form, name) for name in names):
            return path
    return None


def _matches_form(form: FormDefinition, name: str) -> bool:
    """The first kind in `name` decides: "Documentation bug" is a documentation template."""
    words = " ".join(re.findall(r"[a-z]+", name.lower()))
    patterns = ("|".join(other.name_patterns) for other in (form, *load_forms().values()))
    matches = [re.search(rf"\b(?:{pattern})\b", words) for pattern in patterns]
    return bool(matches[0] and matches[0].start() == min(m.start() for m in matches if m))
