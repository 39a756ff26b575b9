"""Escapes user text for Markdown, so that it renders as written and has no side effects."""

import re

from issuesmith.text.markdown import remove_control_characters
from issuesmith.text.redaction import redact_secrets

ZERO_WIDTH_SPACE = "\u200b"

_AUTOLINK_TRIGGER = re.compile(
    r"(?i)@(?=\S)|#(?=\w)|\bGH-(?=\d)|\bCVE-(?=\d)|\bGHSA-|:(?=//)|www(?=\.)|\b(?:mailto|xmpp)(?=:)"
    r"|/(?=(?:issues|pull|discussions)/\d)|(?<![\w:]):(?=[\w+-]{1,40}:)"
)
_COMMIT_HASH = (
    r"(?<![^\W_])(?!(?<=\d\.)\d{1,40}e\d{0,3}\b)"  # Not the fraction of a number like 1.2345678e9.
    r"(?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])[0-9a-f]{7,40}(?![^\W_])"
)
_CODE_SPAN = re.compile(rf"`(\s*+[^`]++)`|({_COMMIT_HASH})")
_INLINE_MARKUP = re.compile(r"[\\*\[\]~|]|(?<![^\W_])_|_(?![^\W_])")
# GitHub renders `\$x\$` as mathematics, but not a dollar sign inside an element.
_REPLACEMENTS = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "'", "$": "<span>$</span>"}
)
_BLOCK_MARKER = re.compile(r"[/#+=:!.-]|\d+[.)](?: |$)")


def escape_markdown(text: str, *, in_table: bool = False) -> str:
    """Escape `text` as one line with no mention, reference, link, HTML, command or secret.

    Code between single backticks stays exact: GitHub neither notifies nor links inside it.
    `in_table` also escapes `|` in code, where it would end the cell.
    """
    text = " ".join(redact_secrets(remove_control_characters(text)).split())
    segments: list[str] = []
    offset = 0
    for match in _CODE_SPAN.finditer(text):
        # Two adjacent code spans would merge their backticks.
        prose = _escape_prose(text[offset : match.start()]) or (" " if segments else "")
        code = (match[1] or match[2]).strip()
        segments += [prose, as_code(code.replace("|", r"\|") if in_table else code)]
        offset = match.end()
    line = "".join([*segments, _escape_prose(text[offset:])])
    return ZERO_WIDTH_SPACE + line if _BLOCK_MARKER.match(line) else line


def as_code(text: str) -> str:
    """Wrap `text` in a code span that `escape_markdown` preserves."""
    return "`{}`".format(text.replace("`", "'"))


def _escape_prose(text: str) -> str:
    text = _AUTOLINK_TRIGGER.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", text)
    return _INLINE_MARKUP.sub(r"\\\g<0>", text.translate(_REPLACEMENTS))
