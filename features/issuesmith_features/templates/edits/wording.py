"""Converts a request's arguments into text for reporters, and rejects unsafe text."""

import re

from issuesmith.templates.validation.rules import FORBIDDEN_LABEL
from issuesmith_features.templates.edits.schema import EditRejectedError

_QUESTION_REWRITES = (
    (r"(?:whether|if) you (are|were|have|can|did|would|will)\b", r"\1 you"),
    (r"(?:whether|if) you(?= (?:already |also )?\w+[^e]ed\b)", "have you"),
    (r"(?:whether|if) you\b", "do you"),
    (r"(?:whether|if) (it|this|there|(?:an?|the|your) \w+(?: \w+)?) (is|was|has|can)\b", r"\2 \1"),
    (r"(?:whether|if) (it|this|the \w+) ((?:still |also |only )?\w+)s\b", r"does \1 \2"),
)
_CONTRACTIONS = {"re": " are", "ve": " have", "d": " would", "ll": " will"}
_PRONOUNS = {
    "you": {"they": "you", "their": "your", "themselves": "yourself"},
    "I": {
        "they are": "I am",
        "they were": "I was",
        "they": "I",
        "their": "my",
        "themselves": "myself",
    },
}
# A label or option is copied into every issue, so mentions, references and markup are rejected.
_PLAIN_TEXT = re.compile(
    r"(?!.*(?:\bGH-\d|www\.|//))\.?[^\W_](?:[\w .,:()/+'’?!=-]|(?<= )&(?= )|(?<=[CF])#(?!\d))*",
    re.IGNORECASE,
)
_SECRET = re.compile(
    r"\b(secrets?|credentials?|passphrases?|token$"
    r"|(api|access|auth|private|ssh|licen[cs]e) (key|token)s?)\b|\.env\b",
    re.IGNORECASE,
)
MAX_LABEL_LENGTH = 80


def format_label(name: str) -> str:
    """Return the label for `name`: "whether they use a VPN" becomes "Do you use a VPN?"."""
    name = re.sub(r"(?i)\b(it)['’]s\b", r"\1 is", replace_pronouns(name, "you"))
    for pattern, replacement in _QUESTION_REWRITES:
        question, count = re.subn(f"^{pattern}", replacement, name, flags=re.IGNORECASE)
        if count:
            return capitalize_text(question) + "?"
    return capitalize_text(re.sub(r"^version of (?:the |your )?(.+)", r"\1 version", name))


def format_sentence(text: str, clause: str) -> str:
    """Return `text` as a sentence for reporters. Text that `clause` quotes stays exact."""
    if re.search(r"<[!/\w]|!\[", re.sub(r"`[^`]*`", "", text)):
        raise EditRejectedError("the text must not contain HTML or images")
    if is_quoted(text, clause):
        return text
    text = re.sub(r"^(not|never) to ", lambda m: "do not " if m[1] == "not" else "never ", text)
    # "they" can be a plural noun's pronoun, as in "logs help, and they are safe to share".
    if not re.search(r"s\b.{0,500} they\b", text):
        text = replace_pronouns(text, "you")
    return capitalize_text(text) + "." * (text[-1] not in ".!?")


def is_quoted(text: str, clause: str) -> bool:
    return bool(re.search(rf"""["“'‘]{re.escape(text)}["”'’]""", clause))


def replace_pronouns(text: str, person: str) -> str:
    """Replace the third person plural in `text` with `person`, which is "you" or "I"."""
    text = re.sub(r"\bthey['’](re|ve|d|ll)\b", lambda m: f"they{_CONTRACTIONS[m[1]]}", text)
    pronouns = _PRONOUNS[person]
    return re.sub(rf"\b(?:{'|'.join(pronouns)})\b", lambda match: pronouns[match[0]], text)


def capitalize_text(text: str) -> str:
    """Capitalize `text`, unless its first word is a name such as `iOS` or `values.yaml`."""
    first_word = text.split(" ")[0]
    is_name = first_word != first_word.lower() or re.search(r"[._:]\S|\d", first_word)
    return text if is_name else text[:1].upper() + text[1:]


def check_plain_text(text: str, max_length: int = MAX_LABEL_LENGTH) -> str:
    """Return `text`. Raises EditRejectedError if it is too long or has markup."""
    masked = re.sub(r"`([^`]*)`", lambda span: re.sub(r"[~$]|^\W", "x", span[1]), text)
    if len(text) > max_length or not _PLAIN_TEXT.fullmatch(masked):
        raise EditRejectedError(f"the text must be up to {max_length} characters of plain words")
    return text


def check_label(label: str) -> str:
    """Return `label`. Raises EditRejectedError if it has markup or asks for a secret."""
    if FORBIDDEN_LABEL.search(label) or _SECRET.search(label):
        raise EditRejectedError("a public form must not ask for secrets")
    return check_plain_text(label)
