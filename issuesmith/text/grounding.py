"""Checks that the identifiers, numbers and quotations of a text occur in its source."""

import re

MAX_CLAIMS = 200
MAX_CLAIM_LENGTH = 2000

_QUOTATION = re.compile(
    r"""`([^`\n]+)`|"([^"\n]+)"|“([^“”\n]+)”|(?<!\w)['‘]([^'‘’\n]+)['’](?!\w)"""
)
_TERM = re.compile(r"(?:(?<![\w-])--?|(?<![\w./])(?:~?/|[.@#$]))?\w+(?:(?:[./\\:-]+|@)\w+)*")
_EXACT = re.compile(r"[\d_./\\:@#$]|^-|[A-Za-z][A-Z]")
_ABBREVIATIONS = frozenset({"e.g", "i.e", "and/or", "w/o", "n/a", "ok"})


def find_ungrounded_terms(text: str, source: str) -> list[str]:
    """Return the identifiers, names, numbers, versions, paths and quotations that `source` lacks.

    Each claim costs a scan of `source`, so claims past `MAX_CLAIMS` or longer than
    `MAX_CLAIM_LENGTH` count as lacking.
    """
    normalized_source = _normalize_text(source)
    quotations = [match[match.lastindex or 0] for match in _QUOTATION.finditer(text)]
    claims = dict.fromkeys([*quotations, *extract_exact_terms(text)])
    return [
        claim
        for index, claim in enumerate(claims)
        if index >= MAX_CLAIMS
        or len(claim) > MAX_CLAIM_LENGTH
        or not _contains_claim(_normalize_text(claim), normalized_source)
    ]


def extract_exact_terms(text: str) -> list[str]:
    """Return the identifiers, proper names, numbers and paths in `text`."""
    matches = list(_TERM.finditer(text))
    is_title_case = sum(match[0].istitle() for match in matches) > max(2, 0.6 * len(matches))
    terms = []
    for match in matches:
        prefix = text[max(0, match.start() - 3) : match.start()].rstrip(" \"'`([")
        starts_sentence = not prefix or prefix[-1] in ".!?:]-\n"
        for part in _split_compound(match[0]):
            is_name = part.istitle() and len(part) > 1 and not (starts_sentence or is_title_case)
            if (is_name or _EXACT.search(part)) and part.lower() not in _ABBREVIATIONS:
                terms.append(part)
    return terms


def _split_compound(term: str) -> list[str]:
    """Split a compound such as `64-bit` or `non-ASCII`, but not `--dry-run` or `gpt-4`."""
    return term.split("-") if re.fullmatch(r"[A-Za-z0-9]+(?:-[A-Za-z]+)+", term) else [term]


def _normalize_text(text: str) -> str:
    return " ".join(re.sub("[`'’]", " ", text).casefold().split())


def _contains_claim(claim: str, normalized_source: str) -> bool:
    claim = claim.strip(".,…").removesuffix("()")
    if re.match(r"v\d", claim):
        claim = claim[1:]
    if not claim:
        return True
    if claim[0].isdigit():
        lookbehind = r"(?<!\d)(?<!\d\.)"
    else:
        lookbehind = r"(?<![a-z0-9])" if claim[0].isalpha() else ""
    if claim[-1].isdigit():
        lookahead = r"(?!\d)"
    elif claim.isalpha():
        claim, lookahead = claim.removesuffix("s") or claim, r"s?(?![a-z])"
    else:
        lookahead = r"(?![a-z])" if claim[-1].isalpha() else ""
    return claim in normalized_source and bool(
        re.search(lookbehind + re.escape(claim) + lookahead, normalized_source)
    )
