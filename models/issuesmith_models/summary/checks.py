"""Validation of generated titles."""

import re
from itertools import pairwise

from issuesmith.issues.extraction import describes_success
from issuesmith.text.grounding import find_ungrounded_terms
from issuesmith.text.redaction import REDACTED, redact_secrets
from issuesmith.text.tokenization import get_content_stems, split_sentences, split_words

MIN_WORDS, MAX_WORDS = 3, 22
MIN_SOURCE_OVERLAP = 0.6

_VERSION = re.compile(r"(?<!\d)\d+(?:\.\d+)+")
_BLAMED_VERSION = re.compile(rf"(?i)\b(?:with|in|on|since) (?:\w+ )?v?({_VERSION.pattern})")
_PASTE = re.compile(
    r"`(?:from \S+ )?import |^URL\b|(?:[(\"']|: )URL\b|\[\d+m|^(?:`[^` ]* [^`]*` ?)+$"
)
_DANGLING = re.compile(
    r"(?i)(\b(a|an|the|and|or|but|of|because|than|if|when|instead)|[,:;(-]|\.\.\.)$"
    r"|\bfor url$|\bthe following( \w+)?$|[ (]\.\.\.[ >]"
)
# Words that any title may use: they do not distinguish issues.
_GENERIC_WORDS = frozenset(
    "a able about add after allow an and any are as at be bug but by can cannot could describe "
    "description do does doesn don error fail failed fails feature fix for from get has have how "
    "i if in is isn issue it like make my new no not of on or please possible problem question "
    "reproduce request s should something steps support t that the there this to unable use "
    "using way what when while why will with without work working works".split()
)


def normalize_summary(title: str) -> str:
    """Return `title` in sentence case, without a final period. Identifiers keep their case."""
    title = " ".join(title.split())
    title = title if title.endswith("..") else title.removesuffix(".")
    first_word = title.partition(" ")[0]
    return title[0].upper() + title[1:] if first_word.lower() in _GENERIC_WORDS else title


def get_rejection_reason(title: str, source: str) -> str | None:
    """Return why `title` is invalid for the text `source`, or None."""
    if not MIN_WORDS <= len(title.split()) <= MAX_WORDS:
        return "too short or too long"
    if _DANGLING.search(title) or _has_unbalanced_delimiters(title):
        return "cut off"
    if _has_repeated_bigram(title.lower().split()):
        return "repeats itself"
    specific_stems = get_content_stems(
        " ".join(word for word in split_words(title) if word not in _GENERIC_WORDS)
    )
    if len(specific_stems) < 2:
        return "too general"
    if REDACTED in title or redact_secrets(title) != title:
        return "speaks of a secret"
    if find_ungrounded_terms(title, source):
        return "states what the report does not"
    if _PASTE.search(title):
        return "is pasted code"
    if any(_is_reported_working(version, source) for version in _BLAMED_VERSION.findall(title)):
        return "blames a version that works"
    if len(specific_stems & get_content_stems(source)) < MIN_SOURCE_OVERLAP * len(specific_stems):
        return "strays from the report's words"
    return None


def _is_reported_working(version: str, source: str) -> bool:
    clauses = (c for text in split_sentences(source) for c in re.split(r"\b(?:but|while)\b", text))
    version_clauses = [clause for clause in clauses if version in _VERSION.findall(clause)]
    return bool(version_clauses) and all(map(describes_success, version_clauses))


def _has_unbalanced_delimiters(title: str) -> bool:
    return any(title.count(a) != title.count(b) for a, b in ("()", "[]", "{}")) or any(
        title.count(mark) % 2 for mark in '`"'
    )


def _has_repeated_bigram(words: list[str]) -> bool:
    pairs = [
        pair for pair in pairwise(words) if _GENERIC_WORDS.isdisjoint(pair) or pair[0] == pair[1]
    ]
    return len(set(pairs)) < len(pairs) or any(a == b for a, b in pairs)
