"""Writes edits into an existing form's source, keeping comments and unchanged lines."""

from collections.abc import Mapping
from dataclasses import replace
from textwrap import indent
from typing import Any

import yaml

from issuesmith.safe_yaml import YamlError, load_yaml
from issuesmith.templates.forms import write_form
from issuesmith.templates.values import dump_yaml
from issuesmith_features.templates.planning.fields import PlannedField, PlannedForm


def patch_form(source: str, before: PlannedForm, after: PlannedForm) -> str:
    """Return `source`, the text of the valid form `before`, with the changes of `after`.

    Raises YamlError if the form or its `body` is written in flow style.
    """
    document = load_yaml(source)
    assert isinstance(document.root, yaml.MappingNode)
    lines = [f"{line}\n" for line in source.splitlines()]
    nodes = {key.value: (key, value) for key, value in document.root.value}
    body = nodes["body"][1]
    if document.root.flow_style or body.flow_style:
        raise YamlError(1, "the form is written in flow style")
    old_header, new_header = (_serialize_form(replace(f, fields=())) for f in (before, after))
    body_text = _patch_body(lines, body, document.data["body"], before, after)
    replacements = [((body.start_mark.line, _get_end_line(body)), body_text)]
    for key in old_header | new_header:
        if old_header.get(key) != new_header.get(key):
            key_node, value_node = nodes.get(key, nodes["body"])
            start = key_node.start_mark.line
            end = _get_end_line(value_node) if key in nodes else start
            text = dump_yaml({key: new_header[key]}) if key in new_header else ""
            replacements.append(((start, end), text))
    for (start, end), text in sorted(replacements, reverse=True):
        lines[start:end] = [text]
    return "".join(lines).replace("\n", "\r\n" if "\r\n" in source else "\n")


def _patch_body(
    lines: list[str], body: yaml.Node, elements: list[Any], before: PlannedForm, after: PlannedForm
) -> str:
    """Reuse the lines of each unchanged element, including the comments that precede it."""
    bounds = [body.start_mark.line, *map(_get_end_line, body.value)]
    indexes = {field.topic: index for index, field in enumerate(before.fields)}
    chunks = []
    for field in after.fields:
        index = indexes.get(field.topic)
        element = _serialize_field(field)
        if index is not None and element == (old_element := _serialize_field(before.fields[index])):
            chunks.append("".join(lines[bounds[index] : bounds[index + 1]]))
            continue
        if index is not None:
            element = _apply_difference(elements[index], old_element, element)
        item = dump_yaml({"body": [element]}).partition("\n")[2]
        item_lines = (line.removeprefix("  ") for line in item.splitlines(keepends=True))
        chunks.append(indent("".join(item_lines), " " * body.start_mark.column))
    return "".join(chunks)


def _apply_difference(
    original: Mapping[str, Any], old: Mapping[str, Any], new: Mapping[str, Any]
) -> dict[str, Any]:
    """Return `original` with the keys that differ between `old` and `new` updated."""
    result = dict(original)
    for key in {**old, **new}:
        if isinstance(original.get(key), dict) and key in old and key in new:
            result[key] = _apply_difference(original[key], old[key], new[key])
        elif key not in new:
            result.pop(key, None)
        elif old.get(key) != new[key]:
            result[key] = new[key]
    return result


def _get_end_line(node: yaml.Node) -> int:
    """Return the index of the line after `node`. A block's end mark is at the next token."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return _get_end_line(last[1] if isinstance(node, yaml.MappingNode) else last)
    return int(node.end_mark.line + (node.end_mark.column > 0))


def _serialize_form(form: PlannedForm) -> dict[str, Any]:
    return dict(load_yaml(write_form(form)).data)


def _serialize_field(field: PlannedField) -> dict[str, Any]:
    return dict(_serialize_form(PlannedForm(path="", fields=(field,)))["body"][0])
