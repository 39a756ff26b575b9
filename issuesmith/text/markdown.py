"""Parses Markdown into a flat sequence of blocks, and renders inline Markdown as plain text."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block, paragraph
from markdown_it.token import Token

from issuesmith.text.html_blocks import convert_html_blocks

MAX_NESTING_DEPTH = 20
# Inline Markdown is quadratic at worst, so a longer line is parsed in chunks of this length.
_MAX_INLINE_LENGTH = 1000

_CONTROL_SEQUENCE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]{0,40}[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\x1b[()][0AB]"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff"
    r"\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]"
)
_TAG_NAMES = (
    "a|b|i|u|s|p|em|strong|br|hr|img|video|source|picture|details|summary|div|span|center|font"
    "|sub|sup|small|kbd|tt|code|samp|ul|ol|li|h[1-6]|table|thead|tbody|tr|td|th|blockquote|ins|del"
)
_TAG = re.compile(rf"(?i)</?(?:{_TAG_NAMES})(?:\s[^<>]*)?/?>")
_JIRA_FENCE = re.compile(
    r"(?m)^ {0,3}\{(?:code(?::[^{}\n]{0,80})?|noformat)\}|\{(?:code|noformat)\} ?$"
)
_ALERT_MARKER = re.compile(r"(?i)(?:\[!\w{3,9}\]|\*\*(?:note|warning|important)\*\*(?=\s*\n))\s*")
# A table with this last header has one record per row, even if there is only one row.
_VALUE_HEADER = re.compile(r"(?i)\W*(?:version|value|answer|a|detail|info\w*|description)?s?\W*")
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_CODE_SPAN = r"(?P<code>(?<!`)`{1,3}+[^`]++`{1,3}+)"
_HIDDEN_INLINE = re.compile(
    rf"{_CODE_SPAN}|(?s:<!--.*?(?:-->|\Z))|(?is:<summary>.{{0,200}}?</summary>)"
    r"|(?i:</?(?:details|img|video|div|p|center|table|t[rdh]|tbody|thead)(?:\s[^<>]*)?/?>)"
)
# Identifiers and globs that Markdown would parse as emphasis or escapes.
_LITERAL = re.compile(
    rf"{_CODE_SPAN}|__\w{{1,30}}?__(?=[.(\s,:]|$)|(?<=\w)\*(?=\w)|(?<=\w)\\(?=\.)"
)


@dataclass(frozen=True)
class MarkdownBlock:
    """A block whose `text` is Markdown, unless `kind` is "code".

    `level` is a heading's level or a list item's depth. "summary" is the title of a `<details>`.
    """

    kind: Literal["heading", "prose", "item", "quote", "indented", "code", "summary", "details_end"]
    text: str
    level: int = 0
    numbered: bool = False
    language: str = ""


def parse_blocks(body: str) -> Iterator[MarkdownBlock]:
    """Yield the visible blocks of `body`. Each table row is one item."""
    tokens = _BLOCK_PARSER.parse(convert_html_blocks(_JIRA_FENCE.sub("\n```\n", body)))
    containers: list[str] = []
    rows: list[list[str]] = []
    for index, token in enumerate(tokens):
        if token.tag in ("ul", "ol", "blockquote"):
            is_alert = token.type == "blockquote_open" and _is_alert(tokens[index + 2 : index + 3])
            container = "alert" if is_alert else token.tag
            containers = [*containers, container] if token.nesting > 0 else containers[:-1]
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "inline" and rows:
            rows[-1].append(_remove_hidden_html(token.content).strip())
        elif token.type == "table_close":
            yield from (MarkdownBlock("item", text) for text in _flatten_table(rows))
            rows = []
        elif token.type == "inline":
            yield _build_text_block(tokens, index, containers)
        elif token.type == "fence":
            yield MarkdownBlock("code", _get_fence_content(token), language=token.info.strip())
        elif token.type == "code_block":
            yield MarkdownBlock("indented", _remove_hidden_html(token.content))
        elif token.type == "html_block":
            yield MarkdownBlock("prose", _remove_hidden_html(_COMMENT.sub("", token.content)))


def render_plain_text(markdown: str) -> str:
    """Render `markdown` as GitHub shows it. Inline code keeps its backticks, a link its text."""
    if not re.search(r"[`*_\[<&\\~]", markdown):
        return " ".join(markdown.split())
    chunks = re.findall(
        rf"(?s).{{1,{_MAX_INLINE_LENGTH}}}(?:\s|$)|.{{{_MAX_INLINE_LENGTH}}}", markdown
    )
    return " ".join("".join(map(_render_chunk, chunks)).split())


def remove_control_characters(text: str) -> str:
    """Remove ANSI codes and invisible characters, and normalize line endings to LF."""
    return _CONTROL_SEQUENCE.sub(
        "", re.sub(r"\r+\n?|[\u2028\u2029]", "\n", text.replace("\xa0", " "))
    )


def is_all_quoted(markdown: str) -> bool:
    """Return whether every paragraph of `markdown` is a block quotation."""
    return all(part.lstrip().startswith(">") for part in re.split(r"\n\s*\n", markdown.strip()))


def strip_html_comments(markdown: str) -> str:
    """Remove the terminated HTML comments from `markdown`."""
    prefix, terminator, suffix = markdown.rpartition("-->")
    return _COMMENT.sub("", prefix + terminator) + suffix


def unescape_markdown(markdown: str) -> str:
    """Approximate the rendered text without parsing, for substring searches."""
    text = re.sub(r"\\(?=[^\w\s]|_)|\*+|\]\([^()\s]*\)|\[", "", markdown)
    return html.unescape(text)


def _render_chunk(markdown: str) -> str:
    protected = _LITERAL.sub(lambda m: m["code"] or re.sub(r"[_*\\]", r"\\\g<0>", m[0]), markdown)
    segments, strikethrough_depth = [], 0
    for token in _INLINE_PARSER.parseInline(protected)[0].children or ():
        if token.tag == "s":
            strikethrough_depth += token.nesting
        elif not strikethrough_depth:
            segments.append(_render_token(token))
    return "".join(segments) + " " * markdown[-1].isspace()


def _render_token(token: Token) -> str:
    if token.type == "code_inline":
        code = token.content.replace("`", "'").strip()
        return f"`{code}`" if code else ""
    if token.type == "html_inline":
        if _TAG.fullmatch(token.content):
            return "`" if "code>" in token.content else " " * token.content.startswith("<br")
        return token.content
    if token.type in ("softbreak", "hardbreak"):
        return " "
    return token.content if token.type in ("text", "text_special") else ""


def _is_alert(tokens: Sequence[Token]) -> bool:
    return any(_ALERT_MARKER.match(token.content) for token in tokens)


def _flatten_table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Yield a line for each row, or for each column if the table is one row under its names."""
    header, *body = rows
    has_names = all(header) and not re.search(r"\d\.\d", " ".join(header))
    if len(body) == 1 and has_names and not _VALUE_HEADER.fullmatch(header[-1]):
        rows = [(name, value) for name, value in zip(header, body[0], strict=True) if value]
    for row in rows:
        cells = list(filter(None, row))
        yield (": " if len(cells) == 2 else ", ").join(cells)


