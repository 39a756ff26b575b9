"""Parses an issue body into sections, without template text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse, groupby, pairwise
from typing import Literal

from issuesmith.issues.boilerplate import Boilerplate, is_checkbox
from issuesmith.issues.errors import find_primary_error
from issuesmith.issues.extraction import describes_failure
from issuesmith.issues.headings import (
    MAX_HEADING_LENGTH,
    InlineHeading,
    classify_heading,
    classify_label,
    is_boilerplate_heading,
    parse_inline_heading,
)
from issuesmith.issues.schema import Block, ParsedIssue, Section, Topic
from issuesmith.issues.system_reports import split_system_report
from issuesmith.text.color_codes import remove_printed_sequences
from issuesmith.text.html_blocks import PREFORMATTED
from issuesmith.text.markdown import (
    MarkdownBlock,
    is_all_quoted,
    parse_blocks,
    remove_control_characters,
    render_plain_text,
)
from issuesmith.text.pasted_output import detect_pasted_lines, is_prose
from issuesmith.text.redaction import redact_secrets

_NARRATIVE = re.compile(
    r"\b(?:I|[Ww]e|[Mm]y|[Ww]hen|[Bb]ut|[Hh]owever|seems?|should|does ?n[o']t|fails?|crash\w*)\b"
)
_PROMPT = re.compile(r"\?|\byour?\b|[:)]$")
_INCOMPLETE_LINE = re.compile(r"(?:,| (?:an?|the|to|of|in|and|or|but|is|that|with|for|I))$")
_ENTRY_START = re.compile(r"\W?\d{1,2}[.):-] ?\D|[\w ]{1,30}: |[•*-]")
_MIN_CONTENT_WORD_COUNT = 12
_INLINE_HEADING_LEVEL = 7  # Deeper than any Markdown heading.


def parse_issue_body(body: str, *, templates: Sequence[str] = ()) -> ParsedIssue:
    """Parse `body`, redacting secrets. `templates` are the repository's template file contents."""
    body = redact_secrets(remove_printed_sequences(remove_control_characters(body)))
    if is_all_quoted(body):
        body = re.sub(r"(?m)^ {0,3}> ?", "", body)
    is_form = body.lstrip().startswith("### ")
    parser = _SectionParser(Boilerplate.from_templates(templates), is_form)
    for block in _join_nested_values(parse_blocks(body)):
        parser.feed(block)
    sections = parser.finish()
    return ParsedIssue(sections, find_primary_error(sections))


def _join_nested_values(blocks: Iterable[MarkdownBlock]) -> Iterator[MarkdownBlock]:
    """Prefix the items nested under a list item such as `Version:` with that label."""
    parent: MarkdownBlock | None = None
    for block in blocks:
        if parent and block.kind == "item" and block.level > parent.level and ":" not in block.text:
            if not is_checkbox(block.text):
                yield replace(block, text=f"{parent.text} {block.text}")
            continue
        is_label = block.kind == "item" and block.text.rstrip("* ").endswith(":")
        is_label = is_label and classify_label(block.text) == "environment"
        parent = block if is_label else None
        if not is_label:
            yield block


@dataclass(frozen=True)
class _SectionHeader:
    heading: str = ""
    topic: Topic = "description"
    level: int = 0
    index: int = 0
    is_boilerplate: bool = False


