"""Sections: how another feature adds to the bot's one comment on an issue.

A section is enclosed in markers that say whether it quotes the issue, so a posted comment is
checked correctly even after its feature has changed.
"""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass

from issuesmith.github.markers import Marker, parse_leading_marker
from issuesmith.github.repositories import Repo
from issuesmith.issues.schema import Issue
from issuesmith.jobs import IssueJob, JobResult
from issuesmith.repository.config import Config, Mode
from issuesmith_features.context import JobContext
from issuesmith_features.loading import RepositorySetup

_END_MARKER = str(Marker("end"))


@dataclass(frozen=True)
class SectionRequest:
    context: JobContext[IssueJob]
    repo: Repo
    issue: Issue
    setup: RepositorySetup


@dataclass(frozen=True, kw_only=True)
class CommentSection:
    label: str
    """Shown in bold before the section's text."""
    render: Callable[[SectionRequest], Awaitable[str | None]]
    """Returns escaped Markdown, or None to omit the section. It runs on each write and retry."""
    quotes_issue: bool
    """If true, an edit that removes the quoted text from the issue deletes the comment."""
    is_standalone: bool
    """If true, the section is posted even where the issue gets no summary."""
    get_mode: Callable[[Config], Mode | None]
    """The section is shown only in `auto` mode. None follows `summaries.mode`."""


@dataclass(frozen=True, kw_only=True)
class CommentPolicy:
    """The mode and skip rules of the feature that owns the comment, which other features follow."""

    get_mode: Callable[[Config], Mode]
    check_skip_rules: Callable[[SectionRequest], Awaitable[JobResult | None]]
    """Returns the skip result if the issue must get no automatic action, whatever the mode."""


def format_sections(texts: Mapping[CommentSection, str]) -> str:
    """Format each section between its markers, followed by a blank line."""
    blocks = []
    for section, text in texts.items():
        marker = Marker("section", ("quotes",) if section.quotes_issue else ())
        separator = "\n" if "\n" in text or text.startswith("- ") else " "
        blocks.append(f"{marker}\n**{section.label}:**{separator}{text}\n{_END_MARKER}\n\n")
    return "".join(blocks)


def split_sections(body: str) -> tuple[str, list[str]]:
    """Return `body` without its sections, and the lines of those that quote the issue."""
    lines = list(_iter_lines(body))
    quoted_lines = [line for line, marker in lines if marker and "quotes" in marker.fields]
    return "\n".join(line for line, marker in lines if marker is None), quoted_lines


def _iter_lines(body: str) -> Iterator[tuple[str, Marker | None]]:
    """Yield each line of text with the marker of its section, and without the section's label."""
    marker, is_first_line = None, False
    for line in body.split("\n"):
        if start_marker := parse_leading_marker(line, "section"):
            marker, is_first_line = start_marker, True
        elif parse_leading_marker(line, "end"):
            marker = None
        else:
            yield line.partition(":**")[2] if is_first_line else line, marker
            is_first_line = False