def _build_text_block(tokens: Sequence[Token], index: int, containers: list[str]) -> MarkdownBlock:
    opening, content = tokens[index - 1], tokens[index].content
    if content == "</details>":
        return MarkdownBlock("details_end", "")
    if summary := re.fullmatch("<summary>(.*)</summary>", content):
        return MarkdownBlock("summary", summary[1].lstrip("# "))
    marker = _ALERT_MARKER.match(content)
    text = _remove_hidden_html(content[marker.end() if marker else 0 :])
    is_underlined_paragraph = opening.markup in ("-", "=") and ("\n" in text or len(text) > 50)
    if opening.type == "heading_open" and not is_underlined_paragraph:
        return MarkdownBlock("heading", text, level=int(opening.tag[1]))
    if "blockquote" in containers:
        return MarkdownBlock("quote", text)
    if tokens[index - 2].type == "list_item_open":
        return MarkdownBlock("item", text, len(containers), numbered=containers[-1] == "ol")
    return MarkdownBlock("prose", text)


def _get_fence_content(token: Token) -> str:
    """Include the info string if it is pasted output instead of a language."""
    return f"{token.info}\n{token.content}" if len(token.info.split()) > 2 else token.content


def _remove_hidden_html(markdown: str) -> str:
    return _HIDDEN_INLINE.sub(lambda match: match["code"] or "", markdown)


def _parse_comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse only comments as HTML blocks, because other tags wrap Markdown."""
    is_comment = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
    return is_comment and html_block(state, start, end, silent)


def _parse_deep_nesting(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse deep nesting as a paragraph; at `maxNesting`, markdown-it drops the remaining text."""
    return state.level >= MAX_NESTING_DEPTH and paragraph(state, start, end, silent)


_BLOCK_PARSER = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_NESTING_DEPTH}).enable("table")
_BLOCK_PARSER.disable(["inline", "reference"])
_BLOCK_PARSER.block.ruler.at("html_block", _parse_comment, {"alt": ["paragraph", "blockquote"]})
_BLOCK_PARSER.block.ruler.before("table", "too_deep", _parse_deep_nesting)
_INLINE_PARSER = MarkdownIt("commonmark", {"maxNesting": 4}).enable("strikethrough")
