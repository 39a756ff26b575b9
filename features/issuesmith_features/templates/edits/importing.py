"""Converts a template that the planner did not build into an editable form."""

import re
from dataclasses import replace

from issuesmith.templates.schema import Field, Template
from issuesmith.templates.validation.rules import slugify
from issuesmith_features.templates.planning.catalog import find_topic, load_fields
from issuesmith_features.templates.planning.fields import PlannedField, PlannedForm, Priority


def import_template(template: Template, path: str = "") -> PlannedForm:
    """Give each field of `template` a unique topic, which is the catalog's if its label has one."""
    fields: dict[str, PlannedField] = {}
    for index, field in enumerate(template.fields):
        candidates = (_infer_topic(field), slugify(field.label), f"element {index}")
        topic = next(topic for topic in candidates if topic and topic not in fields)
        definition_id = topic if topic in load_fields() else "other"
        fields[topic] = PlannedField(
            **vars(field), topic=topic, definition_id=definition_id, priority=Priority.CORE
        )
    return PlannedForm(**vars(replace(template, fields=tuple(fields.values()))), path=path)


def _infer_topic(field: Field) -> str | None:
    label = " ".join(re.findall(r"[\w'+#.-]+", field.label)).strip(".")
    for definition in load_fields().values():
        if label and slugify(label) in (slugify(definition.label), slugify(definition.headline)):
            return definition.topic
    # Matches "To reproduce" and "Relevant log output", but "Python version" is another question.
    core = re.sub(r"(?i)^(?:(?:how|steps|to|your|the|any|describe|bug|issue) )+", "", label)
    return find_topic(label) or find_topic(core)
