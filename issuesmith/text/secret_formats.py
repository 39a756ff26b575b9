"""Finds secrets that their own format identifies: private keys, tokens and e-mail addresses."""

import re
from collections.abc import Iterator
from functools import cache

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.plugins.base import RegexBasedDetector

from issuesmith.text.secret_values import (
    MAX_EXAMINED_LENGTH,
    UNSPACED_SCRIPTS,
    Span,
    count_class_transitions,
)

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:\s++|\\n|[\w+/=]{16,}+"
    r"|[A-Z][\w-]{0,20}: [\w,.-]++|[\w+/=]++(?=(?:\s"
    r"|\\n)*+-----END))*+(?:-----END [A-Z ]{1,50}-----)?"
)
_LETTER = rf"[^\W_{UNSPACED_SCRIPTS}]"
_EMAIL_ADDRESS = re.compile(
    rf"(?<!{_LETTER})(?<![_.+-])(?!git@)(?:{_LETTER}|[_.+-]|'(?<=\w')(?=\w)){{1,64}}+(?:[@＠]|%40)"
    rf"(?!\dx\.|v?\d+\.\d)(?:(?:{_LETTER}|-){{1,63}}+\.){{1,6}}"
    rf"[^\W\d_{UNSPACED_SCRIPTS}]{{2,24}}+(?!{_LETTER}|[_(])"
)
# systemd units, file names and SSH algorithms have the syntax of an address.
_NON_ADDRESS = re.compile(
    r"\.(?:service|socket|timer|target|mount|slice|scope|device|path|png|jpe?g|svg|js|ts|json"
    r"|ya?ml|conf|log|txt|tgz|dll)$|[-\d].{0,64}@(?:openssh\.com|libssh\.org)$"
)
_TOKEN_CANDIDATE = re.compile(
    r"(?<![A-Za-z0-9_+-])(?:SG\.|ya29\.|hv[sb]\."
    r"|\d{8,10}:)?[A-Za-z0-9_+-]{16,}+(?:\.[A-Za-z0-9_+-]{6,}+){0,2}={0,2}"
)
_BASE64 = re.compile(r"(?<![A-Za-z0-9_+/.-])[A-Za-z0-9+/]{40,}+={0,2}")
# Vendor prefixes that detect-secrets lacks, or matches only at the exact token length.
_VENDOR_PREFIX = re.compile(
    r"(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|hf_|gsk_|xai-|npm_|pypi-|lsv2_|SG\."
    r"|AIza|xox[a-z]-|xapp-|whsec_|dckr_pat_|tvly-|shp[a-z]{2}_|do[opr]_v1_|eyJ|ya29\.|hv[sb]\."
    r"|GOCSPX-|glsa_|sntry[su]_|sbp_|lin_api_|pplx-|r8_|ntn_|PMAK-|AGE-SECRET-KEY-)"
    r"(?=[\w-]*(?:[A-Z0-9]|[a-z]{20}))[\w-]{16}"
)
# Without the name before it, a hexadecimal string may be a commit, a checksum or an ID.
_NAMED_HEXADECIMAL = re.compile(
    r"(?i)(?:key|token|secret)\b[^\n]{0,24}?(?<![0-9a-z])"
    r"([0-9a-f]{32,}+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
)
# These detectors match context or ordinary identifiers, not a token format.
_EXCLUDED_DETECTORS = {"ArtifactoryDetector", "IPPublicDetector", "JwtTokenDetector"}


def find_private_keys(text: str) -> Iterator[Span]:
    """Yield the span of each PEM private key, including a truncated one."""
    return (match.span() for match in _PRIVATE_KEY.finditer(text))


def find_email_addresses(text: str) -> Iterator[Span]:
    """Yield the span of each e-mail address."""
    if re.search("[@＠]|%40", text):
        for match in _EMAIL_ADDRESS.finditer(text):
            if not _NON_ADDRESS.search(match[0]):
                yield match.span()


def find_tokens(text: str) -> Iterator[Span]:
    """Yield the span of each string that has a vendor's token format or looks random."""
    yield from (match.span(1) for match in _NAMED_HEXADECIMAL.finditer(text))
    yield from (match.span() for match in _BASE64.finditer(text) if _is_random(match[0]))
    yield from (match.span() for match in _TOKEN_CANDIDATE.finditer(text) if _is_token(match[0]))


def _is_token(word: str) -> bool:
    # Some vendor patterns take quadratic time, so their input is bounded.
    word = word[:MAX_EXAMINED_LENGTH]
    if _VENDOR_PREFIX.match(word) or any(
        pattern.match(word) for pattern in _load_vendor_patterns()
    ):
        return True
    return any(len(part) >= 24 and _is_random(part) for part in re.split(r"[.:]", word))


def _is_random(word: str) -> bool:
    """Whether `word` changes character class more often than an identifier does."""
    has_all_classes = all(re.search(pattern, word) for pattern in (r"\d", "[a-z]", "[A-Z]"))
    subword_length = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}", word)))
    if not has_all_classes or subword_length > 0.62 * len(word) or re.match("_+Z", word):
        return False
    return count_class_transitions(word) >= 0.45 * len(word)


@cache
def _load_vendor_patterns() -> tuple[re.Pattern[str], ...]:
    detector_classes: list[type] = [*get_mapping_from_secret_type_to_class().values()]
    return tuple(
        pattern
        for detector_class in detector_classes
        if issubclass(detector_class, RegexBasedDetector)
        and detector_class.__name__ not in _EXCLUDED_DETECTORS
        for pattern in detector_class().denylist
    )
