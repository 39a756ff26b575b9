"""Writes the template branch and its pull request. A retry can resume after any request."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from issuesmith.github import git, pulls
from issuesmith.github.errors import BranchExists, NotFastForward, NotFound, PullRequestExists
from issuesmith.github.markers import Marker
from issuesmith.github.pulls import PullRequest
from issuesmith.github.repositories import Repo
from issuesmith_features.context import StaleStateError
from issuesmith_features.templates.proposal import Proposal
from issuesmith_features.templates.rules import (
    COMMIT_SIGNATURE,
    TemplateSkipReason,
    has_only_bot_commits,
)
from issuesmith_features.templates.spec import TEMPLATE_BRANCH

# The second is used if a user's commits were left on the first.
BRANCH_NAMES = (TEMPLATE_BRANCH, f"{TEMPLATE_BRANCH}-2")


class PullRequestChange(StrEnum):
    OPENED = "opened"
    UPDATED = "updated"
    UNCHANGED = "unchanged"


@dataclass(frozen=True)
class BaseCommit:
    """The default branch's head commit, and its tree."""

    commit: str
    tree: str


@dataclass(frozen=True)
class Branch:
    """A branch that the bot may write to. `head` is None if it does not exist yet.

    `is_ahead` and `is_behind` are relative to the default branch.
    """

    name: str
    head: str | None
    pull: PullRequest | None = None
    is_ahead: bool = False
    is_behind: bool = False


async def list_template_pulls(repo: Repo) -> list[PullRequest]:
    return [pull for name in BRANCH_NAMES for pull in await pulls.list_branch_pulls(repo, name)]


def find_completed_change(pull: PullRequest, command_id: int) -> PullRequestChange | None:
    """Return what the command did to `pull`. Its marker is written last, so it has completed."""
    changes = (c for c in PullRequestChange if _format_command_marker(command_id, c) in pull.body)
    return next(changes, None)


async def select_branch(
    repo: Repo, base: BaseCommit, template_pulls: Sequence[PullRequest], bot_login: str
) -> Branch | TemplateSkipReason:
    """Select the branch of the bot's open pull request, or the first without users' commits."""
    open_pulls = [pull for pull in template_pulls if pull.is_open]
    if pull := next((pull for pull in open_pulls if pull.user.login == bot_login), None):
        if pull.base.ref != repo.info.default_branch:
            return TemplateSkipReason.OTHER_BASE
        branch = await _get_writable_branch(repo, base, pull.head.ref, bot_login, pull)
        return branch or TemplateSkipReason.FOREIGN_COMMITS
    if any(pull.user.may_be_peer_of(bot_login) for pull in open_pulls):
        return TemplateSkipReason.PEER_PULL_REQUEST
    for name in BRANCH_NAMES:
        is_free = all(pull.head.ref != name for pull in open_pulls)
        if is_free and (branch := await _get_writable_branch(repo, base, name, bot_login)):
            return branch
    return TemplateSkipReason.BRANCHES_IN_USE


async def publish_proposal(
    repo: Repo, base: BaseCommit, branch: Branch, proposal: Proposal, command_id: int | None
) -> tuple[PullRequestChange, PullRequest]:
    """Fast-forward `branch` to `base` plus `proposal.files`; open or update its pull request."""
    tree = await git.create_tree(repo, base.tree, proposal.files, proposal.deleted_paths)
    suffix = f", as asked in comment {command_id}" if command_id else ""
    title, body = proposal.title, proposal.body
    message = f"{title}\n\n{COMMIT_SIGNATURE}{suffix}."
    change = PullRequestChange.UPDATED if branch.pull else PullRequestChange.OPENED
    head = await git.get_commit(repo, branch.head) if branch.head else None
    if head is None or head.tree.sha != tree or branch.is_behind:
        commit = await git.create_commit(repo, message, tree, _select_parents(branch, base.commit))
        await _push_commit(repo, branch, commit)
    # With the same message, an earlier attempt at this job pushed the commit.
    elif branch.pull and head.message.strip() != message:
        change = PullRequestChange.UNCHANGED
    if command_id:
        body += f"{_format_command_marker(command_id, change)}\n"
    if branch.pull:
        return change, await pulls.update_pull(repo, branch.pull.number, title=title, body=body)
    try:
        return change, await pulls.create_pull(
            repo, head=branch.name, base=repo.info.default_branch, title=title, body=body
        )
    except PullRequestExists:
        raise StaleStateError(f"a pull request from {branch.name} was opened meanwhile") from None


def _format_command_marker(command_id: int, change: PullRequestChange) -> str:
    return str(Marker("command", (f"id={command_id}", change)))


async def _get_writable_branch(
    repo: Repo, base: BaseCommit, name: str, bot_login: str, pull: PullRequest | None = None
) -> Branch | None:
    if (head := await git.get_branch_head(repo, name)) is None:
        return Branch(name, None, pull)
    try:
        comparison = await git.compare_commits(repo, base.commit, head)
    except NotFound:  # It shares no history with the default branch.
        return None
    if not has_only_bot_commits(comparison, bot_login):
        return None
    is_ahead, is_behind = comparison.ahead_by > 0, comparison.behind_by > 0
    return Branch(name, head, pull, is_ahead=is_ahead, is_behind=is_behind)


def _select_parents(branch: Branch, base_commit: str) -> list[str]:
    """Without `base_commit` as an ancestor, the diff would show the default branch's changes."""
    if branch.head is None or not branch.is_ahead:
        return [base_commit]
    return [branch.head, base_commit] if branch.is_behind else [branch.head]


async def _push_commit(repo: Repo, branch: Branch, commit: str) -> None:
    try:
        if branch.head is None:
            await git.create_branch(repo, branch.name, commit)
        else:
            await git.move_branch(repo, branch.name, commit)
    except BranchExists, NotFastForward:
        raise StaleStateError(f"the branch {branch.name} was changed concurrently") from None
