"""Reads and writes Markdown issue templates."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, cast

from issuesmith.safe_yaml import YamlError, load_yaml
from issuesmith.templates.schema import Field, HeadlineStyle, Template
from issuesmith.templates.values import coerce_names, coerce_text, dump_yaml, omit_empty

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LINK = re.compile(r"\[([^][]{1,100})\]\(([^()\s]{1,300})\)")
_BOLD_LINE = re.compile(r"(\*\*|__)(?P<label>(?:(?!\1).)+)\1:?")


class _Headline(NamedTuple):
    start: int
    end: int
    label: str
    style: HeadlineStyle


def split_front_matter(text: str) -> tuple[str | None, str]:
    """Return the YAML front matter (None if absent) and the remaining text."""
    lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    delimiter_indexes = [index for index, line in enumerate(lines) if line.rstrip() == "---"]
    if len(delimiter_indexes) < 2 or delimiter_indexes[0] != 0:
        return None, "\n".join(lines)
    return "\n".join(lines[1 : delimiter_indexes[1]]), "\n".join(lines[delimiter_indexes[1] + 1 :])


def read_markdown(text: str) -> Template:
    """Parse a template with or without front matter. Raises YamlError."""
    front_matter, body = split_front_matter(text)
    header = load_yaml("\n" + (front_matter or "")).data or {}
    if not isinstance(header, dict):
        raise YamlError(2, "the front matter is not a mapping; add `name` and `about` keys")
    lines = body.split("\n")
    headlines = list(_find_headlines(body, lines))
    bounds = [_Headline(0, 0, "", "bold"), *headlines, _Headline(len(lines), 0, "", "bold")]
    fields = (
        Field(
            kind="textarea" if headline.label else "markdown",
            label=headline.label,
            description="\n".join(lines[headline.end : next_headline.start]).strip("\n").rstrip(),
        )
        for headline, next_headline in pairwise(bounds)
    )
    styles = Counter(headline.style for headline in headlines)
    return Template(
        name=coerce_text(header.get("name")),
        about=coerce_text(header.get("about")),
        title=header["title"] if isinstance(header.get("title"), str) else "",
        type=coerce_text(header.get("type")),
        labels=coerce_names(header.get("labels")),
        assignees=coerce_names(header.get("assignees")),
        fields=tuple(field for field in fields if field.label or field.description),
        headline_style=styles.most_common(1)[0][0] if styles else "###",
    )


def write_markdown(template: Template) -> str:
    header = {
        "name": template.name,
        "about": template.about,
        "title": template.title,
        **omit_empty(type=template.type),
        "labels": _join_names(template.labels),
        "assignees": _join_names(template.assignees),
    }
    return f"---\n{dump_yaml(header)}---\n\n{write_body(template)}\n"


def write_body(template: Template) -> str:
    """Render the headings and their text, without the front matter."""
    style = template.headline_style
    pattern = "**{}**\n" if style == "bold" else style + " {}\n\n"
    sections = (
        ((pattern.format(field.label) if field.label else "") + field.text).rstrip()
        for field in template.fields
    )
    return "\n\n".join(sections)


def convert_guidance_to_comments(template: Template) -> Template:
    """Move each field's guidance into an HTML comment, which the submitted issue does not show."""
    return replace(template, fields=tuple(map(_convert_field_guidance, template.fields)))


def _convert_field_guidance(field: Field) -> Field:
    if field.kind == "checkboxes":
        guidance_field = _convert_field_guidance(Field(description=field.description))
        return replace(field, description=guidance_field.description)
    if field.kind == "markdown":  # A comment shows a link's source, so put its URL after its text.
        field = replace(field, description=_LINK.sub(r"\1 (\2)", field.description))
    choices = f"Choose from: {', '.join(field.options)}." if field.options else ""
    example = f"For example: {field.placeholder}" if field.placeholder else ""
    outline = field.placeholder if "\n" in field.placeholder else ""
    guidance = " ".join(filter(None, (field.description, choices, "" if outline else example)))
    comment = f"<!-- {guidance.replace('-->', '--&gt;')} -->" if guidance else ""
    answer = f"```{field.render}\n\n```" if field.render else field.value or outline
    return Field(label=field.label, description=comment, value=answer)


def _join_names(names: tuple[str, ...]) -> str | list[str]:
    return list(names) if any("," in name for name in names) else ", ".join(names)


@cache
def _get_block_parser() -> MarkdownIt:
    """Import the parser lazily: `issuesmith validate` reads only the front matter."""
    from markdown_it import MarkdownIt

    return MarkdownIt().disable("inline")


def _find_headlines(body: str, lines: list[str]) -> Iterator[_Headline]:
    """Yield top-level headings and lines that are entirely bold."""
    for token, inline in pairwise(_get_block_parser().parse(body)):
        if token.level or not token.map:
            continue
        start, end = token.map
        if token.type == "heading_open":
            label = " ".join(inline.content.split())
            if label := _parse_bold_line(label) or label:
                yield _Headline(start, end, label, cast(HeadlineStyle, "#" * int(token.tag[1])))
        elif token.type == "paragraph_open":
            for index in range(start, end):
                if label := _parse_bold_line(lines[index].strip()):
                    yield _Headline(index, index + 1, label, "bold")


def _parse_bold_line(line: str) -> str:
    match = _BOLD_LINE.fullmatch(line)
    return match["label"].strip() if match else ""


def strip_links(text: str) -> str:
    """Replace each inline link in `text` with its link text."""
    return _LINK.sub(r"\1", text)
