"""The records of the fake GitHub. Callers may read and set these fields directly."""

import itertools
import secrets
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from issuesmith_cli.demo.fake_github.objects import ObjectStore

_id_counter = itertools.count(1001)


def generate_id() -> int:
    return next(_id_counter)


def format_timestamp(seconds: float | None = None) -> str:
    timestamp = datetime.fromtimestamp(time.time() if seconds is None else seconds, UTC)
    return timestamp.strftime("%Y-%m-%dT%H:%M:%SZ")


@cache
def _generate_key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@dataclass(kw_only=True)
class App:
    id: int = field(default_factory=generate_id)
    slug: str = "issuesmith"
    owner: str = "operator"
    key: rsa.RSAPrivateKey = field(default_factory=_generate_key)
    webhook_url: str = ""
    webhook_secret: str = field(default_factory=secrets.token_hex)
    events: list[str] = field(default_factory=lambda: ["issues", "issue_comment", "pull_request"])
    permissions: dict[str, str] = field(
        default_factory=lambda: {
            "metadata": "read",
            "issues": "write",
            "contents": "write",
            "pull_requests": "write",
        }
    )

    @property
    def login(self) -> str:
        return f"{self.slug}[bot]"

    @property
    def client_id(self) -> str:
        return f"Iv1.{self.id}"

    @property
    def private_key(self) -> str:
        return self.key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        ).decode()


@dataclass(eq=False, kw_only=True)
class Comment:
    id: int = field(default_factory=generate_id)
    issue: Issue = field(repr=False)
    user: str | None
    association: str
    body: str
    edit_history: list[str] = field(default_factory=list)
    reactions: list[tuple[str, str]] = field(default_factory=list)  # (login, content)
    minimized_reason: str | None = None
    created_at: str = field(default_factory=format_timestamp)
    updated_at: str = field(default_factory=format_timestamp)


@dataclass(kw_only=True)
class LabelEvent:
    id: int = field(default_factory=generate_id)
    action: str
    label: str
    user: str
    created_at: str = field(default_factory=format_timestamp)


@dataclass(eq=False, kw_only=True)
class Issue:
    id: int = field(default_factory=generate_id)
    repository: Repository = field(repr=False)
    number: int
    title: str
    body: str | None
    user: str | None
    association: str
    labels: list[str] = field(default_factory=list)
    events: list[LabelEvent] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    state: str = "open"
    state_reason: str | None = None
    locked: bool = False
    deleted: bool = False
    moved_to: Issue | None = None
    created_at: str = field(default_factory=format_timestamp)
    updated_at: str = field(default_factory=format_timestamp)

    @property
    def is_listed(self) -> bool:
        return not self.deleted and self.moved_to is None

    def get_comments_by(self, login: str) -> list[Comment]:
        return [comment for comment in self.comments if comment.user == login]


@dataclass(eq=False, kw_only=True)
class Pull(Issue):
    head: str
    base: str
    head_sha: str
    merged: bool = False


@dataclass(eq=False, kw_only=True)
class Repository:
    id: int = field(default_factory=generate_id)
    full_name: str
    default_branch: str = "main"
    description: str | None = None
    topics: list[str] = field(default_factory=list)
    private: bool = False
    fork: bool = False
    archived: bool = False
    has_issues: bool = True
    has_discussions: bool = False
    has_pull_requests: bool = True
    pull_request_creation_policy: str = "all"
    labels: list[str] = field(default_factory=list)
    archived_labels: set[str] = field(default_factory=set)
    collaborators: dict[str, str] = field(default_factory=dict)  # login: role
    rules: set[str] = field(default_factory=set)  # Branch rules, such as "creation".
    former_names: list[str] = field(default_factory=list)
    issues: dict[int, Issue] = field(default_factory=dict, repr=False)  # With pull requests.
    branches: dict[str, str] = field(default_factory=dict)
    objects: ObjectStore = field(default_factory=ObjectStore, repr=False)

    @property
    def owner(self) -> str:
        return self.full_name.partition("/")[0]

    @property
    def name(self) -> str:
        return self.full_name.partition("/")[2]

    @property
    def pulls(self) -> list[Pull]:
        return [issue for issue in list(self.issues.values()) if isinstance(issue, Pull)]

    def get_role(self, login: str) -> str:
        if login == self.owner:
            return "admin"
        return self.collaborators.get(login, "none" if self.private else "read")

    def get_association(self, login: str | None) -> str:
        if login == self.owner:
            return "OWNER"
        return "COLLABORATOR" if login in self.collaborators else "NONE"

    def read_files(self, branch: str | None = None) -> dict[str, str]:
        """Return the text of every file on `branch`."""
        files = self.objects.list_files(self.branches[branch or self.default_branch])
        return {
            path: self.objects.blobs[entry.sha].decode(errors="replace")
            for path, entry in files.items()
        }


@dataclass(eq=False, kw_only=True)
class Installation:
    id: int = field(default_factory=generate_id)
    account: str
    repositories: list[Repository]
    permissions: dict[str, str]
    suspended: bool = False
    created_at: str = field(default_factory=format_timestamp)
