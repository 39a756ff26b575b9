"""Detects whether a report is in English, the only language that the models support."""

import re
from functools import cache
from typing import Any

from issuesmith.issues.schema import ParsedIssue

_CODE_TOKEN = re.compile(r"`[^`]*`|(?<![^\s`])[^\s`/_\\=\d]*+[/_\\=\d]\S*", re.ASCII)
_FUNCTION_WORDS = frozenset(
    "the and it that this with when not but are be have has should would from can if you which "
    "there after does doesn't don't to of for".split()
)
_SAMPLE_LENGTH = 3000
_MIN_WORD_COUNT = 6


def is_english(report: ParsedIssue) -> bool:
    """Return whether the prose of `report` is English, or too short to classify."""
    blocks = report.get_blocks("description", "observed", "expected", "steps", "proposal", "other")
    prose = " ".join(block.text for block in blocks if block.kind != "code")[:_SAMPLE_LENGTH]
    prose = _CODE_TOKEN.sub(" ", re.sub(r"([^\x00-\u024f]+)", r" \1 ", prose))
    words = re.findall(r"[a-z\u00df-\u024f']+", prose.lower())
    non_latin_count = sum(char.isalpha() and char > "\u024f" for char in prose)
    if non_latin_count > max(3, len(words)):
        return False
    if len(words) < _MIN_WORD_COUNT or sum(w in _FUNCTION_WORDS for w in words) > len(words) / 10:
        return True
    language, probability = _load_language_identifier().classify(" ".join(words))
    return bool(language == "en" or probability < 0.9)


@cache
def _load_language_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
