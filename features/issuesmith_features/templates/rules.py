"""Decides, without I/O, whether a repository gets the template pull request."""

from collections.abc import Iterable, Sequence
from enum import Enum
from pathlib import PurePosixPath

from issuesmith.github.git import Comparison, TreeEntry
from issuesmith.github.pulls import PullRequest
from issuesmith.github.repositories import RepositoryInfo
from issuesmith.github.schemas import ACTIONS_LOGIN
from issuesmith.repository.config import Mode
from issuesmith.repository.templates import TemplateState
from issuesmith.repository.tree import OWNER_DEFAULTS_REPOSITORY

COMMIT_SIGNATURE = "Written by issuesmith"
# The login and the git name under which GitHub commits on an App's behalf.
_GITHUB_COMMITTERS = ("web-flow", "GitHub")


class TemplateSkipReason(Enum):
    """The lowercase name is the result's code. The value is a clause for the log and the reply."""

    ARCHIVED = "the repository is archived"
    EMPTY = "the repository is empty; push a first commit, then ask with `/generate-template`"
    ISSUES_OFF = "issues are turned off in this repository; turn them on first"
    PULL_REQUESTS_OFF = "pull requests are turned off in this repository; turn them on first"
    OFF = "`templates.mode` is `off` in `.github/issuesmith.yml`"
    FOREIGN_COMMITS = (
        "the open pull request has commits that are not the App's, and those are never "
        "overwritten; edit its files by hand, or close it and ask again"
    )
    OTHER_BASE = "the open pull request is not for the default branch; close it and ask again"
    BRANCHES_IN_USE = (
        "both of the App's branches under `issuesmith/` have other users' commits; "
        "rename or delete one of them"
    )
    PEER_PULL_REQUEST = (
        "the App and the Action do not edit each other's pull request; close it and ask again"
    )
    PATH_CONFLICT = "a file or a link exists at the templates' path; move it first"

    # A command overrides the rest.
    COMMAND_ONLY = "this repository gets templates on /generate-template only"
    FORK = "the repository is a fork"
    OWNER_DEFAULTS = "templates in a .github repository would apply to all of its owner's"
    COLLABORATORS_ONLY = "the repository takes pull requests from its collaborators only"
    HAS_TEMPLATES = "the repository has issue templates"
    HAS_CONFIG = "the repository has a config.yml for its issue chooser"
    HAS_LEGACY = "the repository has an old-style issue template"
    INHERITS = "the repository inherits issue templates from its owner's .github repository"
    ALREADY_OPEN = "our pull request is already open"
    CLOSED_BEFORE = "a pull request of ours was closed or merged before"


_REASONS_BY_STATE: dict[TemplateState, TemplateSkipReason] = {
    "own": TemplateSkipReason.HAS_TEMPLATES,
    "config_only": TemplateSkipReason.HAS_CONFIG,
    "legacy": TemplateSkipReason.HAS_LEGACY,
    "inherited": TemplateSkipReason.INHERITS,
}


def get_repository_skip_reason(
    info: RepositoryInfo, *, is_command: bool
) -> TemplateSkipReason | None:
    checks = {
        TemplateSkipReason.ARCHIVED: info.archived,
        TemplateSkipReason.ISSUES_OFF: not info.has_issues,
        TemplateSkipReason.PULL_REQUESTS_OFF: not info.has_pull_requests,
    }
    if not is_command:
        checks = {
            TemplateSkipReason.FORK: info.fork,
            TemplateSkipReason.OWNER_DEFAULTS: info.name.lower() == OWNER_DEFAULTS_REPOSITORY,
            TemplateSkipReason.COLLABORATORS_ONLY: info.pull_request_creation_policy != "all",
        } | checks
    return next((reason for reason, applies in checks.items() if applies), None)


def get_mode_skip_reason(mode: Mode, *, is_command: bool) -> TemplateSkipReason | None:
    if mode == "off":
        return TemplateSkipReason.OFF
    return TemplateSkipReason.COMMAND_ONLY if mode == "command" and not is_command else None


def get_offer_skip_reason(
    state: TemplateState, pulls: Sequence[PullRequest]
) -> TemplateSkipReason | None:
    """Check an automatic offer. `pulls` count by any author, since the App may be renamed."""
    if any(pull.is_open for pull in pulls):
        return TemplateSkipReason.ALREADY_OPEN
    return _REASONS_BY_STATE.get(state) or (TemplateSkipReason.CLOSED_BEFORE if pulls else None)


def has_only_bot_commits(comparison: Comparison, bot_login: str) -> bool:
    """Check authors and committers, because an amended or rebased commit keeps its author."""
    return len(comparison.commits) == comparison.ahead_by and all(
        commit.authored_by == bot_login
        and commit.committed_by in (bot_login, *_GITHUB_COMMITTERS)
        # Other workflows commit under the Action's login.
        and (bot_login != ACTIONS_LOGIN or COMMIT_SIGNATURE in commit.commit.message)
        for commit in comparison.commits
    )


def has_path_conflict(paths: Iterable[str], entries: Iterable[TreeEntry]) -> bool:
    """Return whether adding `paths` would replace a file at one of them or at a parent."""
    files = {PurePosixPath(path.lower()) for path in paths}
    directories = {directory for file in files for directory in file.parents}
    return any(
        (path := PurePosixPath(entry.path.lower())) in files
        or (path in directories and not entry.is_directory)
        for entry in entries
    )
