"""Finds the fields of a form that a request names."""

import re
from collections.abc import Sequence

from issuesmith.templates.validation.rules import slugify
from issuesmith_features.templates.edits.schema import EditRejectedError
from issuesmith_features.templates.edits.wording import format_label
from issuesmith_features.templates.planning.catalog import find_topic
from issuesmith_features.templates.planning.fields import PlannedField

_ALL_FIELDS = re.compile(r"(all|every|none|no)\b(?!-).*|(every|no|any)thing", re.IGNORECASE)
_QUESTION_SUBJECT = re.compile(
    r"(?:what|which|if|whether)(?: the| (?:this|it) is an?)? (.+?)(?: was| is)?"
)
_KINDS_BY_NAME = {
    "checkbox": "checkboxes",
    "checkboxes": "checkboxes",
    "checklist": "checkboxes",
} | dict.fromkeys(("notice", "note", "intro"), "markdown")


def is_all_fields(name: str) -> bool:
    return bool(_ALL_FIELDS.fullmatch(name))


def find_catalog_topic(name: str) -> str | None:
    """Return the catalog topic of a field's name, or of a question such as "what they expected"."""
    subject = _QUESTION_SUBJECT.fullmatch(name)
    topic = find_topic(name) or (subject and find_topic(subject[1].removeprefix("they ")))
    return topic or None


def find_exact_field(fields: Sequence[PlannedField], name: str) -> PlannedField | None:
    """Return the field whose label, or else whose topic, is `name`."""
    slugs = {slugify(name), slugify(format_label(name))}
    topics = {find_catalog_topic(name), *slugs}
    matches = [field for field in fields if field.label and slugify(field.label) in slugs]
    return next(iter(matches + [field for field in fields if field.topic in topics]), None)


def find_field(fields: Sequence[PlannedField], name: str) -> PlannedField | None:
    """Return the exact match, or else the only field whose text contains every word of `name`."""
    if field := find_exact_field(fields, name):
        return field
    stems = _get_stems(name)
    matches = [field for field in fields if field.kind == _KINDS_BY_NAME.get(name.lower())]
    matches = matches or [
        f for f in fields if stems and stems <= _get_stems(_get_searchable_text(f))
    ]
    return matches[0] if len(matches) == 1 else None


def get_field(fields: Sequence[PlannedField], name: str) -> PlannedField:
    """Return the field that `name` refers to. Raises EditRejectedError."""
    if field := find_field(fields, name):
        return field
    raise EditRejectedError("the form has no such field")


def expand_merged_fields(fields: Sequence[PlannedField]) -> list[PlannedField]:
    """Return `fields`, followed by those that are lines of the Environment field."""
    return [*fields, *(line for field in fields for line in field.merged_fields)]


def _get_searchable_text(field: PlannedField) -> str:
    if field.kind == "markdown":
        return ""
    return " ".join(field.options) if field.kind == "checkboxes" else field.label


def _get_stems(text: str) -> set[str]:
    words = re.findall(r"\w+", text.lower())
    return {word.removesuffix("s") for word in words if word not in ("they", "their")}
