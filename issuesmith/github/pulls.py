"""Pull requests."""

from datetime import datetime

from issuesmith.github.repositories import Repo
from issuesmith.github.schemas import ApiModel, Author, Text


class _Branch(ApiModel):
    ref: str
    sha: str


class PullRequest(ApiModel):
    number: int
    html_url: str
    state: str
    title: str
    body: Text = ""
    user: Author
    head: _Branch
    base: _Branch
    merged_at: datetime | None = None

    @property
    def is_open(self) -> bool:
        return self.state == "open"


async def list_branch_pulls(repo: Repo, branch: str) -> list[PullRequest]:
    """List the open and closed pull requests from `branch`, which may be deleted, newest first."""
    head = f"{repo.info.owner}:{branch}"
    pulls = repo.iter_items(PullRequest, "/pulls{?head}&state=all", head=head)
    return [pull async for pull in pulls]


async def create_pull(repo: Repo, *, head: str, base: str, title: str, body: str) -> PullRequest:
    """Open a pull request, without retries. Raises `PullRequestExists` if `head` has one open."""
    data = {"head": head, "base": base, "title": title, "body": body}
    return await repo.write(PullRequest, "POST", "/pulls", data)


async def update_pull(repo: Repo, number: int, *, title: str, body: str) -> PullRequest:
    data = {"title": title, "body": body}
    return await repo.write(
        PullRequest, "PATCH", "/pulls/{number}", data, idempotent=True, number=number
    )
