"""Renders possible duplicates and labels as Markdown."""

from collections.abc import Sequence

from yarl import URL

from issuesmith.github.issues import IssueRecord
from issuesmith.text.escaping import ZERO_WIDTH_SPACE, as_code, escape_markdown
from issuesmith.text.markdown import remove_control_characters
from issuesmith.text.redaction import redact_secrets
from issuesmith.text.tokenization import truncate_text

DUPLICATES = "Possible duplicates"
LABELS = "Suggested labels"
MAX_TITLE_LENGTH = 120

_CLOSED_STATES = {"completed": "fixed", "not_planned": "not planned"}


def describe_state(issue: IssueRecord) -> str:
    """Return `open`, `fixed`, `not planned`, or `closed` for any other reason."""
    if issue.state == "open":
        return "open"
    return _CLOSED_STATES.get(issue.state_reason or "", "closed")


def render_duplicates(candidates: Sequence[IssueRecord]) -> str:
    """Render one list item for each candidate, with its link, title and state."""
    return "\n".join(map(_render_candidate, candidates))


def render_labels(labels: Sequence[str]) -> str:
    return ", ".join(escape_markdown(as_code(label)) for label in labels)


def _render_candidate(issue: IssueRecord) -> str:
    url = URL(issue.html_url)
    if url.host == "github.com":  # A link through this host puts no backlink on its target.
        url = url.with_host("redirect.github.com")
    # Redaction precedes truncation, which could leave a secret unrecognizable.
    title = truncate_text(redact_secrets(remove_control_characters(issue.title)), MAX_TITLE_LENGTH)
    link = f"[#{ZERO_WIDTH_SPACE}{issue.number}]({url})"
    return f"- {link} {escape_markdown(title)} ({describe_state(issue)})"
