"""Loads the YAML definitions of fields and forms."""

import re
from functools import cache
from typing import Literal

from pydantic import Field

from issuesmith.templates.schema import FieldKind
from issuesmith_features.templates.detection.rules import load_resource
from issuesmith_features.templates.detection.signals import RuleModel


class FieldDefinition(RuleModel):
    """A field. A form has one per `topic`; the field whose id is the topic defines its patterns.

    The model may write the description from `headline`, if its text matches `description_pattern`.
    """

    topic: str
    label: str
    kind: FieldKind = "textarea"
    description: str = ""
    placeholder: str = ""
    render: str = ""
    required: bool = False
    name_pattern: str = ""
    request_pattern: str = ""
    match_name_in_history: bool = True
    description_pattern: str = ""
    headline: str = ""


class FormDefinition(RuleModel):
    file: str
    name: str
    about: str
    name_patterns: tuple[str, ...]
    title_pattern: str = ""
    fields: tuple[str, ...]
    customization: Literal["setup", "usage", "version", "none"] = "none"
    from_history: bool = True
    evidence: str = ""
    content_overrides: dict[str, str | tuple[str, ...]] = Field(default_factory=dict)

    def for_content(self) -> FormDefinition:
        """Return the variant for a repository of documents or data, not software."""
        return self.model_copy(update=self.content_overrides)


@cache
def load_fields() -> dict[str, FieldDefinition]:
    entries = load_resource(__name__, "fields")
    return {key: FieldDefinition(**{"topic": key, **entry}) for key, entry in entries.items()}


@cache
def load_forms() -> dict[str, FormDefinition]:
    return {key: FormDefinition(**entry) for key, entry in load_resource(__name__, "forms").items()}


def find_kind(word: str) -> str | None:
    patterns = {kind: "|".join(form.name_patterns) for kind, form in load_forms().items()}
    return next((kind for kind in patterns if re.fullmatch(patterns[kind], word, re.I)), None)


def find_topic(phrase: str) -> str | None:
    fields = (field for field in load_fields().values() if field.name_pattern)
    return next((f.topic for f in fields if re.fullmatch(f.name_pattern, phrase, re.I)), None)


def get_field_index(definition_id: str) -> int:
    return list(load_fields()).index(definition_id)
