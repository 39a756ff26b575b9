"""Reads a candidate value, and tells secrets from placeholders, code and prose."""

import re
from dataclasses import dataclass
from itertools import pairwise

type Span = tuple[int, int]

REDACTED = "[redacted]"
MAX_EXAMINED_LENGTH = 256
# Scripts whose words touch Latin text without a space, and their punctuation.
UNSPACED_SCRIPTS = r"\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff00-\uffef"

_CLOSING_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "„": "“", "«": "»", "「": "」"}
_CLOSING_QUOTES |= {'\\"': '\\"', "\\'": "\\'", "&quot;": "&quot;", '"""': '"""'}
_OPENING_QUOTE = re.compile(
    "[bru@]?({})".format("|".join(map(re.escape, sorted(_CLOSING_QUOTES, key=len, reverse=True))))
)
_QUOTED_CONTENT = {
    opening: re.compile(
        rf"(?:''(?=\w)|(?!{re.escape(closing)}(?![A-Za-z0-9]))(?:\\.|[^\n]))"
        rf"{{0,{MAX_EXAMINED_LENGTH}}}+"
    )
    for opening, closing in _CLOSING_QUOTES.items()
}
_WORD_CHARACTER = rf"(?:\\ |`(?=[A-Za-z0-9])|[^\s`{UNSPACED_SCRIPTS}])"
_BOUNDED_WORD = re.compile(rf"{_WORD_CHARACTER}{{0,{MAX_EXAMINED_LENGTH}}}+")
_WORD = re.compile(rf"{_WORD_CHARACTER}*+")
_NEXT_PARAMETER = re.compile(r"[&;,](?=[A-Za-z_][\w-]{1,30}=[^=])|\\n|</")
# A backtick that may close a code span is kept, so that the Markdown stays balanced.
_LINE_REMAINDER = re.compile(r"(?:[^\n`]|`(?=\w))*+")

_PLACEHOLDER = re.compile(
    r"\[redacted\]|[\W_]*$|[v^~]?\d+\.\d+\.\d+\b|[xX*•.]{3,}\W*$|<[A-Za-z _-]+(?:>\W*)?$"
    r"|\{\{|[$#%]?\{[\w.:-]*(?:\}|$)|\$\("
    r"|\$(?:[A-Z_][A-Z_\d]*|[a-z_]+|\d|env:\w+)\W*$|%(?:\w+%|s\b|\(\w+\))"
    r"|(?i:\W*(?:none|null|nil|true|false|undefined|str|string|bytes|int|bool|boolean|any|yes|no"
    r"|on|off|redacted|hidden|masked|filtered|password|token|secret|credentials)\W*$)"
)
_CODE_REFERENCE = re.compile(
    r"[A-Za-z_][A-Za-z_.:]*(?:\(\)|[(\[](?:[\"'$]|[A-Za-z_.]*(?:[)\],=(]|$)))"
    r"|(?:self|this|os|process|config|settings|args|env|var|secrets|req|request|options)\.[A-Za-z_]"
    r"|[A-Z]+(?:_[A-Z]+)+$|[A-Za-z_.]*(?:[_.](?:password|token|secret|key)|Password|Token|Key)$"
    r"|~?\.{0,2}/[a-z.]+/|[A-Z]:\\|https?://"
)
_MESSAGE_WORD = re.compile(
    r"(?i)(?:a|an|the|this|that|these|it|its|i|we|you|your|is|are|was|were|be|been|has|have|had"
    r"|do|does|did|must|should|shall|can|cannot|could|may|will|would|\w+n['’]t|not|no|too|at|in"
    r"|on|of|to|for|from|with|without|and|or|but|then|when|if|as|by|only|please|see|same|still"
    r"|(?:in|un)(?:valid|correct|able|known|expected|available|authorized|supported|appropriate)"
    r"|required|optional|missing|empty|wrong|bad|failed|fails|failure|error|denied|expired"
    r"|expected|rejected|mismatch|minimum|maximum|permission|timeout|timed|eof|sorry|needs"
    r"|flag|option|argument|parameter|instead"
    r"|der|das|ist|nicht|muss|und|ungültig|falsch|le|la|les|est|doit|et|invalide|el|es|debe|y"
    r"|не|и|должен|неверный)"
)


@dataclass(frozen=True)
class Value:
    """A quoted string without its quotes, or one unquoted word."""

    text: str
    start: int
    is_quoted: bool
    is_terminated: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def read_value(text: str, start: int) -> Value:
    """Read the value at offset `start`, up to MAX_EXAMINED_LENGTH characters or escapes."""
    if quote := _OPENING_QUOTE.match(text, start):
        content = _match_text(_QUOTED_CONTENT[quote[1]], text, quote.end())
        is_terminated = text.startswith(_CLOSING_QUOTES[quote[1]], quote.end() + len(content))
        # A quote that precedes a space closes the surrounding string, as in `input("Password: ")`.
        if re.match(r"\s|[)\],;.](?:\W|$)", content):
            content = ""
        return Value(content, quote.end(), is_quoted=True, is_terminated=is_terminated)
    word = _match_text(_BOUNDED_WORD, text, start)
    trimmed = _NEXT_PARAMETER.split(word, maxsplit=1)[0].rstrip(".,;:\"')]}")
    return Value(trimmed, start, is_quoted=False, is_terminated=trimmed != word)


def get_value_span(text: str, value: Value) -> Span:
    """Return the whole span of `value`. An unterminated string extends to the end of the line."""
    if value.is_quoted and not value.is_terminated:
        return value.start, find_line_end(text, value.end)
    if not value.is_quoted and len(value.text) >= MAX_EXAMINED_LENGTH // 2:
        return value.start, value.end + len(_match_text(_WORD, text, value.end))
    return value.start, value.end


def find_line_end(text: str, start: int) -> int:
    """Return the offset at which the line, or the code span, that holds `start` ends."""
    return start + len(_match_text(_LINE_REMAINDER, text, start).rstrip())


def is_literal(value: Value) -> bool:
    """Whether `value` is neither a placeholder nor a reference to a variable, call or path."""
    is_code = not value.is_quoted and _CODE_REFERENCE.match(value.text)
    return not (is_code or _PLACEHOLDER.match(value.text))


def is_message_word(word: str) -> bool:
    """Whether `word` is a function word, or one that is typical of error messages."""
    return bool(_MESSAGE_WORD.fullmatch(word.strip(".,;:!?()")))


def is_password_like(word: str) -> bool:
    """Whether `word` has digits or symbols that a natural-language word or a version lacks."""
    if len(word) < 5 or " " in word or re.fullmatch(r"v?\d+(?:\.\w+)+|#\d+|\d+-?[a-z]+", word):
        return False
    return bool(re.search(r"\d|\w[!@#$%^&*+]\w", word)) or is_opaque(word)


def is_opaque(word: str) -> bool:
    """Whether `word` is long and mixes letters with digits, or alternates in letter case."""
    is_mixed = re.search(r"\d", word) and re.search("[A-Za-z]", word)
    is_alternating = count_class_transitions(word) >= 0.4 * len(word)
    return len(word) >= 8 and " " not in word and bool(is_mixed or is_alternating)


def count_class_transitions(word: str) -> int:
    """Count the changes between digits, upper-case and lower-case letters in `word`."""
    classes = [(char.isdigit(), char.isupper()) for char in word if char.isalnum()]
    return sum(previous != current for previous, current in pairwise(classes))


def _match_text(pattern: re.Pattern[str], text: str, start: int) -> str:
    match = pattern.match(text, start)
    return match[0] if match else ""