@dataclass
class _SectionParser:
    boilerplate: Boilerplate
    is_form: bool
    header: _SectionHeader = field(default_factory=_SectionHeader)
    entries: list[tuple[_SectionHeader, Block]] = field(default_factory=list)
    pasted_lines: list[str] = field(default_factory=list)
    in_known_form: bool = False
    # For each open `<details>`, the header that its end restores, if it started a section.
    outer_headers: list[_SectionHeader | None] = field(default_factory=list)

    def feed(self, block: MarkdownBlock) -> None:
        if block.kind == "heading":
            self._handle_heading(render_plain_text(block.text), block.level)
        elif block.kind == "summary":
            self._open_details(render_plain_text(block.text))
        elif block.kind == "details_end":
            self._flush_pasted_lines()
            self.header = (self.outer_headers and self.outer_headers.pop()) or self.header
        elif block.kind == "code":
            self._handle_code(block)
        elif is_checkbox(block.text):
            self._handle_task(block)
        elif block.text.strip():
            self._handle_paragraph(block)

    def finish(self) -> tuple[Section, ...]:
        self._flush_pasted_lines()
        return tuple(
            _build_section(header, tuple(block for _, block in group))
            for header, group in groupby(self.entries, key=lambda pair: pair[0])
        )

    def _handle_heading(self, text: str, level: int) -> None:
        is_field = level == 3 and self.boilerplate.is_form_label(text)
        self.in_known_form |= is_field
        topic = classify_heading(text)
        is_narrative = _NARRATIVE.search(text) or describes_failure(text) or ":" in text
        may_be_long = topic == "steps" or (topic and self.is_form and level == 3)
        is_prompt = _PROMPT.search(text) or (may_be_long and not is_narrative)
        is_statement = len(text) > MAX_HEADING_LENGTH or (len(text.split()) > 6 and not is_prompt)
        if is_field or (topic and not is_statement) or is_boilerplate_heading(text):
            self._start_section(text, topic or "other", level)
        elif self.pasted_lines and level == 1:
            self.pasted_lines.append(f"# {text}")
        elif is_statement:
            self._add_prose([text], MarkdownBlock("prose", text))
        elif not self._is_inside_answer(level):
            topic = "other" if self.is_form or self.entries else "description"
            self._start_section(text, topic, level)
        elif is_narrative or self.header.topic in ("environment", "steps") or text[-1:] in ".!":
            self._add_prose([text], MarkdownBlock("prose", text))
        else:
            self._start_section(text, self.header.topic, self.header.level)

    def _open_details(self, title: str) -> None:
        topic = classify_label(title)
        # "Details" or "Output" continues the current section.
        if topic and topic not in ("description", "logs", "other"):
            self.outer_headers.append(self.header)
            self._start_section(title, topic, _INLINE_HEADING_LEVEL)
        else:
            self.outer_headers.append(None)

    def _handle_task(self, block: MarkdownBlock) -> None:
        topic = self.header.topic
        text = self.boilerplate.parse_task(block.text, is_option=topic == "environment")
        if text and topic == "environment":
            self._add_block(Block("item", redact_secrets(render_plain_text(text))))
        elif text and topic in ("steps", "observed", "expected", "proposal"):
            self._add_prose(text.splitlines(), block)

    def _is_inside_answer(self, level: int) -> bool:
        if self.header.is_boilerplate or not self.header.level:
            return False
        if self.in_known_form or (self.is_form and level not in (3, _INLINE_HEADING_LEVEL)):
            return True
        return level > self.header.level and self.header.topic != "environment"

    def _start_section(self, heading: str, topic: Topic, level: int) -> None:
        self._flush_pasted_lines()
        name, index = redact_secrets(heading.strip(" :：")), len(self.entries)
        self.header = _SectionHeader(name, topic, level, index, is_boilerplate_heading(heading))

    def _handle_code(self, block: MarkdownBlock) -> None:
        lines = [line for line in block.text.splitlines() if line.strip()]
        if all(self.boilerplate.matches(line) for line in lines):
            return
        # A form field with `render:` wraps its whole value in a fence, including prose.
        is_rendered_field = self.is_form and block.language and not self._has_blocks()
        expects_prose = self.header.topic in ("description", "observed", "expected", "steps")
        if is_rendered_field and expects_prose and is_prose(lines):
            self._add_prose(lines, MarkdownBlock("prose", block.text))
        elif block.language == PREFORMATTED:
            # Decoding its tags and entities may have revealed a secret.
            self._add_code(redact_secrets(remove_control_characters(block.text)))
        else:
            self._add_code(block.text)

    def _handle_paragraph(self, block: MarkdownBlock) -> None:
        lines = [line for line in block.text.splitlines() if line.strip()]
        pasted_flags = detect_pasted_lines(lines, indented=block.kind == "indented")
        prose_lines: list[str] = []
        for line, is_pasted in zip(lines, pasted_flags, strict=True):
            heading = parse_inline_heading(line, in_list=block.kind in ("item", "quote"))
            if heading and is_pasted and heading.topic not in ("observed", "expected", "steps"):
                heading = heading if heading.topic and not heading.value else None
            if not heading and not is_pasted:
                prose_lines.append(line)
                continue
            self._add_prose(prose_lines, block)
            prose_lines = self._handle_inline_heading(heading) if heading else []
            if not heading:
                self.pasted_lines.append(line)
        self._add_prose(prose_lines, block)

    def _handle_inline_heading(self, heading: InlineHeading) -> list[str]:
        """Apply an inline heading, and return the remaining prose on its line."""
        if heading.topic == "environment" and heading.value:
            if not self.boilerplate.matches(heading.value):
                text = redact_secrets(f"{heading.name}: {render_plain_text(heading.value)}")
                self._add_block(Block("item", text), self._get_header_for_topic("environment"))
            return []
        if heading.topic:
            self._start_section(heading.name, heading.topic, _INLINE_HEADING_LEVEL)
        else:
            self._handle_heading(heading.name, _INLINE_HEADING_LEVEL)
        if heading.value and detect_pasted_lines([heading.value])[0]:
            self.pasted_lines.append(heading.value)
            return []
        return [heading.value]

    def _add_prose(self, lines: Sequence[str], block: MarkdownBlock) -> None:
        lines = _unwrap_lines(list(filterfalse(self.boilerplate.matches, lines)), self.header.topic)
        rendered_lines = filterfalse(self.boilerplate.matches, map(render_plain_text, lines))
        if not (text := redact_secrets("\n".join(rendered_lines))):
            return
        kind: Literal["prose", "item", "quote"] = "prose"
        if block.kind == "item" or block.kind == "quote":
            kind = block.kind
        # The description may resume after a version list or a log, without a new heading.
        is_narrative = kind == "prose" and len(text.split()) >= 10 and _NARRATIVE.search(text)
        is_description = is_narrative and self.header.topic in ("environment", "logs")
        header = self._get_header_for_topic("description") if is_description else None
        self._add_block(Block(kind, text, block.numbered), header)

    def _add_code(self, text: str) -> None:
        code, system_report = split_system_report(text)
        if code.strip():
            self._add_block(Block("code", code.strip("\n")))
        if system_report:
            self._add_block(Block("code", system_report), self._get_header_for_topic("environment"))

    def _get_header_for_topic(self, topic: Topic) -> _SectionHeader:
        is_same_topic = self.header.topic == topic
        return self.header if is_same_topic else replace(self.header, heading="", topic=topic)

    def _has_blocks(self) -> bool:
        return bool(self.pasted_lines or (self.entries and self.entries[-1][0] == self.header))

    def _add_block(self, block: Block, header: _SectionHeader | None = None) -> None:
        self._flush_pasted_lines()
        if header is None and self.header.is_boilerplate:
            # A reporter may write the whole report under a template's checklist.
            if block.kind != "code" and len(block.text.split()) < _MIN_CONTENT_WORD_COUNT:
                return
            header = replace(
                self.header, heading="", topic="other" if self.is_form else "description"
            )
        self.entries.append((header or self.header, block))

    def _flush_pasted_lines(self) -> None:
        lines, self.pasted_lines = self.pasted_lines, []
        if lines:
            self._add_code("\n".join(lines))


