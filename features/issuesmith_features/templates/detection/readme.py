"""Extracts a README's introduction, its links and its spelling of the project name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import unescape
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PARSER = MarkdownIt()
_MAX_README_CHARACTERS = 12_000
_MAX_INTRODUCTION_CHARACTERS = 350
_TAG = re.compile(r"<!--.{0,2000}?-->|<[^<>]{0,500}>|https?://\S+|&\w+;", re.DOTALL)
_SPONSORS = re.compile(r"\b(sponsors?|sponsored|backers)\b", re.IGNORECASE)
_NON_DESCRIPTIVE_HEADING = re.compile(
    r"\b(sponsor|backers|install|building|contribut|develop|licen[cs]e|contents|support|donat"
    r"|code of conduct|thanks|credits|news|translat)",
    re.IGNORECASE,
)
_ANNOUNCEMENT = re.compile(
    r"^\W{0,4}(\[!|note\b|warning\b|important\b)|^[⚠📢]|\b(sponsor|donat|patreon)", re.IGNORECASE
)
_MARKED_SPONSORS = re.compile(r"(?is)<!--[ \w]{0,20}sponsors\b.*?sponsors\b[ \w]{0,20}-->")
_TEXT_TOKEN_TYPES = ("text", "code_inline", "softbreak")
_RST_MARKUP = re.compile(r"^\.\. .*(\n[ \t]+\S.*)*|\|[^|\n]{1,40}\|_?", re.MULTILINE)
_MAX_LINK_CHARACTERS = 60_000
_HEADER_BLOCK_COUNT = 4
_HTML_LINK = re.compile(
    r"""<a\s[^<>]{0,200}?href=["']([^"'<>]{1,300})["'][^<>]{0,200}>(.{0,600}?)</a>""", re.DOTALL
)
_RST_LINK = re.compile(r"(?:`|\.\. _`?)([^`<>\n:]{1,60})`?(?: <|: )(https?://[^\s<>]{1,300})")
_BARE_URL = re.compile(r"https?://[^\s<>]{1,300}")


@dataclass(frozen=True)
class Link:
    """`text` is the link text, a badge's alt text, or the words before a bare URL."""

    text: str
    url: str
    is_badge: bool = False
    is_in_header: bool = False


def extract_introduction(path: str, readme: str) -> str:
    """Return the title and first sentences, without badges, menus, alerts and setup sections."""
    text = _MARKED_SPONSORS.sub("", readme[:_MAX_README_CHARACTERS])
    if path.lower().endswith(".rst"):
        text = _RST_MARKUP.sub("", text)
    blocks: list[str] = []
    for token in _remove_sections(_PARSER.parse(text), _NON_DESCRIPTIVE_HEADING):
        children = token.children or []
        words = "".join(c.content or " " for c in children if c.type in _TEXT_TOKEN_TYPES)
        block = " ".join(
            _TAG.sub(" ", token.content if token.type == "html_block" else words).split()
        )
        link_count = sum(child.type == "link_open" for child in children)
        is_menu = (link_count > 1 or token.level > 1) and len(block.split()) < 4 * link_count
        if block and not is_menu and not _ANNOUNCEMENT.search(block):
            blocks.append(block)
    return "\n".join(blocks)[:_MAX_INTRODUCTION_CHARACTERS]


def _remove_sections(tokens: list[Token], heading_pattern: re.Pattern[str]) -> Iterator[Token]:
    skipped_tag = ""
    for token, next_token in pairwise([*tokens, Token("", "", 0)]):
        if token.type == "heading_open" and (not skipped_tag or token.tag <= skipped_tag):
            is_skipped = token.tag != "h1" and heading_pattern.search(next_token.content)
            skipped_tag = token.tag if is_skipped else ""
        if not skipped_tag:
            yield token


def find_spelling(name: str, text: str) -> str:
    """Return `name` as `text` first spells it: `latex-workshop` as `LaTeX Workshop`."""
    letters = re.findall(r"[^\W_]", name)
    spellings = re.findall(rf"(?<![\w-]){'[ ._-]?'.join(letters)}(?![\w-])", text, re.IGNORECASE)
    # Lowercase words with spaces are prose, not a name.
    names = (s for s in spellings if s and not (" " in s and s.islower()))
    return next(names, " ".join(re.findall(r"[\w.+-]+", name)) or "Project")


def extract_links(path: str, readme: str) -> list[Link]:
    """Return the Markdown, HTML, reStructuredText and bare links outside code and sponsors."""
    text = (
        _MARKED_SPONSORS.sub("", readme[:_MAX_README_CHARACTERS])
        + readme[_MAX_README_CHARACTERS:_MAX_LINK_CHARACTERS]
    )
    links = [Link(*match) for match in _RST_LINK.findall(text) if path.endswith(".rst")]
    tokens = _remove_sections(_PARSER.parse(text), _SPONSORS)
    blocks = (token for token in tokens if token.type in ("inline", "html_block"))
    for index, block in enumerate(blocks):
        is_in_header = index < _HEADER_BLOCK_COUNT
        links += [replace(link, is_in_header=is_in_header) for link in _iter_block_links(block)]
    return links


def _iter_block_links(block: Token) -> Iterator[Link]:
    for url, content in _HTML_LINK.findall(re.sub(r"(?s)<!--.{0,2000}?-->", "", block.content)):
        alt_text = "".join(re.findall(r'alt="([^"]{0,100})"', content))
        yield Link(_TAG.sub("", content).strip() or alt_text, unescape(url), "<img" in content)
    link, preceding = None, ""
    for child in block.children or ():
        if child.type == "link_open":
            link = Link("", str(child.attrs["href"]))
        elif link and child.type == "link_close":
            yield replace(link, text=preceding) if "://" in link.text else link
            link, preceding = None, ""
        elif link:
            link = Link(link.text[:200] + child.content, link.url, child.type == "image")
        elif child.type in _TEXT_TOKEN_TYPES:
            for url in _BARE_URL.finditer(child.content):
                yield Link(
                    child.content[max(url.start() - 40, 0) : url.start()], url[0].rstrip(".,;:)!")
                )
            preceding = (preceding + child.content)[-40:]
