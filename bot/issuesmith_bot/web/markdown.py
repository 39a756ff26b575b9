"""Renders Markdown like GitHub, but without links, images or scripts."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ALLOWED_TAG = re.compile(r"&lt;(/?(?:sub|sup|kbd|details|summary|br))&gt;")
_TASK_ITEM = re.compile(r"<li>(\n<p>)?\[([ xX])\] ")


def render_markdown(text: str) -> Markup:
    """Render untrusted Markdown as safe HTML."""
    html = _parser.render(text)
    return Markup(_TASK_ITEM.sub(lambda task: f"<li>{task[1] or ''}{'☑☐'[task[2] == ' ']} ", html))


def _render_html(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    """Remove comments, keep the allowed tags without attributes, and escape the rest."""
    return _ALLOWED_TAG.sub(r"<\1>", str(escape(_COMMENT.sub("", tokens[index].content))))


def _render_image(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    return str(escape(f"[image: {tokens[index].content}]"))


_parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
_parser.add_render_rule("html_block", _render_html)
_parser.add_render_rule("html_inline", _render_html)
_parser.add_render_rule("image", _render_image)
_parser.add_render_rule("link_open", lambda *_: '<span class="link">')
_parser.add_render_rule("link_close", lambda *_: "</span>")
# An aligned column would carry a style attribute, which the content security policy forbids.
_parser.add_render_rule("th_open", lambda *_: "<th>")
_parser.add_render_rule("td_open", lambda *_: "<td>")
