"""Inserts, replaces and removes the items of a form's field list."""

from collections.abc import Sequence
from dataclasses import replace

from issuesmith_features.templates.edits import lookup
from issuesmith_features.templates.edits.schema import Edit, EditRejectedError
from issuesmith_features.templates.planning.catalog import get_field_index
from issuesmith_features.templates.planning.fields import PlannedField
from issuesmith_features.templates.planning.layout import build_environment_field

Fields = list[PlannedField]

_FIRST_KEYWORDS = ("top", "first", "start", "beginning", "front", "begin", "lead")
_LAST_KEYWORDS = ("bottom", "last", "end")
_AFTER_KEYWORDS = ("after", "below", "under", "underneath")
_BEFORE_KEYWORDS = ("before", "above", "ahead", "front")


def remove_field(fields: Fields, removed: PlannedField) -> Fields:
    return substitute_field(fields, removed, None)


def substitute_field(
    fields: Sequence[PlannedField], old: PlannedField, new: PlannedField | None
) -> Fields:
    """Replace or remove `old`, which may be a line of the Environment field."""
    result = []
    for field in fields:
        if old in field.merged_fields:
            if lines := substitute_field(field.merged_fields, old, new):
                environment = build_environment_field(lines)
                result.append(replace(environment, label=field.label, required=field.required))
        elif updated := new if field == old else field:
            result.append(updated)
    return result


def get_catalog_position(fields: Fields, field: PlannedField) -> int:
    """Return the index after the last field that precedes `field` in the catalog."""
    rank = get_field_index(field.definition_id)
    indexes = (
        index + 1
        for index, other in enumerate(fields)
        if other.kind not in ("markdown", "checkboxes")
        and get_field_index(other.definition_id) <= rank
    )
    return max(indexes, default=len(fields) if rank else _count_leading_notices(fields))


def _count_leading_notices(fields: Fields) -> int:
    return next((index for index, f in enumerate(fields) if f.kind != "markdown"), len(fields))


def insert_field(fields: Fields, field: PlannedField, edit: Edit, index: int | None) -> Fields:
    """Insert `field` at the position that `edit` names, or else at `index`."""
    if edit.anchors and edit.has_keyword(*_AFTER_KEYWORDS, *_BEFORE_KEYWORDS):
        anchor = lookup.get_field(lookup.expand_merged_fields(fields), edit.anchors[0])
        index = next(i for i, other in enumerate(fields) if anchor in (other, *other.merged_fields))
        index += edit.has_keyword(*_AFTER_KEYWORDS)
    elif edit.has_keyword(*_FIRST_KEYWORDS):
        index = 0 if field.kind == "markdown" else _count_leading_notices(fields)
    elif edit.has_keyword(*_LAST_KEYWORDS):
        index = len(fields)
    if index is None:
        raise EditRejectedError("it names no position, such as `first` or `after the logs`")
    return [*fields[:index], field, *fields[index:]]
