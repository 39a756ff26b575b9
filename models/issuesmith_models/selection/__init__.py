"""Selects the sentences, error line, type and versions of an issue with an encoder."""

from issuesmith_models.selection.heads import IssueType
from issuesmith_models.selection.selector import Selection, Selector, load_selector

__all__ = ["IssueType", "Selection", "Selector", "load_selector"]