def _build_section(header: _SectionHeader, blocks: tuple[Block, ...]) -> Section:
    """Classify full sentences under an unknown heading as a description."""
    is_unknown = header.topic == "other" and header.heading and not classify_heading(header.heading)
    is_narrative = any(
        b.kind == "prose" and len(b.text.split()) >= _MIN_CONTENT_WORD_COUNT for b in blocks
    )
    topic = "description" if is_unknown and is_narrative else header.topic
    return Section(header.heading, topic, blocks)


def _unwrap_lines(lines: Sequence[str], topic: Topic) -> list[str]:
    """Join hard-wrapped lines, and keep intentional line breaks."""
    lines = [line.strip() for line in lines]
    is_wrapped = any(55 <= len(a) <= 100 and b[0].islower() for a, b in pairwise(lines))
    groups: list[list[str]] = []
    in_code = False
    for line in lines:
        previous_line = groups[-1][-1] if groups else "."
        if line[0].islower():
            is_continuation = is_wrapped or (len(previous_line) >= 40 and topic != "steps")
        else:
            is_continuation = is_wrapped and 60 <= len(previous_line) <= 100
        is_continuation = (
            is_continuation or bool(_INCOMPLETE_LINE.search(previous_line[-8:]))
        ) and previous_line[-1] not in ".!?:"
        if in_code or (is_continuation and not _ENTRY_START.match(line)):
            groups[-1].append(line)
        else:
            groups.append([line])
        in_code ^= line.count("`") % 2 == 1
    return [" ".join(group) for group in groups]
