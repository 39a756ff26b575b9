"""Reads and writes YAML issue forms."""

from typing import Any, get_args

from issuesmith.safe_yaml import YamlError, load_yaml
from issuesmith.templates.schema import Field, FieldKind, Template
from issuesmith.templates.values import coerce_names, coerce_text, dump_yaml, omit_empty


def read_form(text: str) -> Template:
    """Parse a form leniently, ignoring invalid elements. Raises YamlError."""
    form = load_yaml(text).data
    if not isinstance(form, dict) or not isinstance(form.get("body"), list):
        raise YamlError(1, "not an issue form; it needs a `body` list")
    elements = (element for element in form["body"] if isinstance(element, dict))
    return Template(
        name=coerce_text(form.get("name")),
        about=coerce_text(form.get("description")),
        title=form["title"] if isinstance(form.get("title"), str) else "",
        type=coerce_text(form.get("type")),
        labels=coerce_names(form.get("labels")),
        assignees=coerce_names(form.get("assignees")),
        fields=tuple(_read_field(e) for e in elements if e.get("type") in get_args(FieldKind)),
    )


def write_form(template: Template) -> str:
    return dump_yaml(
        omit_empty(
            name=template.name,
            description=template.about,
            title=template.title,
            type=template.type,
            labels=list(template.labels),
            assignees=list(template.assignees),
            body=[_write_field(field) for field in template.fields],
        )
    )


def _coerce_mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _read_field(element: dict[str, Any]) -> Field:
    attributes = _coerce_mapping(element.get("attributes"))
    if element["type"] == "markdown":
        return Field(kind="markdown", description=coerce_text(attributes.get("value")))
    options = attributes["options"] if isinstance(attributes.get("options"), list) else []
    return Field(
        kind=element["type"],
        id=coerce_text(element.get("id")),
        label=coerce_text(attributes.get("label")),
        description=coerce_text(attributes.get("description")),
        placeholder=coerce_text(attributes.get("placeholder")),
        value=coerce_text(attributes.get("value")),
        render=coerce_text(attributes.get("render")),
        options=tuple(
            coerce_text(_coerce_mapping(option).get("label", option)) for option in options
        ),
        multiple=attributes.get("multiple") is True,
        required=_coerce_mapping(element.get("validations")).get("required") is True
        or (bool(options) and all(_coerce_mapping(o).get("required") is True for o in options)),
    )


def _write_field(field: Field) -> dict[str, Any]:
    if field.kind == "markdown":
        return {"type": "markdown", "attributes": {"value": field.description}}
    is_checkboxes = field.kind == "checkboxes"
    attributes = omit_empty(
        label=field.label,
        description=field.description,
        placeholder=field.placeholder,
        value=field.value,
        render=field.render,
        multiple=field.multiple,
        options=[
            omit_empty(label=option, required=field.required) if is_checkboxes else option
            for option in field.options
        ],
    )
    validations = omit_empty(required=field.required and not is_checkboxes)
    return omit_empty(type=field.kind, id=field.id, attributes=attributes, validations=validations)
