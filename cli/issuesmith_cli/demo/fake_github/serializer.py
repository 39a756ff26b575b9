"""GitHub's JSON for responses and webhooks, limited to the fields that have a value here."""

import zlib
from dataclasses import dataclass
from typing import Any

from issuesmith_cli.demo.fake_github.objects import Commit
from issuesmith_cli.demo.fake_github.state import (
    App,
    Comment,
    Installation,
    Issue,
    Pull,
    Repository,
)

Json = dict[str, Any]

API_PATH = "/api/v3"


def build_id_fields(prefix: str, key: int | str) -> Json:
    number = key if isinstance(key, int) else zlib.crc32(key.encode())
    return {"id": number, "node_id": f"{prefix}_{number}"}


def copy_fields(record: object, names: str) -> Json:
    """Return the attributes of `record` that the space-separated `names` lists."""
    return {name: getattr(record, name) for name in names.split()}


@dataclass
class ResponseSerializer:
    """The API is under `web_url`, as on GitHub Enterprise Server."""

    web_url: str

    def get_repository_url(self, repository: Repository) -> str:
        return f"{self.web_url}{API_PATH}/repos/{repository.full_name}"

    def get_issue_url(self, issue: Issue) -> str:
        return f"{self.get_repository_url(issue.repository)}/issues/{issue.number}"

    def get_issue_html_url(self, issue: Issue) -> str:
        kind = "pull" if isinstance(issue, Pull) else "issues"
        return f"{self.web_url}/{issue.repository.full_name}/{kind}/{issue.number}"

    def dump_user(self, login: str | None) -> Json | None:
        if login is None:
            return None
        user_type = "Bot" if login.endswith("[bot]") else "User"
        return {**build_id_fields("U", login), "login": login, "type": user_type}

    def dump_app(self, app: App) -> Json:
        return {
            **build_id_fields("A", app.id),
            **copy_fields(app, "slug client_id permissions events"),
            "name": app.slug,
            "owner": self.dump_user(app.owner),
            "html_url": f"{self.web_url}/apps/{app.slug}",
        }

    def dump_installation(self, installation: Installation, app: App) -> Json:
        return {
            **copy_fields(installation, "id permissions created_at"),
            "account": self.dump_user(installation.account),
            "repository_selection": "selected",
            "events": app.events,
            "suspended_at": installation.created_at if installation.suspended else None,
        }

    def dump_repository_name(self, repository: Repository) -> Json:
        """Return the fields of `repository` that installation events contain."""
        return build_id_fields("R", repository.id) | copy_fields(
            repository, "name full_name private"
        )

    def dump_repository(self, repository: Repository) -> Json:
        return {
            **self.dump_repository_name(repository),
            **copy_fields(repository, "default_branch description topics fork archived has_issues"),
            **copy_fields(repository, "has_discussions has_pull_requests"),
            "pull_request_creation_policy": repository.pull_request_creation_policy,
            "owner": self.dump_user(repository.owner),
            "url": self.get_repository_url(repository),
            "html_url": f"{self.web_url}/{repository.full_name}",
            "size": len(repository.objects.blobs),
        }

    def dump_label(self, repository: Repository, name: str) -> Json:
        return {**build_id_fields("LA", name), "name": name, "description": None}

    def dump_issue(self, issue: Issue) -> Json:
        data = {
            **build_id_fields("I", issue.id),
            **copy_fields(
                issue, "number title body state state_reason locked created_at updated_at"
            ),
            "url": self.get_issue_url(issue),
            "html_url": self.get_issue_html_url(issue),
            "repository_url": self.get_repository_url(issue.repository),
            "user": self.dump_user(issue.user),
            "author_association": issue.association,
            "labels": [self.dump_label(issue.repository, name) for name in issue.labels],
            "comments": len(issue.comments),
            "closed_at": issue.updated_at if issue.state == "closed" else None,
        }
        if isinstance(issue, Pull):
            data["pull_request"] = {"url": data["url"], "html_url": data["html_url"]}
        return data

    def dump_comment(self, comment: Comment) -> Json:
        return {
            **build_id_fields("IC", comment.id),
            **copy_fields(comment, "body created_at updated_at"),
            "html_url": f"{self.get_issue_html_url(comment.issue)}#issuecomment-{comment.id}",
            "issue_url": self.get_issue_url(comment.issue),
            "user": self.dump_user(comment.user),
            "author_association": comment.association,
        }

    def dump_pull(self, pull: Pull) -> Json:
        repository = pull.repository
        return {
            **{key: value for key, value in self.dump_issue(pull).items() if key != "pull_request"},
            "url": f"{self.get_repository_url(repository)}/pulls/{pull.number}",
            "head": self.dump_branch(repository, pull.head, pull.head_sha),
            "base": self.dump_branch(repository, pull.base, repository.branches[pull.base]),
            "merged": pull.merged,
            "merged_at": pull.updated_at if pull.merged else None,
        }

    def dump_branch(self, repository: Repository, name: str, sha: str) -> Json:
        return {"ref": name, "sha": sha, "repo": self.dump_repository(repository)}

    def dump_git_object(self, repository: Repository, kind: str, sha: str) -> Json:
        return {"sha": sha, "url": f"{self.get_repository_url(repository)}/git/{kind}s/{sha}"}

    def dump_commit(self, repository: Repository, commit: Commit) -> Json:
        return {
            **self.dump_git_object(repository, "commit", commit.sha),
            "message": commit.message,
            "tree": self.dump_git_object(repository, "tree", commit.tree),
            "parents": [self.dump_git_object(repository, "commit", sha) for sha in commit.parents],
        }
