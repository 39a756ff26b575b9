"""Converts raw model output to a grounded template that follows its instruction."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import cast

from issuesmith.safe_yaml import YamlError
from issuesmith.templates.markdown import read_markdown, split_front_matter, write_markdown
from issuesmith.templates.schema import Field, HeadlineStyle, Template
from issuesmith_models.engines.base import Completion
from issuesmith_models.template.checks import (
    extract_short_line,
    is_grounded,
    remove_ungrounded_text,
    repeats_headline,
)
from issuesmith_models.template.prompt import REPO_NAME, Instruction

FALLBACK_NAME = "New issue"
FALLBACK_ABOUT = "Tell the maintainers about a problem or an idea"
FALLBACK_HEADLINE = "Description"
FALLBACK_TEXT = "Describe the issue here."

# Never closed, it would hide every headline after it.
_UNCLOSED_COMMENT = re.compile(r"<!--(?!(?:(?!<!--).)*-->)", re.DOTALL)
_ARTICLE = re.compile(rf"\b(?:[Tt]he|[Tt]his|[Oo]ur|[Yy]our) (?={re.escape(REPO_NAME)})")
# Anything more would stay as the title of every issue whose reporter does not change it.
_TITLE_PREFIX = re.compile(r"\W*\[[^\[\]]+\]:? ?|[^:\[\]]{1,30}: ?")


def get_raw_output(draft: Completion) -> str:
    """Return the draft's text, undoing the whitespace changes of T5's tokenizer."""
    if re.search(r"\n[^ \n<]", draft.text):
        return draft.text
    return re.sub(r"(?<=[\w:,.])(?=<\||-->)", " ", draft.text.replace("\n ", "\n"))


def postprocess_draft(draft: Completion, instruction: Instruction, project: str = "") -> Template:
    """Build a template from the instruction's fields, and the draft's for masked ones."""
    text = get_raw_output(draft) if draft.is_complete else get_raw_output(draft).rpartition("\n")[0]
    if not project:
        text, project = _ARTICLE.sub("", text), "the project"
    generated = _parse_draft(_UNCLOSED_COMMENT.sub("", text).replace(REPO_NAME, project))
    source = f"{instruction.text()}\n{project}"
    name, about = generated.name, extract_short_line(generated.about, source)
    title = prefix[0] if (prefix := _TITLE_PREFIX.match(generated.title)) else ""
    labels = (
        label
        for label in generated.labels
        if project not in label and _is_grounded_label(label, instruction)
    )
    if not (3 < len(name) <= 64 and is_grounded(name, source, title_case=True)):
        name = FALLBACK_NAME
    if not is_grounded(title, source, title_case=True):
        title = ""
    if about == instruction.summary:  # What follows its first sentence addresses the model.
        about = about.partition(". ")[0]
    style = instruction.headline_style or generated.headline_style
    if style == "bold" and any("**" in headline for headline in instruction.headlines or ()):
        style = "###"  # Bold within bold would no longer be a headline.
    return Template(
        name=instruction.name or name,
        about=instruction.about or (about if 3 <= len(about) <= 200 else FALLBACK_ABOUT),
        title=title if instruction.title is None else instruction.title,
        labels=tuple(dict.fromkeys(labels)) if instruction.labels is None else instruction.labels,
        assignees=instruction.assignees or (),
        fields=_build_fields(generated, instruction.headlines, source, project),
        headline_style="###" if style == "form" else cast(HeadlineStyle, style),
    )


def render_through_first_headline(template: Template) -> str:
    first = Field(label=template.headlines[0])
    return write_markdown(replace(template, fields=(first,))).rstrip()


def _is_grounded_label(label: str, instruction: Instruction) -> bool:
    """Accept a label that the instruction spells out, or one of generic words and no numbers."""
    is_generic = is_grounded(label, "", title_case=True) and not re.search(r"\d", label)
    return is_generic or label.casefold() in instruction.text().casefold()


def _parse_draft(text: str) -> Template:
    """Parse `text`, ignoring invalid or unclosed front matter."""
    front_matter, body = split_front_matter(text.strip())
    if front_matter is None and body.startswith("---"):
        return Template()
    try:
        return read_markdown(text.strip())
    except YamlError:
        return read_markdown(f"\n{body}")


def _build_fields(
    generated: Template, headlines: tuple[str, ...] | None, source: str, project: str
) -> tuple[Field, ...]:
    sections = _deduplicate_fields(
        replace(field, description=remove_ungrounded_text(field.description, source))
        for field in generated.fields
    )
    intro = sections.pop("", Field())
    if headlines is None:
        fields = [f for f in sections.values() if is_grounded(f.label, source, title_case=True)]
        fields = fields or [Field(label=FALLBACK_HEADLINE)]
    else:
        fields = [
            replace(
                sections.get(_normalize_headline(h.replace(REPO_NAME, project)), Field()), label=h
            )
            for h in headlines
        ]
    opening = intro.description or ("" if fields else FALLBACK_TEXT)
    return (*([Field(kind="markdown", description=opening)] if opening else []), *fields)


def _deduplicate_fields(fields: Iterable[Field]) -> dict[str, Field]:
    """Index `fields` by headline, dropping repeated headlines and descriptions."""
    fields_by_key: dict[str, Field] = {}
    for field in fields:
        is_repeated = any(
            field.description == earlier.description for earlier in fields_by_key.values()
        )
        is_repeated |= repeats_headline(field.description, field.label)
        fields_by_key.setdefault(
            _normalize_headline(field.label),
            replace(field, description="") if is_repeated else field,
        )
    return fields_by_key


def _normalize_headline(headline: str) -> str:
    return " ".join(re.findall(r"\w+", headline.casefold())) or headline
