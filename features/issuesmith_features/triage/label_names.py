"""Classifies labels by name: those that record a maintainer's decision, and issue types."""

import re
from collections.abc import Iterable

from issuesmith.issues.classification import IssueType
from issuesmith.repository.labels import normalize_label

_WORKFLOW_SCOPE = re.compile(
    r"(?i)\W*(?:[ps][-:/]|e-(?:easy|medium|hard|mentor)"
    r"|(?:status|state|stage|closed?|resolution|complexity|difficulty|effort|size|estimate|impact"
    r"|milestone|release|sprint|lifecycle) ?(?:[:/]|- ))"
)
_WORKFLOW_WORDS = re.compile(
    r"\b(?:duplicated?|dupe?|priority|prio|pri\d?|p\d|severity|sev\d?|critical|urgent|blocker"
    r"|blocked|blocking|major|minor|trivial|stale|inactive|rotten|outdated|wont ?fix"
    r"|won t (?:fix|do)|backport\w*|final comment period"
    r"|invalid|spam|off topic|not planned|not a bug|by design|as (?:designed|intended)"
    r"|(?:un|needs?|awaiting|pending)?triaged?|needs?(?:info)?|awaiting|waiting|pending"
    r"|(?:more )?info(?:rmation)? (?:needed|required|requested)|no (?:response|activity|repro)"
    r"|(?:un)?confirmed|(?:un)?verified|accepted|approved|rejected|declined|fixed|resolved|released"
    r"|answered|(?:can t|cannot|not) reproduc\w+|in (?:progress|review)|under \w+|review later"
    r"|wip|on hold|backlog|planned|ready|locked|frozen\w*|pinned|help wanted|good first"
    r"|up for grabs|hacktoberfest\w*|(?:prs?|contributions?) welcome|bounty)\b"
)
_TYPE_LABEL_NAMES: dict[IssueType, tuple[str, ...]] = {
    "bug": ("bug", "bug report", "defect"),
    "feature": ("feature request", "enhancement", "feature", "new feature"),
    "question": ("question", "support"),
}


def is_workflow_label(label: str) -> bool:
    """Return whether `label` records a status, resolution, priority or effort."""
    return bool(_WORKFLOW_SCOPE.match(label) or _WORKFLOW_WORDS.search(normalize_label(label)))


def match_type_label(issue_type: IssueType, existing_labels: Iterable[str]) -> str | None:
    """Return the one of `existing_labels` that names `issue_type`, if there is one."""
    by_normalized_name = {
        normalize_label(name): name for name in existing_labels if not is_workflow_label(name)
    }
    matches = (by_normalized_name.get(name) for name in _TYPE_LABEL_NAMES.get(issue_type, ()))
    return next(filter(None, matches), None)
