"""Reads an issue's type from its labels and title tags, which override the selection model."""

import re
from typing import Literal

from issuesmith.issues.schema import Issue

IssueType = Literal["bug", "feature", "question"]

_TAGS: dict[IssueType, re.Pattern[str]] = {
    "feature": re.compile(
        r"(?i)\b(?:feat|feature|enhancement|proposal|rfc|rfe|fr|request|idea|suggestion)s?\b|功能|建议"
    ),
    "question": re.compile(
        r"(?i)\b(?:question|discussion|q&a|how ?to)s?\b|^\W*(?:help|support)\W*$"
    ),
    "bug": re.compile(r"(?i)(?<!not a )(?<!not-a-)\b(?:bug|crash|regression|defect|ice)s?\b"),
}
_TITLE_TAG = re.compile(r"\[([^\[\]]{1,25})\]|【([^【】]{1,25})】|^([^:：]{1,20})[:：]")


def classify_by_tags(issue: Issue) -> IssueType | None:
    """Return the type that a label or a title tag such as `[Bug]` states, if any."""
    tags = [*issue.labels, *("".join(groups) for groups in _TITLE_TAG.findall(issue.title))]
    matches = (name for name, pattern in _TAGS.items() if any(map(pattern.search, tags)))
    return next(matches, None)
