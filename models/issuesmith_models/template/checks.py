"""Removes ungrounded text from the template model's output.

Names such as `webpack` or `Flask` look like ordinary words, so the check is an allow list: each
word is generic or occurs in the instruction, and each URL and command occurs in the instruction.
"""

import re
from functools import cache
from importlib.resources import files

from issuesmith.text.tokenization import split_words
from issuesmith_models.template.prompt import ANY_TOKEN

_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_COMMENT_MARK = re.compile(r"(<!--+|(?<!-)--+>)")
_SENTENCE_END = re.compile(r"(?<=[a-zA-Z)`>\"][.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bEx\.)\s+(?=[A-Z])")
_IMAGE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_TAG = re.compile(r"</?(?:a|b|br|details|div|em|h\d|i|img|p|pre|strong|summary)\b[^<>]*>", re.I)
_LIST_MARK = re.compile(r"\s*(?:[-*+>]\s+|\d{1,9}[.)]\s+)?(?:\[[ xX]?\]\s*)?")
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e)\b\.?", re.I)
# What only the instruction may supply: code, flags, mentions, files, hosts, variables, versions.
_LITERAL = re.compile(
    r"`[^`]+`|(?<![\w-])--?[a-z][\w-]*|[@#$]\w+|(?<!\w)\w+://\S+|(?<![\w)])[/~]\w\S*"
    r"|\b\w+(?:[.\\]\w+)*[.\\][a-z]\w*|\bGo\b(?! to)|\bv?\d+(?:\.[\dx]+)+"
    r"|(?:(?<=[Rr]un )|(?<=unning )|(?<=output of )|(?<=output from ))[\"'][^\"']+[\"']"
)
_WORD = re.compile(r"[^\W\d_][^\W_]*")
_CONTRACTION = re.compile(r"(?:\b(?:ca|wo))?n['’]t\b|['’](?:s|d|m|re|ve|ll)\b|\(s\)", re.I)
_OPENS_CLAUSE = re.compile(r"(?:^|[.:!?(\[\"'*_|-])\W*$")


def is_grounded(text: str, source: str, *, title_case: bool = False) -> bool:
    """Return whether `text` has no placeholder token, and no name or literal beyond `source`."""
    if ANY_TOKEN.search(text):
        return False
    text = _CONTRACTION.sub("", _ABBREVIATION.sub("", text))
    source = source.casefold()
    if any(literal.strip("`\"'").casefold() not in source for literal in _LITERAL.findall(text)):
        return False
    source_words = set(_WORD.findall(source))
    return all(
        word[0].casefold() in source_words
        or _is_generic_word(word[0], title_case or _opens_clause(text, word.start()))
        for word in _WORD.finditer(text)
    )


def remove_ungrounded_text(text: str, source: str) -> str:
    """Remove links, repeated lines and ungrounded sentences from `text`."""
    output_lines: list[str] = []
    fence = ""
    for line in text.splitlines():
        if mark := _FENCE.match(line):
            output_lines.append(fence or mark[1])
            fence = "" if fence else mark[1]
        elif not line.strip():
            output_lines.append("")
        elif not fence:
            if (filtered := _filter_line(line, source)) and not _is_repeated_line(
                filtered, output_lines
            ):
                output_lines.append(filtered)
        elif line.strip() in source:
            output_lines.append(line)
    return _normalize_markdown("\n".join([*output_lines, fence]))


def extract_short_line(text: str, source: str, *, is_complete: bool = True) -> str:
    """Return the leading grounded sentences of `text`, as one line without markup.

    Unless `is_complete`, the last sentence is truncated and omitted.
    """
    sentences = []
    for sentence in _SENTENCE_END.split(" ".join(text.split()))[: None if is_complete else -1]:
        if not is_grounded(sentence, source) or re.search(r"[<>\[\]*#]", sentence):
            break
        sentences.append(sentence)
    return " ".join(dict.fromkeys(sentences))


def repeats_headline(text: str, headline: str) -> bool:
    """Return whether `text` only restates `headline`, like "Please describe the bug"."""
    words = set(split_words(text))
    return bool(words) and words <= set(split_words(f"Please describe the {headline}"))


def _is_repeated_line(line: str, previous_lines: list[str]) -> bool:
    """Detect a repeat, ignoring list numbers. A line without words, such as `-->`, may recur."""
    if _WORD.search(line):
        return _strip_list_marker(line) in map(_strip_list_marker, previous_lines)
    return [line] == [earlier for earlier in previous_lines if earlier][-1:]


def _strip_list_marker(line: str) -> str:
    return _LIST_MARK.sub("", line, count=1)


def _filter_line(line: str, source: str) -> str:
    line = _LINK.sub(r"\1", _IMAGE.sub("", _TAG.sub("", line)))
    start = len(line) - len(_strip_list_marker(line))
    parts = [
        part if _COMMENT_MARK.fullmatch(part) else _filter_sentences(part, source)
        for part in _COMMENT_MARK.split(line[start:])
    ]
    rest = "".join(parts).rstrip()
    return line[:start] + rest if rest or start == len(line) else ""


def _filter_sentences(text: str, source: str) -> str:
    grounded_text = " ".join(
        part for part in _SENTENCE_END.split(text.strip()) if is_grounded(part, source)
    )
    return text.replace(text.strip(), grounded_text, 1)


def _normalize_markdown(text: str) -> str:
    """Close a comment that was cut off, and drop empty comments, empty headlines and blank runs."""
    if text.rfind("<!--") > text.rfind("-->"):
        text = f"{text.rstrip()} -->"
    text = re.sub(r"(?m)<!--(?:-*+\s++)?--++>|^ *#+ *$", "", text)
    return re.sub(r"\n\s*\n", "\n\n", text).strip()


def _opens_clause(text: str, position: int) -> bool:
    before = text[max(0, position - 8) : position]
    return bool(_OPENS_CLAUSE.search(before))


def _is_generic_word(word: str, any_case: bool) -> bool:
    forms = {word, word.lower()} if any_case or word.isupper() else {word}
    return not _load_generic_words().isdisjoint(forms | {form.removesuffix("s") for form in forms})


@cache
def _load_generic_words() -> frozenset[str]:
    lines = files(__package__).joinpath("plain_words.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
