"""Validates files against SchemaStore's JSON schemas, and formats the errors."""

import difflib
import json
import math
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from importlib.resources import files
from operator import getitem
from typing import Any, Literal

from jsonschema_rs import Draft7Validator, ValidationError

from issuesmith.templates.validation.violation import Location, RuleViolation, format_value

SchemaName = Literal["forms", "config"]

_TYPE_MESSAGES = {
    "array": "a list; start each item with `- `",
    "boolean": "true or false; write it without quotes",
    "integer": "an integer; write it without quotes",
    "object": "a mapping of `key: value` lines; check the indentation",
    "string": "text; put it in quotes",
}
_PATTERN_MESSAGES = {
    "id": "may contain only letters, digits, `-` and `_`; remove other characters",
    "url": "is not an HTTP URL; start it with https://",
}


def check_schema(data: Any, name: SchemaName) -> Iterator[RuleViolation]:
    for error in _get_validator(name).iter_errors(_convert_to_json(data)):
        location = tuple(error.instance_path)
        value = reduce(getitem, location, data)
        rule = reduce(getitem, error.schema_path[:-1], _load_schema(name))
        match error.kind.name:
            case "additionalProperties":
                yield from _check_unknown_keys(location, value, rule["properties"])
            case "uniqueItems":
                yield from _check_duplicates(location, value)
            case "enum":
                fix = f"use one of {', '.join(rule['enum'])}"
                if location[-1] == "render":
                    fix = "name a language, such as shell or text"
                yield RuleViolation(location, f"{format_value(value)} is unknown to GitHub; {fix}")
            case _:
                yield RuleViolation(location, _format_error(error, rule))


@cache
def _get_validator(name: SchemaName) -> Draft7Validator:
    return Draft7Validator(_load_schema(name))


@cache
def _load_schema(name: SchemaName) -> Any:
    path = files(__package__) / f"schemastore/github-issue-{name}.json"
    schema = json.loads(path.read_text(encoding="utf-8"))
    if name == "forms":
        # Otherwise, an element without `type` is validated against the rules of every type.
        for case in schema["definitions"]["form_item"]["allOf"]:
            case["if"] |= {"type": "object", "required": ["type"]}
    return schema


def _convert_to_json(value: object) -> Any:
    """Replace YAML-only values, such as dates, with null, which no rule accepts."""
    if isinstance(value, dict):
        return {str(key): _convert_to_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_convert_to_json, value))
    is_json = isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_json else None


def _check_unknown_keys(
    location: Location, keys: Iterable[object], allowed_keys: list[str]
) -> Iterator[RuleViolation]:
    for key in keys:
        if isinstance(key, bool) or key in ("y", "Y", "n", "N"):
            message = "YAML reads this key as true or false, which GitHub forbids; remove it"
            yield RuleViolation((*location, key), message)
        elif key not in allowed_keys:
            fix = _suggest_key(key, allowed_keys) or f"use one of {', '.join(allowed_keys)}"
            yield RuleViolation((*location, key), f"{format_value(key)} is not allowed here; {fix}")


def _check_duplicates(location: Location, items: Iterable[object]) -> Iterator[RuleViolation]:
    seen_keys = set()
    for index, item in enumerate(items):
        if repr(item) in seen_keys:
            yield RuleViolation((*location, index), f"{format_value(item)} is repeated; remove one")
        seen_keys.add(repr(item))


def _suggest_key(key: object, allowed_keys: Iterable[str]) -> str:
    matches = difflib.get_close_matches(str(key)[:40].lower(), allowed_keys, n=1, cutoff=0.75)
    return f"write `{matches[0]}`" if matches else ""


def _format_error(error: ValidationError, rule: Any) -> str:
    keys = [key for key in error.instance_path if isinstance(key, str)]
    subject = f"`{keys[-1]}`" if keys else "the file"
    if error.instance_path and isinstance(error.instance_path[-1], int):
        subject = f"this item of {subject}"
    match error.kind.name:
        case "required":
            return f"{subject} has no `{error.kind.value}`; add it"
        case "type":
            return f"{subject} must be {_TYPE_MESSAGES[rule['type']]}"
        case "minLength" | "minItems":
            return f"{subject} is empty; fill it in or remove it"
        case "pattern":
            return f"{subject} {_PATTERN_MESSAGES[keys[-1]]}"
        case "oneOf":
            return f"{subject} must be a name or a list of distinct names; quote or remove the rest"
    return error.message
