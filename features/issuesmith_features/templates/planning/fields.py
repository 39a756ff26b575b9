"""Planned fields: form fields with their priority and evidence."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum

from issuesmith.templates.schema import Field, Template
from issuesmith.templates.validation.rules import slugify
from issuesmith_features.templates.detection.project import ProjectProfile
from issuesmith_features.templates.planning.catalog import load_fields

REQUESTED = "requested"


class Priority(IntEnum):
    """The source of a field. The lowest values are kept when a form has too many fields."""

    CORE = 0
    REQUEST = 1
    HISTORY = 2
    PROJECT = 3
    FALLBACK = 4


@dataclass(frozen=True, kw_only=True)
class PlannedField(Field):
    """A field, ordered like the catalog's `definition_id`, with Markdown `evidence`.

    `command` prints the answer, and is shown if the field is merged into the Environment field.
    """

    topic: str
    definition_id: str = "other"
    priority: Priority = Priority.PROJECT
    evidence: tuple[str, ...] = ()
    description_pattern: str = ""
    headline: str = ""
    merged_fields: tuple[PlannedField, ...] = ()
    command: str = ""

    def add_evidence(self, evidence: str) -> PlannedField:
        is_new = evidence and evidence not in self.evidence
        return replace(self, evidence=(*self.evidence, evidence)) if is_new else self

    def append_description(self, sentence: str) -> PlannedField:
        """Append `sentence` to the description, and exclude it from rewriting by the model."""
        description = f"{self.description} {sentence}".strip()
        return replace(self, description=description, description_pattern="")

    def to_dropdown(self, options: Iterable[str]) -> PlannedField:
        """Convert to a dropdown, omitting duplicate `options` and the reserved `None`."""
        unique = {option.lower(): option for option in options if option.lower() != "none"}
        options = tuple(unique.values())
        return replace(self, kind="dropdown", options=options, placeholder="", render="")


@dataclass(frozen=True, kw_only=True)
class PlannedForm(Template):
    """A template with its path. `evidence` justifies a kind other than bug and feature."""

    path: str
    fields: tuple[PlannedField, ...]
    evidence: str = ""


FieldsByTopic = dict[str, PlannedField]


def build_field(
    definition_id: str, project: ProjectProfile, priority: Priority = Priority.PROJECT
) -> PlannedField:
    """Build the catalog field `definition_id` with the project's name and language."""
    definition = load_fields()[definition_id]
    substitutions = {"name": project.name, "render": "text", "trace": "error message"}
    if project.ecosystem:
        substitutions["render"] = project.ecosystem.rule.render
        if project.type.rule.runtime != "never":
            substitutions["trace"] = project.ecosystem.rule.trace_name
    label = definition.label.format_map(substitutions)
    return PlannedField(
        id=definition.topic,
        kind=definition.kind,
        label=label,
        description=definition.description.format_map(substitutions),
        placeholder=definition.placeholder,
        render=definition.render.format_map(substitutions),
        required=definition.required and priority in (Priority.CORE, Priority.PROJECT),
        topic=definition.topic,
        definition_id=definition_id,
        priority=priority,
        description_pattern=definition.description_pattern,
        headline=definition.headline or label,
    )


def build_custom_field(field: Field, priority: Priority = Priority.PROJECT) -> PlannedField:
    """Plan a `field` that the catalog does not define."""
    topic = slugify(field.label)
    position = "runtime" if topic.endswith("-version") else "other"
    # GitHub accepts only ASCII ids; without an id, the label is the key.
    field = replace(field, id=topic if topic.isascii() else "")
    return PlannedField(**vars(field), topic=topic, definition_id=position, priority=priority)
