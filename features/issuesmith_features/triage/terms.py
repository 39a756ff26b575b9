"""Turns an issue's text into hashed terms and fingerprints, so that no text is stored."""

import hashlib
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from issuesmith.text.tokenization import get_content_stems, is_common_word
from issuesmith_features.triage.text import IssueText

# A term is a uint32: a 24-bit hash above these flags.
FLAG_BITS = 8
BODY_COUNT = 0b11  # Occurrences in the body, capped at 3.
IN_TITLE = 1 << 2
IN_PROSE = 1 << 3
IN_ERROR = 1 << 4
IN_CODE = 1 << 5
IS_COMMON = 1 << 6
IS_COMPOUND = 1 << 7  # An identifier of several words.

MAX_TERM_COUNT = 160
MAX_PROSE_TERM_COUNT = 90
MAX_CONTEXT_TERM_COUNT = 32
MAX_SCANNED_LENGTH = 6000

_TOKEN = re.compile(r"[\u3040-\u9fff]+|[^\W\u3040-\u9fff]+(?:(?:\.|::|-)[^\W\u3040-\u9fff]+)*")
_SHORT_NUMBER = re.compile(r"(?<![\w.])\d\d?(?!\.?\w)")
_URL_PREFIX = re.compile(r"https?://[^\s/]*")
_ADDRESS = re.compile(r"(?i)0x[0-9a-f]{5,}|\b(?=[a-f]*\d)[0-9a-f]{12,}\b")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_VARIABLE_PART = re.compile(r"(?:[A-Za-z]:)?(?:[\w.~-]{0,255}[/\\])+|0x[0-9a-f]+|\b\d+\b")

type Terms = NDArray[np.uint32]


def extract_terms(text: IssueText) -> Terms:
    """Return at most `MAX_TERM_COUNT` terms, sorted by hash. Earlier fields have priority."""
    # Short numbers are noise in a body, but in a title they distinguish "part 1" from "part 2".
    flags = {hash_term(n): IN_TITLE | IS_COMMON for n in _SHORT_NUMBER.findall(text.title)}
    body_counts: Counter[int] = Counter()
    for field, field_flag, max_new_count in (
        (text.title, IN_TITLE, MAX_TERM_COUNT),
        (text.error_line, IN_ERROR, MAX_TERM_COUNT),
        (text.prose, IN_PROSE, MAX_PROSE_TERM_COUNT),
        (text.code, IN_CODE, MAX_TERM_COUNT),
    ):
        limit = min(MAX_TERM_COUNT, len(flags) + max_new_count)
        for term_hash, kind_flags in _scan_terms(field):
            if term_hash in flags or len(flags) < limit:
                flags[term_hash] = flags.get(term_hash, 0) | kind_flags | field_flag
                body_counts[term_hash] += field_flag in (IN_PROSE, IN_CODE)
    return np.array(
        sorted(
            term_hash << FLAG_BITS | term_flags | min(body_counts[term_hash], BODY_COUNT)
            for term_hash, term_flags in flags.items()
        ),
        np.uint32,
    )


def extract_context_terms(text: IssueText) -> Terms:
    """Return terms that identify the issue's template and platform, which predict its labels."""
    hashes = [hash_term(line.strip()) for line in text.template_lines]
    hashes += [term_hash for term_hash, _ in _scan_terms(text.environment)]
    unique = islice(dict.fromkeys(hashes), MAX_CONTEXT_TERM_COUNT)
    return np.array([term_hash << FLAG_BITS for term_hash in unique], np.uint32)


def compute_term_weights(terms: Terms) -> NDArray[np.float32]:
    """Return each term's saturated frequency, in which the title counts double."""
    counts = (terms & BODY_COUNT) + 2 * (terms & IN_TITLE > 0) + (terms & IN_ERROR > 0)
    weights: NDArray[np.float32] = (1 + np.log(counts)).astype(np.float32)
    return weights


def hash_term(term: str) -> int:
    """Return the 24-bit hash of a term."""
    return zlib.crc32(term.encode(errors="replace")) >> FLAG_BITS


def fingerprint_error(error_line: str) -> int:
    """Hash an error line without its directories, addresses and numbers. No line gives 0."""
    return fingerprint_text(_VARIABLE_PART.sub(" ", error_line.casefold()))


def fingerprint_text(text: str) -> int:
    """Hash the words of `text` to 63 bits, ignoring case and punctuation. No words give 0."""
    words = " ".join(re.findall(r"\w+", text.casefold()))
    return int.from_bytes(hashlib.sha256(words.encode()).digest()[:8]) >> 1 if words else 0


def _scan_terms(field: str) -> Iterator[tuple[int, int]]:
    field = _ADDRESS.sub(" ", _URL_PREFIX.sub(" ", field[:MAX_SCANNED_LENGTH]))
    for token in _TOKEN.findall(field):
        yield from _split_token(token[:120])


@lru_cache(maxsize=20_000)
def _split_token(token: str) -> tuple[tuple[int, int], ...]:
    """Return (hash, flags) of each stem in `token`, and of each identifier in it as a whole."""
    if "\u3040" <= token[0] <= "\u9fff":  # These scripts have no spaces between words.
        return tuple((hash_term(first + second), 0) for first, second in pairwise(token))
    terms = []
    names = re.split(r"\.|::", token)
    if len(names) > 1:
        terms.append((hash_term(token.casefold()), IS_COMPOUND))
    for name in islice(names, 8):
        words = re.findall(r"[^\W\d_]+|\d+", _CAMEL_CASE_BOUNDARY.sub(" ", name).casefold())
        if len(words) > 1:
            terms.append((hash_term("".join(words)), IS_COMPOUND))
        for word in words:
            if len(word) > (2 if word.isdigit() else 1):
                terms += [
                    (hash_term(stem), IS_COMMON * is_common_word(word))
                    for stem in get_content_stems(word)
                ]
    return tuple(terms)
