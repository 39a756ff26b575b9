"""The parts of a webhook's payload that routing reads. The rest is never kept."""

from pydantic import BaseModel

from issuesmith.github.schemas import User


class Installation(BaseModel):
    id: int
    account: User | None = None


class Repository(BaseModel):
    id: int
    full_name: str


class Issue(BaseModel):
    number: int
    user: User | None = None
    pull_request: object = None


class Comment(BaseModel):
    id: int
    body: str | None = None
    user: User | None = None


class Head(BaseModel):
    ref: str


class PullRequest(BaseModel):
    number: int
    head: Head
    user: User | None = None
    merged: bool | None = None


class Changes(BaseModel):
    old_issue: object = None


class InstallationEvent(BaseModel):
    action: str
    installation: Installation
    sender: User | None = None
    repositories: list[Repository] | None = None
    repositories_added: list[Repository] = []
    repositories_removed: list[Repository] = []

    @property
    def owner(self) -> str:
        return self.installation.account.login if self.installation.account else ""


class RepositoryEvent(InstallationEvent):
    repository: Repository

    @property
    def owner(self) -> str:
        return self.repository.full_name.partition("/")[0]


class IssueEvent(RepositoryEvent):
    issue: Issue
    changes: Changes | None = None


class CommentEvent(IssueEvent):
    comment: Comment


class PullRequestEvent(RepositoryEvent):
    pull_request: PullRequest
