"""Reads a snapshot from GitHub with a bounded number of API calls."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from issuesmith.github import git, issues
from issuesmith.github.client import PAGE_SIZE
from issuesmith.github.git import TreeEntry
from issuesmith.github.issues import CommentRecord, IssueRecord
from issuesmith.github.repositories import Repo, list_labels
from issuesmith.issues.schema import MAINTAINER_ASSOCIATIONS
from issuesmith.repository import CONFIG_NAMES
from issuesmith.repository.permissions import find_writers
from issuesmith.repository.snapshot import MAX_HISTORY_ISSUES, PastComment, PastIssue, Snapshot
from issuesmith.repository.templates import MAX_TEMPLATES_READ, find_templates, read_texts
from issuesmith.repository.tree import OWNER_DEFAULTS_REPOSITORY, RepositoryTree, list_directory
from issuesmith_features.templates.snapshot.file_selection import (
    get_name_variants,
    has_security_policy,
    select_files,
)

# A pull request job makes at most 39 calls, of which 22 are fixed. To fit the rest, the history
# is reduced first, then the files; only many templates or labels can exceed the budget.
CALL_BUDGET = 17
MIN_FILES = 4
MIN_HISTORY_PAGES, MAX_HISTORY_PAGES = 4, 9
MIN_PERMISSION_CALLS, MAX_PERMISSION_CALLS = 2, 6
MAX_TRUNCATED_DIRECTORIES = 2

_SOURCE_DIRECTORIES = ("src", "app", "packages")


@dataclass(frozen=True)
class _RawHistory:
    issues: Sequence[IssueRecord] = ()
    comments: Mapping[int, list[CommentRecord]] = field(default_factory=dict)
    call_count: int = 0


async def read_snapshot(tree: RepositoryTree) -> Snapshot:
    repo, info = tree.repo, tree.repo.info
    entries, listing_count = await _list_entries(tree)
    paths = tuple(f"{path}/" if entry.is_directory else path for path, entry in entries.items())
    template_entries = await find_templates(tree)
    templates = await read_texts(repo, template_entries.own[:MAX_TEMPLATES_READ])
    labels = await list_labels(repo)
    call_count = (
        _count_root_calls(tree) + listing_count + len(templates) + len(labels) // PAGE_SIZE + 1
    )
    remaining_calls = CALL_BUDGET - call_count
    selected_paths = select_files(paths, info.full_name)[
        : max(remaining_calls - MIN_HISTORY_PAGES, MIN_FILES)
    ]
    file_entries = [entries[path] for path in selected_paths if path in entries]
    page_limit = min(max(remaining_calls - len(file_entries), MIN_HISTORY_PAGES), MAX_HISTORY_PAGES)
    history = await _read_history(repo, page_limit) if info.has_issues else _RawHistory()
    remaining_calls -= history.call_count
    lookup_limit = max(remaining_calls - min(len(file_entries), MIN_FILES), MIN_PERMISSION_CALLS)
    candidates = _rank_candidates(history.issues, history.comments)[:lookup_limit]
    writers = await find_writers(repo, candidates)
    files = await read_texts(
        repo, file_entries[: max(remaining_calls - len(candidates), MIN_FILES)]
    )
    owner_paths = (
        [entry.path for entry in tree.owner_defaults.entries] if tree.owner_defaults else []
    )
    return Snapshot(
        name=info.full_name,
        description=info.description,
        url=info.html_url,
        topics=info.topics,
        paths=paths,
        files=files,
        labels=tuple(label.name for label in labels),
        has_discussions=info.has_discussions,
        has_security_policy=has_security_policy([*paths, *owner_paths]),
        history=tuple(
            _build_past_issue(issue, history.comments.get(issue.number, [])[::-1], writers)
            for issue in history.issues
        ),
        # An unread template is included with empty text, so that it is never overwritten.
        templates={entry.path: templates.get(entry.path, "") for entry in template_entries.own},
        inherited_templates=tuple(entry.path for entry in template_entries.inherited),
    )


def _count_root_calls(tree: RepositoryTree) -> int:
    """Count the calls for config and legacy templates, cached or not, so retries read the same."""
    billed_paths = {
        OWNER_DEFAULTS_REPOSITORY,
        *(f"{OWNER_DEFAULTS_REPOSITORY}/{name}" for name in CONFIG_NAMES),
        "docs",
    }
    call_count = sum(entry.path.lower() in billed_paths for entry in tree.entries)
    return call_count + (1 + _count_root_calls(tree.owner_defaults) if tree.owner_defaults else 0)


async def _list_entries(tree: RepositoryTree) -> tuple[dict[str, TreeEntry], int]:
    """Return all entries, and the number of extra listings that a truncated tree required."""
    if tree.root is None:
        return {}, 0
    listing = await git.get_tree(tree.repo, tree.root, recursive=True)
    entries = [*tree.entries, *listing.tree]
    truncated_entries = []
    if listing.truncated:
        listed_paths = {entry.path for entry in listing.tree}
        source_directories = {*get_name_variants(tree.repo.info.full_name), *_SOURCE_DIRECTORIES}
        truncated_entries = [
            entry
            for entry in tree.entries
            if entry.is_directory and entry.path in source_directories - listed_paths
        ][:MAX_TRUNCATED_DIRECTORIES]
    for directory in truncated_entries:
        entries += await list_directory(tree.repo, directory)
    return {entry.path: entry for entry in entries}, len(truncated_entries)


async def _read_history(repo: Repo, page_limit: int) -> _RawHistory:
    call_count = page_limit // 2
    recent_issues = await issues.list_recent_issues(
        repo, MAX_HISTORY_ISSUES, scan=call_count * PAGE_SIZE
    )
    user_issues = [issue for issue in recent_issues if not issue.user.is_bot]
    pending_counts = {issue.number: issue.comments for issue in user_issues if issue.comments}
    comments: dict[int, list[CommentRecord]] = defaultdict(list)
    newest_first = issues.iter_repository_comments(
        repo, limit=(page_limit - call_count) * PAGE_SIZE
    )
    comment_count = 0
    while pending_counts:
        if comment_count % PAGE_SIZE == 0:
            reserved_calls = len(_rank_candidates(user_issues, comments))
            if comment_count and call_count >= max(page_limit - reserved_calls, MIN_HISTORY_PAGES):
                break
            call_count += 1
        if (comment := await anext(newest_first, None)) is None:
            break
        comment_count += 1
        thread = comments[comment.issue_number]
        thread.append(comment)
        if len(thread) == pending_counts.get(comment.issue_number):
            del pending_counts[comment.issue_number]
    return _RawHistory(user_issues, comments, call_count)


def _rank_candidates(
    records: Sequence[IssueRecord], comments: Mapping[int, list[CommentRecord]]
) -> list[str]:
    issue_counts = Counter(
        login
        for issue in records
        for login in dict.fromkeys(
            comment.user.login
            for comment in comments.get(issue.number, ())
            if comment.author_association not in MAINTAINER_ASSOCIATIONS
            and not comment.user.is_bot
            and comment.user != issue.user
        )
    )
    return [login for login, _ in issue_counts.most_common(MAX_PERMISSION_CALLS)]


def _build_past_issue(
    issue: IssueRecord, comments: Sequence[CommentRecord], writers: Set[str]
) -> PastIssue:
    return PastIssue(
        title=issue.title,
        body=issue.body,
        type=issue.type.name if issue.type else "",
        labels=tuple(label.name for label in issue.labels),
        comments=tuple(
            PastComment(
                comment.body,
                "COLLABORATOR" if comment.user.login in writers else comment.author_association,
                comment.user == issue.user,
            )
            for comment in comments
            if not comment.user.is_bot
        ),
    )
