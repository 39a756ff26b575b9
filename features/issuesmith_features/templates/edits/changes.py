"""Describes the difference between two versions of a form or a chooser, for the reply."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from issuesmith.templates.chooser import ChooserConfig
from issuesmith.text.escaping import as_code
from issuesmith_features.templates.edits.lookup import expand_merged_fields
from issuesmith_features.templates.planning.fields import PlannedField, PlannedForm


def describe_form_changes(before: PlannedForm, after: PlannedForm) -> Iterator[str]:
    """Yield a phrase per difference. Fields are matched by topic."""
    for attribute in ("name", "title", "labels", "assignees"):
        if (value := getattr(after, attribute)) != getattr(before, attribute):
            names = _format_list(value if isinstance(value, tuple) else [value.strip()])
            yield f"set the {attribute} to {names}" if value else f"removed the {attribute}"
    old_fields = {field.topic: field for field in expand_merged_fields(before.fields)}
    new_fields = {field.topic: field for field in expand_merged_fields(after.fields)}
    yield from (f"removed {_format_field(f)}" for t, f in old_fields.items() if t not in new_fields)
    for topic, field in new_fields.items():
        old_field = old_fields.get(topic)
        if old_field is None:
            options = f" with {_format_list(field.options)}" if field.options else ""
            yield f"added {_format_field(field)}{options}{' (required)' * field.required}"
        elif old_field not in before.fields and field in after.fields:
            yield f"made {_format_field(field)} a separate{' required' * field.required} field"
        elif not field.merged_fields or field.value == old_field.value:
            yield from _describe_field_changes(old_field, field)
    yield from _describe_moves(before.fields, after.fields)


def describe_chooser_changes(before: ChooserConfig, after: ChooserConfig) -> Iterator[str]:
    if before.blank_issues_enabled != after.blank_issues_enabled:
        yield f"turned blank issues {'on' if after.blank_issues_enabled else 'off'}"
    for verb, config, other in (("removed", before, after), ("added", after, before)):
        for link in config.contact_links:
            if link not in other.contact_links:
                yield f"{verb} the link {as_code(link.name)} to {as_code(link.url)}"


def _describe_field_changes(before: PlannedField, after: PlannedField) -> Iterator[str]:
    name = _format_field(after)
    if before.label != after.label:
        yield f"renamed {_format_field(before)} to {name}"
    if before.required != after.required:
        yield f"made {name} {'required' if after.required else 'optional'}"
    if before.options != after.options:
        yield f"set the options of {name} to {_format_list(after.options)}"
    for attribute in ("description", "placeholder"):
        if (value := getattr(after, attribute)) != getattr(before, attribute) and value:
            yield f"set the {attribute} of {name} to {as_code(value)}"
    if any(getattr(before, key) and not getattr(after, key) for key in ("value", "placeholder")):
        yield f"removed the example answer of {name}"


def _describe_moves(before: Sequence[PlannedField], after: Sequence[PlannedField]) -> Iterator[str]:
    old_topics, new_topics = ([field.topic for field in fields] for fields in (before, after))
    blocks = SequenceMatcher(None, old_topics, new_topics).get_matching_blocks()
    unmoved = {index for block in blocks for index in range(block.b, block.b + block.size)}
    in_place = {i for i, topic in enumerate(new_topics) if old_topics[i : i + 1] == [topic]}
    unmoved = max(unmoved, in_place, key=lambda indexes: (len(indexes), indexes is in_place))
    for index, field in enumerate(after):
        if index not in unmoved and field.topic in old_topics:
            position = sum(other.kind != "markdown" for other in after[:index]) + 1
            yield f"moved {_format_field(field)} to position {position}"


def _format_field(field: PlannedField) -> str:
    if field.kind == "markdown":
        return f"the notice {as_code(field.description)}" if field.evidence else "the notice"
    return as_code(field.label)


def _format_list(values: Sequence[str]) -> str:
    return ", ".join(map(as_code, values))
