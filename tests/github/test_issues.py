import pytest

from issuesmith.github import issues
from issuesmith.github.repositories import can_write


async def test_null_body_and_a_deleted_author(local_github, repository, repo):
    local_github.open_issue(repository, "Crash", None, user=None)
    issue = await issues.get_issue(repo, 1)
    assert (issue.body, issue.user.login) == ("", "ghost")


async def test_recent_issues_leave_out_pull_requests(local_github, repository, repo):
    local_github.push(repository, {"a": "1"}, branch="work")
    for title in "abc":
        local_github.close_issue(local_github.open_issue(repository, title, ""))
        local_github.open_pull(repository, "work", user="ann")
    assert [issue.title for issue in await issues.list_recent_issues(repo, 2, scan=100)] == [
        "c",
        "b",
    ]
    assert [issue.title for issue in await issues.list_recent_issues(repo, 2, scan=3)] == ["c"]


async def test_reaction_counts_once(local_github, repo, issue):
    comment = local_github.add_comment(issue, "/summarize", user="ann")
    for _ in range(2):
        await issues.add_reaction(repo, comment.id, "eyes")
    assert comment.reactions == [("issuesmith[bot]", "eyes")]


@pytest.mark.parametrize(
    ("role", "allowed"),
    [("admin", True), ("maintain", True), ("write", True), ("triage", False), (None, False)],
)
async def test_who_can_write(repository, repo, role, allowed):
    repository.collaborators = {"ann": role} if role else {}
    assert await can_write(repo, "ann") is allowed
