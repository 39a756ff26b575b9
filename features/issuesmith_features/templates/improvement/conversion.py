"""Converts a Markdown template's sections to form fields, keeping the maintainers' wording."""

import re
from collections.abc import Iterator
from dataclasses import replace
from inspect import cleandoc

from issuesmith.templates.schema import Field, Template
from issuesmith.templates.validation.rules import slugify

# A comment inside a line, as in `- OS: <!-- e.g. Linux -->`, stays in the prefilled answer.
_COMMENT = re.compile(r"^ *<!--((?:(?!<!--).)*?)-->", re.DOTALL | re.MULTILINE)
_FILLER_LINE = re.compile(r"^(?:\.{3}|…|-{3,}|\*{3,}) *$", re.MULTILINE)
_TASK_ITEM = re.compile(r"^ *[-*] \[[ xX]?\] +(\S.*)$", re.MULTILINE)
_EMPTY_FENCE = re.compile(r"^```([\w+#-]*)\s*\n```$", re.MULTILINE)
# Reporters fill in list items, tables and code blocks, so those become the prefilled answer.
_ANSWER_START = re.compile(
    r"^ *(?:[-*] |\d+\.(?: |$)|\||```|[^\n.?!]{1,40}: *$(?!\n+ *\S))", re.MULTILINE
)


def convert_to_form(template: Template) -> Template:
    """Return `template` with form fields. A template without sections gets a description field."""
    fields = [converted for field in template.fields for converted in _convert_section(field)]
    if all(field.kind in ("markdown", "checkboxes") for field in fields):
        fields.append(Field(label="Description"))
    ids: set[str] = set()
    for index, field in enumerate(fields):
        if field.label:
            slug = slugify(field.label)
            is_usable = slug and slug.isascii() and slug not in ids
            fields[index] = replace(field, id=slug if is_usable else f"field-{index}")
            ids.add(slug)
    return replace(template, fields=tuple(fields))


def _convert_section(section: Field) -> Iterator[Field]:
    label = section.label.rstrip(":： ")
    comments = [cleandoc(comment.strip("-")) for comment in _COMMENT.findall(section.description)]
    text = _COMMENT.sub("", section.description).strip()
    options = tuple(dict.fromkeys(option.strip() for option in _TASK_ITEM.findall(text)))
    text = _TASK_ITEM.sub("", text).strip()
    if options:
        description = _join_paragraphs(*comments, text)
        yield Field(
            kind="checkboxes", label=label or "Checklist", description=description, options=options
        )
        return
    render = ""
    if len(fences := _EMPTY_FENCE.findall(text)) == 1:
        render, text = fences[0] or "text", _EMPTY_FENCE.sub("", text).strip()
    answer = None if render else _ANSWER_START.search(text)
    prose, value = (text[: answer.start()], text[answer.start() :]) if answer else (text, "")
    description = _join_paragraphs(*comments, _FILLER_LINE.sub("", prose))
    if label or value or render:
        yield Field(
            label=label or "Description",
            description=description,
            value=_join_paragraphs(value),
            render=render,
        )
    elif description:
        yield Field(kind="markdown", description=description)


def _join_paragraphs(*paragraphs: str) -> str:
    """Trailing spaces are removed, because YAML cannot write them in a literal block."""
    return re.sub(r"(?<! ) +\n", "\n", "\n\n".join(filter(None, map(str.strip, paragraphs))))
