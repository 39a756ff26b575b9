"""Finds the words that keep a sentence from being understood alone."""

import re
from enum import IntEnum

from issuesmith.text.tokenization import get_content_stems


class Dependency(IntEnum):
    """How much a sentence needs the one before it."""

    NONE = 0
    TOPIC = 1
    """It refers to the issue as a whole ("This started in 2.1"), which the title names."""
    ANTECEDENT = 2


_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^“”]*”")
_UNRESOLVABLE = re.compile(
    r"(?i)\b(?:the|these) following\b|\bfollowing(?: \w+)?$|\bas follows\b|\baforementioned\b"
    r"|\b(?:above|below)\b(?! (?:the|an?|\d|it\b|zero|each|CODE))(?<! and above)(?<! or above)"
    r"(?<! and below)(?<! or below)|\b(?:see|seen|shown|found|described|mentioned) here\b"
    r"|^(?:here(?: is|'s|’s| are)|see|attached|note(?! that|:))\b|\bhere\W*$|\b(?:like"
    r"|is) (?:this|so)\W*$"
    r"|\b(?:step|option|case|point|example) #?\d\b|\b(?:in|see) the (?:screenshot|picture|video)\b"
)
_CONTINUATION = re.compile(
    r"(?i)^(?:or|otherwise|instead(?! of)|alternatively|then|therefore|thus|hence|which|whereas"
    r"|because(?! [^,]+,)|as a result(?! of)|as such|consequently|similarly|likewise|conversely"
    r"|for (?:example|instance)|e\.g|i\.e|that is|that way|this way|in (?:this|that|which) case"
    r"|in contrast|by contrast|on the other hand|after (?:that|this)|afterwards|such(?! as)"
    r"|both(?! \S+ and)"
    r"|neither(?! .* nor)|(?:the )?same|another|the (?:other|second|first) (?:one|option|case))\b"
    r"|\bthe (?:latter|former)\b|\b(?:do|doing|does|did) (?:so|that)\b(?! \w)"
)
_ANTICIPATORY_IT = re.compile(
    r"(?i)\bit(?:['’]s|['’]d| is| was| would| will| might| may| could| should| can"
    r"| seems)?(?: \w+){0,2}"
    r" (?:nice|great|good|useful|helpful|better|best|cool|possible|impossible|hard|difficult|easy"
    r"|easier|necessary|important|clear|unclear|beneficial|convenient|sense|worth|awesome|ideal"
    r"|help"
    r"|valuable|handy|likely|common)\b|\bit (?:seems|appears|looks|turns out|turned out"
    r"|feels)\b(?! to)"
)
_PRONOUN = re.compile(r"(?i)\b(?:it|its|they|them|their)\b")
_DEMONSTRATIVE = re.compile(
    r"(?i)(?:\b(?:this|these|those|that (?:specific|particular|same))|^that)"
    r"\b(?:['’]s)?((?: [\w'’-]+){0,3})"
)
_ISSUE_NOUN = re.compile(
    r"(?i)(?: \w+)? (?:issue|bug|problem|error|crash|behaviou?r|feature|functionality|change"
    r"|request"
    r"|proposal|task|ticket|regression|failure|project|repo|repository|library|package|plugin|tool"
    r"|app|extension|enhancement|capability|moment|time|point|morning|week|exception|warning)s?\b"
)
_ISSUE_VERB = re.compile(
    r"(?i)(?: (?:only|also|still|always|never|is|was|has|does|did|not|\w+n['’]t|seems|appears|to"
    r"|can"
    r"|be|been))* (?:happen|occur|start|began|work|used to|affect|reproduc|regress|caused"
    r"|because|due"
    r"|an? (?:bug|regression)|would|will (?:allow|help|make|enable)|broke)"
)
_VERB_OR_END = re.compile(
    r"(?i)$| (?:is|are|was|were|has|have|does|do|did|can|could|will|would|should|may|might|must"
    r"|\w+n['’]t"
    r"|in|on|to|by|with|for|as|and|or|but|if|when|the|an?|I|we|\w+ly|means|makes|causes|leads"
    r"|results"
    r"|seems|allows|requires|creates|breaks|prevents|works|happens|fails)\b"
)
# A pronoun after this many content words probably has its antecedent in the same sentence.
_ANTECEDENT_STEM_COUNT = 2


def has_unresolvable_reference(text: str) -> bool:
    """Whether `text` points to a block, a link or an image that a summary cannot include."""
    return bool(_UNRESOLVABLE.search(_QUOTED.sub("CODE", text)))


def get_dependency(text: str, context: str) -> Dependency:
    """Classify `text` for a reader who has read only `context`."""
    bare = _ANTICIPATORY_IT.sub("", _QUOTED.sub("CODE NAME", text))
    if _CONTINUATION.search(bare):
        return Dependency.ANTECEDENT
    dependencies = [Dependency.NONE]
    for match in _DEMONSTRATIVE.finditer(bare):
        before, after = bare[: match.start()], match[1]
        if _ISSUE_NOUN.match(after):
            continue
        if not _VERB_OR_END.match(after) and not _ISSUE_VERB.match(bare, match.start(1)):
            is_known = get_content_stems(" ".join(after.split()[:2])) & get_content_stems(
                f"{context} {before}"
            )
            is_far = len(get_content_stems(before)) > 3 * _ANTECEDENT_STEM_COUNT
            dependencies.append(Dependency.NONE if is_known or is_far else Dependency.ANTECEDENT)
        elif len(get_content_stems(before)) <= 2 * _ANTECEDENT_STEM_COUNT:
            # As an object ("I can reproduce this on 2.1"), it is nearly always the issue.
            is_topic = bool(get_content_stems(before) or _ISSUE_VERB.match(bare, match.start(1)))
            dependencies.append(Dependency.TOPIC if is_topic else Dependency.ANTECEDENT)
    pronoun = _PRONOUN.search(bare)
    if pronoun and len(get_content_stems(bare[: pronoun.start()])) < _ANTECEDENT_STEM_COUNT:
        is_object = re.match(r"(?:I|We) (?:\w+ ){1,2}it\b", bare)
        is_topic = pronoun[0].lower() == "it" and bool(
            is_object or _ISSUE_VERB.match(bare, pronoun.end())
        )
        dependencies.append(Dependency.TOPIC if is_topic else Dependency.ANTECEDENT)
    return max(dependencies)
