"""Decides whether an issue needs a better title, and validates the generated one."""

import re

from issuesmith.issues.extraction import extract_sentences
from issuesmith.issues.schema import Issue, ParsedIssue
from issuesmith.text.grounding import find_ungrounded_terms
from issuesmith.text.redaction import REDACTED, redact_secrets
from issuesmith.text.tokenization import get_content_stems, split_words

MIN_SPECIFIC_STEM_COUNT = 2
# A script without spaces has few words, so a title of this many characters is always kept.
MAX_VAGUE_TITLE_LENGTH = 45

_TAG = re.compile(r"\[[^\[\]]{0,25}\]")
_GENERIC_STEMS = get_content_stems(
    "a an the this that it my me i is are does doesn don not no cannot can t won with in on for of "
    "to and bug bugs issue issues error errors problem problems trouble help need needed please "
    "pls plz question doubt urgent fix broken broke fail fails failed failure crash crashes "
    "crashing work works working wrong weird strange something anything nothing feature request "
    "report suggestion idea enhancement new title untitled hi hello asap app getting got get having"
)
_NEGATED_PHRASE = re.compile(r"(?i)(?:n['’]t|\b(?:not|never|cannot|no longer))((?: \S+){1,2})")


def is_vague_title(issue: Issue) -> bool:
    """Return whether the title names at most one thing besides the project and generic words."""
    title = _TAG.sub(" ", issue.title).strip()
    stems = get_content_stems(title) - _GENERIC_STEMS - get_content_stems(issue.repo)
    is_latin = all(word.isascii() for word in split_words(title))
    return is_latin and len(title) < MAX_VAGUE_TITLE_LENGTH and len(stems) < MIN_SPECIFIC_STEM_COUNT


def validate_generated_text(text: str | None, issue: Issue, report: ParsedIssue) -> str | None:
    """Return `text`, or None if it has a secret, a term that `issue` lacks, or a lost negation."""
    line = " ".join((text or "").split())
    is_invalid = (
        not line
        or REDACTED in redact_secrets(line)
        or find_ungrounded_terms(line, issue.visible_text)
        or _drops_negation(line, report)
    )
    return None if is_invalid else line


def _drops_negation(line: str, report: ParsedIssue) -> bool:
    """Detect "SSO fails" where the most similar sentence has "SSO does not fail"."""
    stems = get_content_stems(line)
    sentences = extract_sentences(report.get_blocks())
    source = max(sentences, key=lambda text: len(stems & get_content_stems(text)), default="")
    negated_stems = {
        stem
        for phrase in _NEGATED_PHRASE.findall(source)
        for stem in get_content_stems(phrase.split()[0])
    }
    is_negative = _NEGATED_PHRASE.search(line) or re.search(r"(?i)\b(?:unable|fail\w*) to\b", line)
    return bool(stems & negated_stems) and not is_negative
