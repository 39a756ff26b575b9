"""Recognizes the wording with which a reporter calls a version unaffected.

Labelled reports rarely name such a version, so the model alone would often show it as failing.
"""

import re

from issuesmith.issues.working_versions import END_IN_TIME

# The probabilities that each kind of wording stands for.
STATED_WORKING = 1.0
POSSIBLY_WORKING = 0.4
MAX_CUE_DISTANCE = 60

_CLAUSE_BOUNDARY = re.compile(
    r"(?i);|, (?:where|which)\b"
    r"|\b(?:but|however|whereas|while|although|though|until|unlike|and now)\b"
    r"|\band (?=(?:\w+ )?(?:fail|break|broke|crash|not\b|does ?n))|, (?=\w+ (?:fails|breaks|does))"
)
_SUCCESS = re.compile(
    r"(?i)\b(?:work(?:s|ed)(?! around)|(?:was|is|were|are|it['’]s) working|normally|fine"
    r"|pass(?:es|ed)"
    r"|succeed(?:s|ed)|unaffected|used to|(?:behave[sd]|runs?|ran) (?:correctly|as expected))\b"
)
_ABSENT_FAULT = re.compile(
    r"(?i)(?:\bnot|n['’]t|\bnever) (?:\w+ )?(?:happen|occur|affected|reproduc|present|an issue"
    r"|the case|a problem|have th\w+ (?:issue|problem|bug)|fail|crash)"
    r"|\b(?:no|without) (?:\w+ )?(?:issue|problem|error)s?\b"
)
_FAILURE = re.compile(
    r"(?i)\b(?:not|non? longer|incorrectly|never|stop\w*|fail\w*|broke\w*|breaks?|crash\w*|still"
    r"|same|neither"
    r"|cannot|should|would|(?<!as )expect\w*|if)\b|n['’]?t\b"
)
_HYPOTHESIS = re.compile(r"(?i)\b(?:should|would|(?<!as )expect\w*|if)\b")
_FIRST_FAILING = re.compile(
    r"(?i)\b(?:since|after|before|prior to|(?:upgrad|updat)\w+ (?:\S+ ){0,3}to)\W+(?:\S+\W+){0,2}$"
)
_DOWNGRADE = re.compile(
    r"(?i)\b(?:downgrad\w+|revert\w*|pinn\w+|(?:roll|go|went|switch)\w* back)\b(?: \S+){0,3} to"
    r"\W+(?:\S+\W+){0,2}$"
)
_UPGRADE_SOURCE = re.compile(
    r"(?i)\b(?:upgrad|updat|migrat|mov|switch|bump)\w+ (?:\S+ ){0,3}from\W+(?:\S+\W+){0,2}$"
    r"|\b(?:not (?:in|on|with)|was using|previously|(?:started|began) after|as (?:it"
    r"|they) (?:does|did|was) in"
    r"|regression (?:from|compared to)|(?:introduced|broke"
    r"|changed) (?:\w+ ){0,2}between)\W+(?:\S+\W+){0,2}$"
)
_UPGRADE_ARROW = re.compile(r" ?(?:->|→) ?v?\d")
# At the end of a sentence, "going back to 1.2" dates the fault and describes no downgrade.
_EARLIEST_FAILING = re.compile(r"(?i)\bgo(?:es|ing) (?:\w+ ){0,3}back to\W+(?:\S+\W+){0,2}$")
_FIX_RELEASE = re.compile(r"(?i)\b(?:fixed|resolved|solved) (?:in|by|with)\W+(?:\S+\W+){0,2}$")
_END_IN_TIME = re.compile(END_IN_TIME, re.IGNORECASE)


def score_wording(sentence: str, start: int, end: int) -> float:
    """Return how surely `sentence` says that the version at `start:end` works, from 0 to 1."""
    before = _CLAUSE_BOUNDARY.split(sentence[:start])[-1]
    after = _CLAUSE_BOUNDARY.split(sentence[end:])[0]
    if _END_IN_TIME.search(sentence) or _FIX_RELEASE.search(before):
        return POSSIBLY_WORKING
    if _EARLIEST_FAILING.search(before) and not re.search(r"\w", sentence[end:]):
        return 0
    if _DOWNGRADE.search(before):
        remainder = _ABSENT_FAULT.sub("", sentence[end:])
        return POSSIBLY_WORKING if _FAILURE.search(remainder) else STATED_WORKING
    is_target = re.search(r"\d\W* (?:to|and) \W*$", before)
    if (_UPGRADE_SOURCE.search(before) and not is_target) or _UPGRADE_ARROW.match(after):
        return POSSIBLY_WORKING
    clause = f"{before[-MAX_CUE_DISTANCE:]} {after[:MAX_CUE_DISTANCE]}"
    whole_clause = f"{before} {after}"
    is_success = _SUCCESS.search(clause) and not _FAILURE.search(
        _ABSENT_FAULT.sub("", whole_clause)
    )
    if is_success or (_ABSENT_FAULT.search(clause) and not _HYPOTHESIS.search(whole_clause)):
        return 0 if _FIRST_FAILING.search(before) else STATED_WORKING
    return 0
