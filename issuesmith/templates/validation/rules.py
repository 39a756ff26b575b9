"""Validates the rules that the JSON schemas omit, and tolerates what GitHub tolerates."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from issuesmith.templates.schema import Format
from issuesmith.templates.validation.schema import check_schema
from issuesmith.templates.validation.violation import Location, RuleViolation, format_value
from issuesmith.templates.values import coerce_names

# GitHub does not publish its list of forbidden words; its documentation names only this one.
FORBIDDEN_LABEL = re.compile(r"\bpasswords?\b", re.IGNORECASE)
_HEADER_LENGTHS = {
    "form": {"name": (3, 64), "description": (3, 200)},
    "markdown": {"name": (4, 64), "about": (3, 200)},
}
_IGNORED_KEYS = {"markdown": ("id", "validations"), "checkboxes": ("validations",)}


def check_form(form: object) -> Iterator[RuleViolation]:
    if not isinstance(form, dict):
        yield from check_schema(form, "forms")
        return
    form = _remove_tolerated_deviations(form)
    yield from check_schema(form, "forms")
    for key in ("name", "description", "title", "labels", "type"):
        yield from _check_not_blank((key,), form.get(key))
    body = form["body"] if isinstance(form.get("body"), list) else []
    elements = [
        (("body", index), element)
        for index, element in enumerate(body)
        if isinstance(element, dict) and isinstance(element.get("attributes"), dict)
    ]
    if body and [element.get("type") for _, element in elements] == ["markdown"] * len(body):
        yield RuleViolation(("body",), "`body` has only markdown; add an input field")
    yield from _check_duplicate_keys(elements)
    for location, element in elements:
        yield from _check_element((*location, "attributes"), element)


def slugify(label: str) -> str:
    return "-".join(re.findall(r"\w+", label.lower()))


def _remove_tolerated_deviations(form: dict[Any, Any]) -> dict[Any, Any]:
    """Remove what the schema rejects but GitHub accepts: nulls, empty lists and ignored keys."""
    form = {key: value for key, value in form.items() if value is not None}
    for key in ("labels", "assignees", "projects"):
        if form.get(key) == []:
            del form[key]
    if isinstance(form.get("projects"), str):
        form["projects"] = list(coerce_names(form["projects"]))
    assignees = form.get("assignees")
    names = assignees if isinstance(assignees, list) else [assignees]
    if all(isinstance(name, str) and name.strip() for name in names):
        form.pop("assignees", None)
    if isinstance(form.get("body"), list):
        form["body"] = [_remove_element_deviations(element) for element in form["body"]]
    return form


def _remove_element_deviations(element: Any) -> Any:
    if not isinstance(element, dict):
        return element
    ignored_keys = _IGNORED_KEYS.get(str(element.get("type")), ())
    element = {k: v for k, v in element.items() if v is not None and k not in ignored_keys}
    if isinstance(element.get("attributes"), dict):
        attributes = {k: v for k, v in element["attributes"].items() if v is not None}
        if element.get("type") == "dropdown" and isinstance(attributes.get("options"), list):
            attributes["options"] = [" " if o is None else o for o in attributes["options"]]
        if isinstance(attributes.get("render"), str) and attributes["render"].strip():
            attributes["render"] = "text"  # GitHub uses any value as the code fence's info string.
        element["attributes"] = attributes
    return element


def _check_not_blank(location: Location, value: object) -> Iterator[RuleViolation]:
    if isinstance(value, str) and value.isspace():
        yield RuleViolation(location, f"`{location[-1]}` is blank; fill it in or remove it")


def _check_element(location: Location, element: dict[Any, Any]) -> Iterator[RuleViolation]:
    kind, attributes = element.get("type"), element["attributes"]
    key = "value" if kind == "markdown" else "label"
    yield from _check_not_blank((*location, key), attributes.get(key))
    if kind in ("input", "textarea") and FORBIDDEN_LABEL.search(str(attributes.get("label"))):
        yield RuleViolation((*location, "label"), "GitHub forbids `password` in a label; reword it")
    if kind == "dropdown" and isinstance(attributes.get("options"), list):
        yield from _check_dropdown(location, attributes["options"], attributes.get("default"))


def _check_dropdown(
    location: Location, options: list[Any], default: object
) -> Iterator[RuleViolation]:
    for index, option in enumerate(options):
        item_location, text = (*location, "options", index), str(option).strip().lower()
        if text == "none":
            yield RuleViolation(item_location, "the option `None` is reserved; remove or reword it")
        elif text == "n/a" and default is not None:
            yield RuleViolation(
                item_location, "`n/a` cannot be an option beside a `default`; remove one of them"
            )
    if isinstance(default, int) and not 0 <= default < len(options):
        fix = f"give an index from 0 to {len(options) - 1}"
        yield RuleViolation((*location, "default"), f"`default` is out of range; {fix}")


def _check_duplicate_keys(
    elements: Iterable[tuple[Location, dict[Any, Any]]],
) -> Iterator[RuleViolation]:
    """GitHub keys an answer by its field's `id`, or by its label if there is no `id`."""
    ids: set[str] = set()
    keys: set[tuple[str, str]] = set()
    for location, element in elements:
        element_id = str(element.get("id", ""))
        if element_id in ids:
            yield RuleViolation(
                (*location, "id"), f"the id {format_value(element_id)} is repeated; change one"
            )
        elif element_id:
            ids.add(element_id)
        for item_location, label in _iter_labels((*location, "attributes"), element):
            # With an `id`, only the checkbox labels within this element can collide.
            if element_id and "options" not in item_location:
                continue
            key = (element_id, slugify(label) or label)
            if key in keys:
                fix = "reword one" if element_id else "reword one, or give each field an `id`"
                yield RuleViolation(
                    item_location,
                    f"the label {format_value(label)} is too similar to an earlier one; {fix}",
                )
            keys.add(key)


