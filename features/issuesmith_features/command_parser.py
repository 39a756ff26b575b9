"""Finds slash commands in a comment: at the start of a line of the writer's own plain text."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise, takewhile

from markdown_it import MarkdownIt
from markdown_it.token import Token

from issuesmith.text.email_replies import strip_quoted_email
from issuesmith_features.feature import SlashCommand

MAX_COMMENT_LENGTH = 65_536
MAX_ARGUMENTS_LENGTH = 1_000

# After a command without arguments, these words make the line a statement about the command.
_PREDICATE = re.compile(
    r"(?i)(?:(?:still|also|just|only|never|always) )?(?:is|was|does|did|has|had|can|cannot|could"
    r"|should|would|will|\w+n['’]?t|seem(?:s|ed)|work(?:s|ed)|fail(?:s|ed)|g[ai]ves?|returns"
    r"|crashes|needs|says|used|not|command|and|or)\b(?! (?:you|it for)\b)"
)
_QUOTING_TAG = re.compile(r"<(/?)(?:blockquote|code|pre)[\s>]", re.IGNORECASE)

# Only what can hide a line is parsed, so that arguments reach the job as they were typed.
_PARSER = MarkdownIt("commonmark").disable(
    ["autolink", "emphasis", "entity", "image", "link", "reference", "text_join"]
)


def find_commands(body: str, commands: Mapping[str, SlashCommand]) -> dict[str, str]:
    """Return the arguments of each command in `body`. The first occurrence of a command wins."""
    if len(body) > MAX_COMMENT_LENGTH or not any(f"/{name}" in body.lower() for name in commands):
        return {}
    arguments_by_name: dict[str, str] = {}
    for line, items in _iter_plain_lines(strip_quoted_email(body.removeprefix("\ufeff"))):
        word, *remainder = line.split(maxsplit=1) or [""]
        word = word.rstrip(".,:;!?…。！，：")
        name, arguments = word[1:].lower(), "".join(remainder).strip()
        if not (word.startswith("/") and word.isascii() and name in commands):
            continue
        if commands[name].takes_arguments:
            if items:
                arguments += f" {items}" if arguments[-1:] in ":" else f", {items}"
            arguments_by_name.setdefault(name, arguments.strip()[:MAX_ARGUMENTS_LENGTH])
        elif not _PREDICATE.match(arguments):
            arguments_by_name[name] = ""
    return arguments_by_name


def _iter_plain_lines(body: str) -> Iterator[tuple[str, str]]:
    """Yield each line outside quotations, lists, code, headings and HTML comments, with the
    items of the list that directly follows it."""
    quote_depth = 0
    line: list[str] = []
    for token in _iter_top_level_tokens(body):
        if token.type in {"html_block", "html_inline"}:
            for closing in _QUOTING_TAG.findall(token.content):
                quote_depth = max(0, quote_depth + (-1 if closing else 1))
        if token.type in {"softbreak", "hardbreak"}:
            yield "".join(line), token.content
            line = []
        elif not quote_depth:
            line.append(_get_source_text(token))


def _iter_top_level_tokens(body: str) -> Iterator[Token]:
    tokens = _PARSER.parse(body)
    for index, (opener, token) in enumerate(pairwise([Token("start", "", 0), *tokens])):
        if token.type == "html_block":
            yield from (token, Token("hardbreak", "", 0))
        # A line above the "--" of an e-mail signature parses as a heading, with no "#".
        elif token.type == "inline" and token.level == 1 and "#" not in opener.markup:
            items = ", ".join(_iter_list_items(tokens, index + 2))
            yield from (*(token.children or ()), Token("hardbreak", "", 0, content=items))


def _iter_list_items(tokens: list[Token], start: int) -> Iterator[str]:
    """Yield the items of the list that opens at index `start`, without their checkboxes."""
    if start < len(tokens) and tokens[start].type.endswith("list_open"):
        for index in takewhile(lambda index: tokens[index].level, range(start + 1, len(tokens))):
            if tokens[index].type == "inline" and tokens[index].level == 3:
                text = "".join(
                    _get_source_text(child) or " " for child in tokens[index].children or ()
                )
                yield re.sub(r"^\[[ xX]\]", "", text).strip(" .,;")


def _get_source_text(token: Token) -> str:
    match token.type:
        case "code_inline":
            return f"{token.markup}{token.content}{token.markup}"
        case "text_special":
            return token.markup
        case "html_inline" if token.content.startswith("<!--"):
            return ""
        case _:
            return token.content
