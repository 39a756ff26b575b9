"""Deletes greetings, filler and pointers to material that a summary does not show.

Every edit is a deletion of a fixed phrase, so a negation, a condition or an alternative stays.
"""

import re

from issuesmith.text.tokenization import is_common_word

_GREETING = re.compile(
    r"(?i)^(?:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening|day))"
    r"(?: (?:there|all|everyone|everybody|team|guys|folks|\S+ team|@\S+))?(?:\s*[,!.:–-]+\s*"
    r"| (?=I\b))"
)
_FILLER = re.compile(
    r"(?i)^(?:(?:however|also|additionally|in addition|furthermore|moreover|basically|essentially"
    r"|unfortunately|interestingly|actually|anyway|finally|first(?:ly)?|second(?:ly)?|so|well|ok"
    r"|btw|by the way|fyi|fwiw|specifically|in short|in summary|in other words|that said|now"
    r"|as you can see|as (?:shown|seen|mentioned|described|noted) (?:above|below)|of course), "
    r"|(?:but|and|also|however|so(?! (?:far|that|long|many|much)\b)|(?:please )?note that"
    r"|for some reason,?|as you can see) )+"
)
_PLACEHOLDER = re.compile(r"(?i)(?:(?<!\s)\s+)?\[(?:image|video|screenshot)\]")
_URL = r"https?://[^\s()]+"
_LONG_URL = re.compile(r"https?://[^\s`\"')]{55,}(?<![.,:;])")
_PARENTHETICAL_REFERENCE = re.compile(
    rf"(?i) \((?:(?:see|e\.g\.,?|cf\.?|from|ref:?) )?{_URL}\)"
    r"|,? \((?:see|as shown|shown|as in|like|notably)\b[^()]{0,40}\b(?:below|above|here|attached"
    r"|screenshots?)\)"
    rf"|(?:[,:;]| -)(?: see)? {_URL}$|,? as (?:shown|seen|described|you can see) (?:below|above)"
)
_TRAILING_POINTER = re.compile(
    r"(?i)[,;]? \(?(?:for (?:example|instance)|e\.?g\.?|i\.e\.?|as (?:follows|below)"
    r"|(?:something )?like (?:this|so|below)|see (?:below|here|(?:the )?(?:\w+ )?(?:screenshot"
    r"|image|log)s?)"
    r"|as (?:shown|seen) (?:here|in the \w+(?: \w+)?)"
    r"|(?:with|giving|showing|due to) (?:the following|the below|this)(?: \w+){0,3}"
    r"|with(?: (?:an?|the))?(?: (?:error|exception|message))*)\)?$"
)
_ERROR_NOUN = r"(?:\w+ )?(?:error|exception|crash|panic|failure|warning)(?: message)?\b"
_ERROR_POINTER = re.compile(
    rf"(?i)\bthe (?:(?:following|below|above) {_ERROR_NOUN}|{_ERROR_NOUN} (?:below|above)\b)"
)


def trim_sentence(text: str, *, keep_connective: bool = False) -> str:
    """Delete a greeting, an image placeholder a link in an aside and a long URL.

    With `keep_connective`, a leading "However," stays, for a sentence shown after its predecessor.
    """
    text = _LONG_URL.sub("…", _PARENTHETICAL_REFERENCE.sub("", _PLACEHOLDER.sub("", text)))
    text = _GREETING.sub("", text.strip())
    trimmed = text if keep_connective else _FILLER.sub("", text)
    return _capitalize_first(trimmed)


def trim_pointer(text: str) -> str:
    """Delete the colon and the phrase with which `text` introduces a block that is not shown."""
    return _TRAILING_POINTER.sub("", text.rstrip(" :：,."))


def trim_error_pointer(text: str) -> str:
    """Turn "the following error" into "the error", for a comment that shows the error line."""
    return _ERROR_POINTER.sub(
        lambda match: re.sub(r"(?i) (?:following|below|above)", "", match[0]), text
    )


def end_sentence(text: str) -> str:
    """Add a period where `text` has no final punctuation."""
    text = text.rstrip(" ,;:：")
    return text if re.search(r"[.!?…。！？][\"”')]?$", text) else f"{text}."


def _capitalize_first(text: str) -> str:
    """Capitalize a leading common word. Any other word may be a case-sensitive name."""
    word = re.match(r"[a-z]+(?=[ ',’])", text)
    return text[0].upper() + text[1:] if word and is_common_word(word[0]) else text
