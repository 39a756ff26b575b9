"""Issues of GitHub repositories as rows."""

from dataclasses import dataclass
from typing import Any

from issuesmith.errors import IssuesmithError
from issuesmith.github.client import Client
from issuesmith.github.errors import IssuesDisabled, NotFound
from issuesmith.github.issues import IssueRecord
from issuesmith.github.repositories import RepositoryInfo, get_repository
from issuesmith_training.collect.checkpoint import Page


@dataclass(frozen=True)
class GitHubSource:
    """The issues of `name`: `OWNER/REPO`, or all repositories of an organisation or user."""

    client: Client
    name: str

    async def list_projects(self) -> list[str]:
        try:
            repositories = await self._resolve_repositories()
        except NotFound:
            raise IssuesmithError(
                f"GitHub has no {self.name}. Check the name; if it is private, set GITHUB_TOKEN."
            ) from None
        return sorted(repository.full_name for repository in repositories if repository.has_issues)

    async def get_page(self, project: str, cursor: str | None) -> Page:
        """Fetch one page, newest first. `cursor` is a link: GitHub rejects high page numbers."""
        path = f"/repos/{project}/issues?state=all&sort=created&direction=desc"
        try:
            page = await self.client.get_page(IssueRecord, path, {}, cursor=cursor)
        except IssuesDisabled, NotFound:  # The repository changed after it was listed.
            return Page([], None)
        rows = [_build_row(project, issue) for issue in page.items if not issue.is_pull_request]
        return Page(rows, page.next_cursor)

    async def _resolve_repositories(self) -> list[RepositoryInfo]:
        if "/" in self.name:
            return [(await get_repository(self.client, self.name)).info]
        try:
            return await self._list_repositories("/orgs/{owner}/repos")
        except NotFound:
            return await self._list_repositories("/users/{owner}/repos")

    async def _list_repositories(self, path: str) -> list[RepositoryInfo]:
        return [
            info
            async for info in self.client.iter_items(RepositoryInfo, path, {"owner": self.name})
        ]


def _build_row(repo: str, issue: IssueRecord) -> dict[str, Any]:
    return {
        "tracker": "github",
        "repo": repo,
        "number": issue.number,
        "title": issue.title,
        "body": issue.body,
        "labels": [label.name for label in issue.labels],
    }
