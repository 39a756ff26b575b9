"""Rewrites the block-level HTML inside a Markdown text as Markdown."""

import html
import re

# The info string of a code fence that was a `<pre>` element.
PREFORMATTED = "pre"

_ATTRIBUTES = r"(?:\s[^<>]{0,500})?/?>"
_TOKEN = re.compile(
    # Fences, indented code, table rows, code spans and comments are copied unchanged.
    r"(?P<verbatim>^[ \t>]{0,40}+(?:[-*+] |\d{1,3}[.)] )?(?P<fence>`{3,}+(?![^\n`]*+`)|~{3,}+)"
    r".*?(?:^[ \t>]{0,40}+(?P=fence)|\Z)"
    r"|(?<=\n\n)(?:(?: {4}|\t)[^\n]*+\n?)++|^\|[^\n]*+|(?<!`)`{1,3}+[^`\n]++`{1,3}+"
    r"|<!--.*?(?:-->|\Z))"
    rf"|(?:(?:^|(?<=[>:]))[ \t]{{0,40}}+<pre{_ATTRIBUTES}|<pre{_ATTRIBUTES}(?=<code|\n)|<code>\n)"
    r"(?P<pre>.*?)(?:</code>(?:\s{0,40}</pre>)?|</pre>|\Z)"
    rf"|<table{_ATTRIBUTES}(?P<table>\s{{0,80}}+<(?:t[rhb]|c)(?:(?!```|<pre|<table).)*?)(?:</table>"
    rf"|\Z)"
    rf"|<summary{_ATTRIBUTES}(?P<summary>.{{0,300}}?)</summary>"
    r"|<(?P<closing>/)?(?P<tag>h[1-6]|p|div|br|[ou]l|li|blockquote|details)"
    rf"{_ATTRIBUTES}(?:\s{{1,80}}+(?=<))?[ \t]{{0,80}}+",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_ROW_START = re.compile(rf"(?i)<tr{_ATTRIBUTES}")
_CELL_START = re.compile(rf"(?i)<t[dh]{_ATTRIBUTES}")
_TABLE_TAG = re.compile(rf"(?i)</?(?:t[rdh]|thead|tbody|tfoot|p|div){_ATTRIBUTES}")
_FORMATTING_TAG = re.compile(rf"(?i)</?(?:code|span|font|samp|a|b|i|em|strong){_ATTRIBUTES}")
_MAX_COLUMN_COUNT = 12


def convert_html_blocks(markdown: str) -> str:
    """Convert headings, paragraphs, lists, tables and `<pre>` to their Markdown syntax.

    `<summary>TITLE</summary>` and `</details>` each become a paragraph of their own.
    """
    list_markers: list[str] = []

    def convert_token(token: re.Match[str]) -> str:
        if token["verbatim"]:
            return token[0]
        if token["pre"] is not None:
            return _convert_preformatted(token["pre"])
        if token["table"]:
            return _convert_table(token["table"])
        if token["summary"] is not None:
            return f"\n\n<summary>{' '.join(token['summary'].split())}</summary>\n\n"
        return _convert_tag(token["tag"].lower(), bool(token["closing"]), list_markers)

    return _TOKEN.sub(convert_token, markdown)


def _convert_tag(tag: str, is_closing: bool, list_markers: list[str]) -> str:
    """Return the Markdown for one tag, and update the stack `list_markers`."""
    match tag, is_closing:
        case "ol" | "ul", False:
            list_markers.append("1." if tag == "ol" else "-")
        case "ol" | "ul", True:
            del list_markers[-1:]
        case "li", False:
            return f"\n{list_markers[-1] if list_markers else '-'} "
        case "li" | "p" | "div", _ if list_markers:
            return " "
        case "br", _:
            return "\n"
        case "details", True:
            return "\n\n</details>\n\n"
        case _, False if tag[1:].isdigit():
            return f"\n\n{'#' * int(tag[1])} "
    return "\n\n"


def _convert_preformatted(content: str) -> str:
    code = html.unescape(_FORMATTING_TAG.sub("", re.sub(r"(?i)<br ?/?>", "\n", content)))
    code = re.sub(r"(?m)^```\w*$", "", code)
    fence = "~" * max([3, *(len(tildes) + 1 for tildes in re.findall("~+", code))])
    return f"\n\n{fence}{PREFORMATTED}\n{code.strip('\n')}\n{fence}\n\n"


def _convert_table(content: str) -> str:
    html_rows = _ROW_START.split(content)[1:]
    rows = [
        [
            " ".join(_TABLE_TAG.sub(" ", cell).replace("|", r"\|").split())
            for cell in _CELL_START.split(row)[1 : _MAX_COLUMN_COUNT + 1]
        ]
        for row in html_rows
    ]
    column_count = max([1, *map(len, rows)])
    has_header = rows and "<td" not in html_rows[0].lower()
    header = [*(rows.pop(0) if has_header else []), *[""] * column_count][:column_count]
    lines = (f"| {' | '.join(cells)} |" for cells in [header, ["-"] * column_count, *rows])
    return "\n\n{}\n\n".format("\n".join(lines))
