"""Removes GitHub's stock questions that do not fit a project, and adds the missing ones."""

import re
from collections.abc import Sequence
from dataclasses import replace

from issuesmith.templates.files import write_template
from issuesmith_features.templates.planning.catalog import get_field_index, load_fields
from issuesmith_features.templates.planning.fields import PlannedField, PlannedForm, Priority

MAX_ADDED_FIELDS = 4

# A line of the Desktop and Smartphone sections in GitHub's default bug report.
_STOCK_LINE = re.compile(
    r"^ *- *(?:Device|OS|Browser|Version):? *+"
    r"(?:\[e\.g\.? (?:iPhone ?6|iOS ?(?:8\.1)?|(?:chrome|stock browser), safari|22)\])? *$\n?",
    re.MULTILINE,
)
_STOCK_SECTION = re.compile(r"(?:desktop|smartphone)\b", re.IGNORECASE)
_STOCK_STEPS = re.compile(
    r"1\. Go to '\.+'\n2\. Click on '\.+'\n3\. Scroll down to '\.+'\n4\. See error"
)
_CLICK_STEPS_DEFINITIONS = ("steps", "steps-ui", "steps-page")
# These are added only if maintainers asked for them in past issues.
_SKIPPED_TOPICS = ("happened", "expected", "context", "screenshots", "install", "config")
_SYSTEM_REPORT = re.compile(r"environment|system info|envinfo|diagnostic|doctor", re.IGNORECASE)


def remove_stock_questions(form: PlannedForm, planned: Sequence[PlannedField]) -> PlannedForm:
    """Remove the unedited stock lines. `planned` are the fields that fit the project."""
    has_click_steps = any(field.definition_id in _CLICK_STEPS_DEFINITIONS for field in planned)
    has_browser = any(field.topic == "browser" for field in planned)
    fields = []
    for field in form.fields:
        is_stock = _STOCK_SECTION.match(field.label) and not _STOCK_LINE.sub("", field.text).strip()
        if is_stock and field.text and not has_browser:
            continue
        if not has_click_steps:
            texts = (field.description, field.value, field.placeholder)
            description, value, placeholder = (_STOCK_STEPS.sub("", text) for text in texts)
            field = replace(field, description=description, value=value, placeholder=placeholder)
        fields.append(field)
    return replace(form, fields=tuple(fields))


def add_missing_questions(form: PlannedForm, planned: Sequence[PlannedField]) -> PlannedForm:
    """Add, as optional fields, the most important of `planned` that `form` never mentions."""
    text = write_template(replace(form, name="", about=""), "markdown")
    has_system_report = bool(_SYSTEM_REPORT.search(text))
    missing = [
        replace(field, required=False)
        for field in sorted(planned, key=lambda field: field.priority)
        if field.priority != Priority.FALLBACK
        and (field.priority == Priority.HISTORY or field.topic not in _SKIPPED_TOPICS)
        and (field.kind == "textarea" or not has_system_report)
        and not _is_mentioned(field, form, text)
    ]
    added = sorted(missing[:MAX_ADDED_FIELDS], key=lambda f: get_field_index(f.definition_id))
    index = len(form.fields)
    while index > 1 and _is_closing_field(form.fields[index - 1]):
        index -= 1
    return replace(form, fields=(*form.fields[:index], *added, *form.fields[index:]))


def _is_closing_field(field: PlannedField) -> bool:
    return field.topic == "context" or field.kind in ("checkboxes", "markdown")


def _is_mentioned(field: PlannedField, form: PlannedForm, text: str) -> bool:
    if any(field.topic in (other.topic, other.id) for other in form.fields):
        return True
    definition = load_fields().get(field.topic)
    patterns = [definition.name_pattern, definition.request_pattern] if definition else []
    patterns = [*filter(None, patterns)] or [re.escape(field.label.split()[0])]
    patterns += ["platforms?"] * (field.topic == "os")
    return any(re.search(rf"(?<![a-z])(?:{p})(?![a-z])", text, re.IGNORECASE) for p in patterns)
