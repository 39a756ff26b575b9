"""The cases that the fake GitHub cannot produce."""

import pytest

from issuesmith.github.git import Comparison, TreeEntry
from issuesmith_features.templates.rules import has_only_bot_commits, has_path_conflict

BOT_LOGIN = "issuesmith[bot]"


def make_comparison(author, committer, *, count=1, git_identities=None):
    details = {"message": "", **(git_identities or {})}
    commit = {"sha": "a", "commit": details, "author": author, "committer": committer}
    return Comparison(status="ahead", ahead_by=count, behind_by=0, commits=[commit])


@pytest.mark.parametrize(
    ("author", "committer", "expected"),
    [
        ({"login": BOT_LOGIN}, {"login": "web-flow"}, True),
        ({"login": BOT_LOGIN}, {"login": BOT_LOGIN}, True),
        ({"login": BOT_LOGIN}, {"login": "maria"}, False),
        ({"login": BOT_LOGIN}, None, False),
        ({"login": "maria"}, {"login": "web-flow"}, False),
        ({}, {}, False),
    ],
)
def test_bot_commit_needs_bot_author_and_committer(author, committer, expected):
    assert has_only_bot_commits(make_comparison(author, committer), BOT_LOGIN) is expected


@pytest.mark.parametrize(
    ("author", "committer", "expected"),
    [(BOT_LOGIN, "GitHub", True), (BOT_LOGIN, "Maria", False), ("Maria", "GitHub", False)],
)
def test_git_names_apply_without_accounts(author, committer, expected):
    git_identities = {"author": {"name": author}, "committer": {"name": committer}}
    assert (
        has_only_bot_commits(make_comparison(None, {}, git_identities=git_identities), BOT_LOGIN)
        is expected
    )


def test_truncated_commit_list_is_not_trusted():
    assert not has_only_bot_commits(
        make_comparison({"login": BOT_LOGIN}, {"login": BOT_LOGIN}, count=2), BOT_LOGIN
    )


@pytest.mark.parametrize(
    ("path", "mode", "type", "expected"),
    [
        (".github/ISSUE_TEMPLATE/Bug.yml", "100644", "blob", True),
        (".github/ISSUE_TEMPLATE/bug.yml", "040000", "tree", True),
        (".github/ISSUE_TEMPLATE", "120000", "blob", True),
        (".github", "160000", "commit", True),
        (".github", "040000", "tree", False),
        (".github/ISSUE_TEMPLATE/other.yml", "100644", "blob", False),
    ],
)
def test_has_path_conflict_detects_replaced_entries(path, mode, type, expected):
    entries = [TreeEntry(path, mode, type, "a")]
    assert has_path_conflict([".github/ISSUE_TEMPLATE/bug.yml"], entries) is expected
