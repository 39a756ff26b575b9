"""Decides whether an issue is skipped, and for which reason."""

from enum import StrEnum

from issuesmith.issues.schema import Issue, ParsedIssue
from issuesmith_features.summaries.spec import SummaryOptions

MAX_BODY_LENGTH = 262_144  # Four times GitHub's limit.


class SkipReason(StrEnum):
    OFF = "off"
    PULL_REQUEST = "pull_request"
    LOCKED = "locked"
    TOO_LONG = "too_long"
    COMMAND_ONLY = "command_only"
    CLOSED = "closed"
    TRANSFERRED = "transferred"
    BOT = "bot"
    MAINTAINER = "maintainer"
    AUTHOR = "skipped_author"
    LABEL = "skipped_label"
    EMPTY = "empty"
    SHORT = "short"
    NOTHING_TO_ADD = "nothing_to_add"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    SkipReason.OFF: "summaries are off in this repository",
    SkipReason.PULL_REQUEST: "it is a pull request",
    SkipReason.LOCKED: "the issue is locked",
    SkipReason.TOO_LONG: f"the body has over {MAX_BODY_LENGTH:,} characters",
    SkipReason.COMMAND_ONLY: "this repository gets summaries on /summarize only",
    SkipReason.CLOSED: "the issue is closed",
    SkipReason.TRANSFERRED: "the issue was transferred from another repository",
    SkipReason.BOT: "a bot opened the issue",
    SkipReason.MAINTAINER: "a maintainer opened the issue",
    SkipReason.AUTHOR: "the author is in skip_authors",
    SkipReason.LABEL: "a label is in skip_labels",
    SkipReason.EMPTY: "the issue holds none of the reporter's own words",
    SkipReason.SHORT: "the issue is short enough to read as it is",
    SkipReason.NOTHING_TO_ADD: "a comment would add nothing to the title",
}


def get_metadata_skip_reason(
    issue: Issue, options: SummaryOptions, *, is_command: bool = False
) -> SkipReason | None:
    """Return the first skip reason that needs no parsing. A command overrides all but four."""
    unconditional = {
        SkipReason.OFF: options.mode == "off",
        SkipReason.PULL_REQUEST: issue.is_pull_request,
        SkipReason.LOCKED: issue.locked,
        SkipReason.TOO_LONG: len(issue.body) > MAX_BODY_LENGTH,
    }
    automatic = {
        SkipReason.COMMAND_ONLY: options.mode == "command",
        SkipReason.CLOSED: issue.closed,
        SkipReason.TRANSFERRED: issue.transferred,
        SkipReason.BOT: issue.author.is_bot,
        SkipReason.MAINTAINER: options.skip_maintainers and issue.author.is_maintainer,
        SkipReason.AUTHOR: options.skips_author(issue.author.login),
        SkipReason.LABEL: any(map(options.skips_label, issue.labels)),
    }
    reasons = unconditional if is_command else unconditional | automatic
    return next((reason for reason, applies in reasons.items() if applies), None)


def get_comment_skip_reason(
    issue: Issue, options: SummaryOptions, *, is_command: bool = False
) -> SkipReason | None:
    """Apply the skip rules that also hold for sections, which have modes of their own."""
    options = options.model_copy(update={"mode": "auto"})
    return get_metadata_skip_reason(issue, options, is_command=is_command)


def get_content_skip_reason(report: ParsedIssue, options: SummaryOptions) -> SkipReason | None:
    """Return the skip reason of an empty or short `report`."""
    if not report.sections:
        return SkipReason.EMPTY
    return SkipReason.SHORT if report.length < options.min_length else None
