"""Matches a repository's labels by their normalized name: `kind/bug`, `C-bug`, `Bug 🐞`."""

import re
from collections import Counter
from collections.abc import Sequence

from issuesmith.repository.snapshot import Snapshot

_EMOJI_CODE = re.compile(r"(?<![a-z]):[a-z0-9_+-]+:")
_SCOPE_PREFIX = re.compile(r"^(?:(?:type|kind|category|class|issue|is|area|topic|tag|[a-z]) )+")
_TRIAGE_PATTERNS = (
    r"(?:(?:status|state|meta) )?(?:(?:needs?|pending|awaiting|to) )?(?:triage|untriaged)",
)


def normalize_label(label: str) -> str:
    """Return `label` in lowercase, without its scope prefix, emoji and punctuation."""
    text = label.lower()
    text = _EMOJI_CODE.sub(" ", text) if _EMOJI_CODE.sub("", text).strip() else text
    return _SCOPE_PREFIX.sub("", " ".join(re.findall(r"[^\W_]+", text)))


def select_labels(patterns: Sequence[str], snapshot: Snapshot) -> tuple[str, ...]:
    """Return the label that best matches `patterns` and the triage label, where they exist."""
    return tuple(
        filter(
            None,
            (_find_best_label(patterns, snapshot), _find_best_label(_TRIAGE_PATTERNS, snapshot)),
        )
    )


def find_existing_labels(requested: Sequence[str], snapshot: Snapshot) -> tuple[str, ...]:
    """Return the repository's labels that equal one of `requested` after normalization."""
    matches = (
        _find_best_label([re.escape(normalize_label(label))], snapshot)
        for label in requested
        if normalize_label(label)
    )
    return tuple(dict.fromkeys(filter(None, matches)))


def _find_best_label(patterns: Sequence[str], snapshot: Snapshot) -> str | None:
    """Rank by use count, then by pattern order. Without a label list, use past issues' labels."""
    use_counts = Counter(label for issue in snapshot.history for label in issue.labels)
    candidates = [
        (-use_counts[label], rank, label)
        for label in (use_counts if snapshot.labels is None else snapshot.labels)
        for rank, pattern in enumerate(patterns)
        if re.fullmatch(pattern, normalize_label(label))
    ]
    return min(candidates)[2] if candidates else None