def _iter_labels(location: Location, element: dict[Any, Any]) -> Iterator[tuple[Location, str]]:
    attributes = element["attributes"]
    mappings = [(location, attributes)]
    if element.get("type") == "checkboxes" and isinstance(attributes.get("options"), list):
        mappings += [((*location, "options", i), o) for i, o in enumerate(attributes["options"])]
    for item_location, mapping in mappings:
        if isinstance(mapping, dict) and isinstance(mapping.get("label"), str):
            yield (*item_location, "label"), mapping["label"]


def check_config(config: object) -> Iterator[RuleViolation]:
    if isinstance(config, dict):
        config = {key: value for key, value in config.items() if value not in (None, [])}
    yield from check_schema({} if config is None else config, "config")


def check_header_lengths(header: dict[Any, Any], format: Format) -> Iterator[RuleViolation]:
    for key, (minimum, maximum) in _HEADER_LENGTHS[format].items():
        length = len(header[key].strip()) if isinstance(header.get(key), str) else 0
        if length and not minimum <= length <= maximum:
            bound = f"under {minimum}" if length < minimum else f"over {maximum}"
            cause = f"`{key}` has {bound} characters, which hides the template"
            yield RuleViolation((key,), f"{cause}; use {minimum} to {maximum}")


def check_front_matter(header: object) -> Iterator[RuleViolation]:
    if not isinstance(header, dict):
        yield RuleViolation((), "the front matter is not a mapping; add `name` and `about` keys")
        return
    for key in ("name", "about"):
        if not str(header.get(key) or "").strip():
            yield RuleViolation((key,), f"the front matter has no `{key}`; add it")
    for key in ("name", "about", "title", "type"):
        if not isinstance(header.get(key), str | None):
            yield RuleViolation((key,), f"`{key}` must be text; put it in quotes")
    for key in ("labels", "assignees"):
        names = header[key] if isinstance(header.get(key), list) else [header.get(key)]
        if not all(isinstance(name, str | None) for name in names):
            yield RuleViolation(
                (key,), f"`{key}` must be text or a list of names; put each in quotes"
            )
