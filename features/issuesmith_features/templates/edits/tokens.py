"""Tokenizes an edit request, and extracts the features that training and inference share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from issuesmith_features.templates.planning.catalog import find_kind, find_topic

SEPARATORS = frozenset({",", "and", "but", "plus", "then", "-", ":", "&"})

_TOKEN = re.compile(
    r"""(?P<URL>https?://[^\s<>"“”`]*[^\s<>"“”`.,;:!?)])"""
    r"""|(?P<QUOTE>["“][^"“”]*["”]|(?<!\w)['‘].{1,500}?['’](?!\w))"""
    r"|(?P<CODE>`[^`]*`)|(?P<BRACKETS>\[[^\[\]]*\])|(?P<MENTION>@[\w/-]+)"
    r"|(?P<NUMBER>\d+(?:\.\d+)*\b(?![\w-]|\.\w))|(?i:e\.g\.|i\.e\.)"
    r"|(?:(?<!\S)\.)?\w+(?:(?:[-./:+@]|['’](?!s\b))\w+)*[+#]*|['’]s\b|\S"
)
_NORMALIZED_PUNCTUATION = str.maketrans("’–—", "'--")
_NEGATION = re.compile(r"not|never|dont|cannot|\w+n't")
_MAX_FIELD_NAME_TOKENS = 4


@dataclass(frozen=True)
class Token:
    """`word` is the lowercase text, or a class such as `URL`. The offsets index the request."""

    word: str
    start: int
    end: int
    is_capitalized: bool


def tokenize_request(text: str) -> list[Token]:
    return [
        Token(
            match.lastgroup or match[0].lower().translate(_NORMALIZED_PUNCTUATION),
            *match.span(),
            is_capitalized=match[0][0].isupper(),
        )
        for match in _TOKEN.finditer(text.replace("->", "→ "))
    ]


def extract_boundary_features(clause: Sequence[Token], remainder: Sequence[Token]) -> list[str]:
    """Describe the separator that starts `remainder`, after the tokens of `clause`."""
    previous = ["^", "^", *(token.word for token in clause)]
    separator, *following = [*(token.word for token in remainder), "$", "$", "$"]
    end = next(i for i, word in enumerate(following) if word in SEPARATORS or word == "$")
    return [
        "bias",
        f"separator={separator}",
        f"previous={previous[-1]}",
        f"previous={previous[-1]} {separator}",
        f"next={following[0]}",
        f"next={separator} {following[0]}",
        f"next={following[0]} {following[1]}",
        f"next={following[0]} {following[1]} {following[2]}",
        f"last={following[end - 1]}",
        f"previous={previous[-1]} last={following[end - 1]}",
        f"length={min(len(clause), 6)}",
        f"next_length={min(end, 5)}",
        *(f"clause={word}" for word in previous[2:]),
        *(f"rest={word}" for word in following[:end]),
    ]


def extract_action_features(tokens: Sequence[Token]) -> list[str]:
    """Return unigrams, stems and bigrams. Those after a negation are distinct features."""
    words = ["not" if _NEGATION.fullmatch(token.word) else token.word for token in tokens]
    classes = [name or word for word, name in zip(words, _get_word_classes(words), strict=True)]
    negation_index = words.index("not") if "not" in words else len(words)
    marked = [f"not_{w}" if i > negation_index else w for i, w in enumerate(words)]
    sequences = (["^", *marked, "$"], ["^", *classes, "$"])
    return [
        "bias",
        *marked,
        *(f"early={word}" for word in marked[:4]),
        *(f"stem={word[:4]}" for word in words if len(word) > 3),
        *(f"{first} {second}" for items in sequences for first, second in pairwise(items)),
    ]


def extract_token_features(tokens: Sequence[Token], action: str) -> list[list[str]]:
    """Return each token's features, except those that depend on the previous tags."""
    words = ["^", "^", *(token.word for token in tokens), "$", "$"]
    classes = ["", "", *_get_word_classes(words[2:-2]), "", ""]
    return [
        [
            f"action={action}",
            f"word={words[index]}",
            f"previous={words[index - 1]}",
            f"next={words[index + 1]}",
            f"previous={words[index - 2]} {words[index - 1]}",
            f"next={words[index + 1]} {words[index + 2]}",
            f"pair={words[index - 1]} {words[index]} _",
            f"pair=_ {words[index]} {words[index + 1]}",
            f"{action} word={words[index]}",
            f"{action} previous={words[index - 1]}",
            f"{action} next={words[index + 1]}",
            f"classes={classes[index - 1]} {classes[index]} {classes[index + 1]}",
            f"capitalized={token.is_capitalized and index > 2}",
        ]
        for index, token in enumerate(tokens, 2)
    ]


def extract_history_features(tags: Sequence[str], word: str, action: str) -> list[str]:
    """Describe the `tags` of the tokens before `word`."""
    previous = tags[-1] if tags else "^"
    return [
        f"tag={previous}",
        f"tag={previous} word={word}",
        f"{action} tag={previous}",
        f"{action} tag={previous} word={word}",
        f"{action} tag={previous} seen={' '.join(sorted(set(tags)))}",
    ]


def _get_word_classes(words: Sequence[str]) -> list[str]:
    """Mark the words that are part of a catalog field's name, or that name a kind of form."""
    classes = ["KIND" if _is_kind(word) else "" for word in words]
    for start in range(len(words)):
        for end in range(start + 1, min(start + _MAX_FIELD_NAME_TOKENS, len(words)) + 1):
            if _is_field_name(" ".join(words[start:end])):
                classes[start:end] = ["FIELD"] * (end - start)
    return classes


@lru_cache(maxsize=4096)
def _is_kind(word: str) -> bool:
    return find_kind(word) is not None


@lru_cache(maxsize=65536)
def _is_field_name(phrase: str) -> bool:
    return find_topic(phrase) is not None
