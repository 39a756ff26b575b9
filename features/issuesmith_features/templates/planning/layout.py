"""Limits a form's fields, merging single-line fields when there are too many."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from issuesmith_features.templates.planning.catalog import get_field_index
from issuesmith_features.templates.planning.fields import PlannedField, Priority

MAX_FIELDS = 8
MAX_REQUIRED_FIELDS = 4
MAX_ENVIRONMENT_LINES = 7
ENVIRONMENT = "environment"


def is_single_line(field: PlannedField) -> bool:
    """Return whether `field` can be merged into the Environment field."""
    return field.kind != "textarea" and field.priority != Priority.CORE and field.topic != "part"


def select_fields(fields: Iterable[PlannedField]) -> list[PlannedField]:
    """Return the form's ordered fields. The limits apply before any requested edit.

    Above MAX_FIELDS, single-line fields are merged into one field.
    """
    ranked = sorted(fields, key=lambda field: (field.priority, field.topic == "context"))
    preferred = [field for field in ranked if field.priority != Priority.FALLBACK]
    if len(preferred) <= MAX_FIELDS:
        return _finalize_fields(ranked[:MAX_FIELDS], ranked)
    preferred = [field for field in preferred if field.topic != ENVIRONMENT]
    standalone = [f for f in preferred if not is_single_line(f)]
    # Remaining slots go to dropdowns and fields from the history, then to fallback fields.
    mergeable = [field for field in preferred if field not in standalone]
    standalone += [f for f in mergeable if f.options or f.priority == Priority.HISTORY]
    standalone += [field for field in ranked if field.priority == Priority.FALLBACK]
    selected = standalone[: MAX_FIELDS - 1]
    lines = [field for field in preferred if field not in selected and is_single_line(field)]
    lines = lines[:MAX_ENVIRONMENT_LINES]
    if len(lines) > 1:
        selected.append(build_environment_field(_sort_fields(lines)))
    else:
        selected += (lines or standalone[len(selected) :])[:1]
    return _finalize_fields(selected, ranked)


def _finalize_fields(
    selected: Sequence[PlannedField], ranked: Sequence[PlannedField]
) -> list[PlannedField]:
    """Without a field of its own, the last working version is asked for in the version field."""
    if any(
        f.topic == "regression" and f.priority == Priority.FALLBACK
        for f in ranked
        if f not in selected
    ):
        hint = "If this used to work, add the last working version."
        selected = [f.append_description(hint) if f.topic == "version" else f for f in selected]
    return _limit_required(selected)


def _limit_required(fields: Sequence[PlannedField]) -> list[PlannedField]:
    """Keep only the earliest fields required."""
    ordered = _sort_fields(fields)
    required = [field for field in ordered if field.required]
    excess = required[MAX_REQUIRED_FIELDS:]
    return [replace(field, required=False) if field in excess else field for field in ordered]


def _sort_fields(fields: Sequence[PlannedField]) -> list[PlannedField]:
    return sorted(fields, key=lambda field: get_field_index(field.definition_id))


def build_environment_field(lines: Sequence[PlannedField]) -> PlannedField:
    """Merge `lines` into one field: optional, because GitHub would accept its prefilled value."""
    labels_by_evidence = defaultdict(list)
    for field in lines:
        if field.evidence:
            labels_by_evidence[", ".join(field.evidence)].append(field.label)
    return PlannedField(
        id=ENVIRONMENT,
        label="Environment",
        description="Fill in what applies.",
        value="\n".join(f"- {_format_environment_line(field)}:" for field in lines),
        topic=ENVIRONMENT,
        merged_fields=tuple(lines),
        definition_id="os",
        evidence=tuple(f"{', '.join(labels)}: {key}" for key, labels in labels_by_evidence.items()),
    )


def _format_environment_line(field: PlannedField) -> str:
    if field.options:
        return f"{field.label} ({', '.join(field.options[:4])}{', ...' * (len(field.options) > 4)})"
    if field.command:
        return f"{field.label} (`{field.command}`)"
    if "version" not in field.label and re.search("name(,| and) version", field.description):
        return f"{field.label} and version"
    return field.label
