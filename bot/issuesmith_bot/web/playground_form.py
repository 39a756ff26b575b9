"""Conversion between the playground's form fields and its request models. No I/O."""

import re
from collections.abc import Mapping

from pydantic import ValidationError

from issuesmith.errors import IssuesmithError
from issuesmith_features.playground.schema import (
    InstructionRequest,
    IssueRequest,
    PlaygroundRequest,
    RepositoryRequest,
)

REQUEST_MODELS: dict[str, type[PlaygroundRequest]] = {
    "comment": IssueRequest,
    "template": InstructionRequest,
    "repository": RepositoryRequest,
}
# The label of each field of each form, for both the page and its validation errors.
FIELD_LABELS = {
    "comment": {"title": "Title", "body": "Issue"},
    "template": {
        "name": "Name",
        "about": "About",
        "title": "Title of new issues",
        "labels": "Labels",
        "assignees": "Assignees",
        "headlines": "Headlines",
        "headline_style": "Headline style",
        "project": "Project name",
        "summary": "Summary",
        "max_tokens": "Max tokens",
        "temperature": "Temperature",
        "top_p": "Top p",
        "top_k": "Top k",
        "seed": "Seed",
    },
    "repository": {
        "name": "Repository",
        "readme": "README",
        "paths": "Files",
        "labels": "Labels",
        "arguments": "Command arguments",
    },
}
_LIST_SEPARATORS = {"labels": ", ", "assignees": ", ", "headlines": "\n", "paths": "\n"}
_EMPTIABLE_FIELDS = ("title", "labels", "assignees", "headlines", "summary")


def parse_form(kind: str, form: Mapping[str, str]) -> PlaygroundRequest:
    """Validate the form of `kind`. A blank field takes its default value."""
    labels = FIELD_LABELS[kind]
    texts = {name: form[name] for name in labels if form.get(name, "").strip()}
    if kind == "template":
        texts |= {name: "" for name in _EMPTIABLE_FIELDS if f"{name}_empty" in form}
    values = {name: _parse_field(name, text) for name, text in texts.items()}
    try:
        return REQUEST_MODELS[kind].model_validate(values)
    except ValidationError as error:
        details = error.errors()[0]
        name, *location = details["loc"]
        label = labels[str(name)]
        if location and isinstance(location[0], int):
            label = f"{label}: item {location[0] + 1}"
        constraint = re.sub(r"^(String|Input|Tuple) | after validation", "", details["msg"])
        constraint = "is required" if details["type"] == "missing" else constraint
        raise IssuesmithError(f"{label} {constraint}.") from None


def serialize_form(playground_request: PlaygroundRequest) -> dict[str, str]:
    """Return the form fields that `parse_form` converts back to `playground_request`."""
    form = {}
    for name, value in playground_request.model_dump(exclude_none=True).items():
        form[name] = _LIST_SEPARATORS[name].join(value) if name in _LIST_SEPARATORS else str(value)
        if not form[name] and name in _EMPTIABLE_FIELDS:
            form[f"{name}_empty"] = "on"
    return form


def _parse_field(name: str, text: str) -> str | tuple[str, ...]:
    if name not in _LIST_SEPARATORS:
        # Indentation marks code, and a template's title often ends in a space.
        return text if name in {"body", "title"} else text.strip()
    items = text.replace(_LIST_SEPARATORS[name][0], "\n").splitlines()
    return tuple(dict.fromkeys(item.strip() for item in items if item.strip()))
