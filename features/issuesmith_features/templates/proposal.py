"""The result of the template pipeline."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """A pull request's validated `files` by path, or in `declined` the reason for having none.

    `changes` and `notes` describe the requested edits that were and were not applied. All text is
    escaped for posting.
    """

    files: Mapping[str, str] = field(default_factory=dict)
    deleted_paths: tuple[str, ...] = ()
    title: str = ""
    body: str = ""
    changes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    declined: str = ""


def render_edit_report(proposal: Proposal) -> list[str]:
    """Render the changes made and the rejected edits, as a Markdown list each."""
    sections = {"Changed": proposal.changes, "Not changed": proposal.notes}
    return [
        f"{heading}:\n" + "".join(f"\n- {item}" for item in items)
        for heading, items in sections.items()
        if items
    ]
