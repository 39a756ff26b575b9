"""Git data: branches, commits, trees and blobs."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import Base64Bytes

from issuesmith.github.errors import NotFound
from issuesmith.github.repositories import Repo
from issuesmith.github.schemas import ApiModel, User


@dataclass(frozen=True, slots=True)
class TreeEntry:
    path: str
    mode: str
    type: str
    sha: str
    size: int = 0

    @property
    def is_file(self) -> bool:
        """Whether this is a regular file. A symbolic link is also a blob."""
        return self.type == "blob" and self.mode != "120000"

    @property
    def is_directory(self) -> bool:
        return self.type == "tree"


class Tree(ApiModel):
    sha: str
    tree: list[TreeEntry]
    truncated: bool = False


class _ObjectRef(ApiModel):
    sha: str


class Commit(ApiModel):
    sha: str
    message: str
    tree: _ObjectRef
    parents: tuple[_ObjectRef, ...]


class _GitUser(ApiModel):
    name: str = ""


class _GitCommit(ApiModel):
    message: str
    author: _GitUser | None = None
    committer: _GitUser | None = None


class _Account(User):
    """GitHub sends an empty object or null for a commit that it cannot match with an account."""

    login: str = ""


class ComparedCommit(ApiModel):
    sha: str
    commit: _GitCommit
    author: _Account | None
    committer: _Account | None

    @property
    def authored_by(self) -> str:
        return _get_login_or_name(self.author, self.commit.author)

    @property
    def committed_by(self) -> str:
        return _get_login_or_name(self.committer, self.commit.committer)


def _get_login_or_name(account: _Account | None, user: _GitUser | None) -> str:
    if account and account.login:
        return account.login
    return user.name if user else ""


class ChangedFile(ApiModel):
    filename: str
    status: str


class Comparison(ApiModel):
    status: str
    ahead_by: int
    behind_by: int
    commits: tuple[ComparedCommit, ...]
    files: tuple[ChangedFile, ...] = ()


class _Ref(ApiModel):
    object: _ObjectRef


class _Blob(ApiModel):
    content: Base64Bytes


async def get_branch_head(repo: Repo, branch: str) -> str | None:
    """Return the head commit of `branch`, or None if it is absent. Raises `EmptyRepository`."""
    try:
        ref = await repo.get(
            _Ref,
            "/git/ref/heads{/branch*}",
            expect_not_found=branch != repo.info.default_branch,
            branch=branch.split("/"),
        )
    except NotFound:
        return None
    return ref.object.sha


async def get_commit(repo: Repo, sha: str) -> Commit:
    return await repo.get(Commit, "/git/commits/{sha}", cache_ttl_seconds=math.inf, sha=sha)


async def get_tree(repo: Repo, name: str, *, recursive: bool = False) -> Tree:
    """Fetch the tree of a branch `name`, or of a SHA `name`, which is immutable and cached."""
    cache_ttl_seconds = math.inf if re.fullmatch("[0-9a-f]{40}", name) else 0
    path = "/git/trees/{name}" + ("?recursive=1" if recursive else "")
    return await repo.get(Tree, path, cache_ttl_seconds=cache_ttl_seconds, name=name)


async def get_blob(repo: Repo, sha: str) -> bytes:
    """Fetch a blob. Check `TreeEntry.size` first: a blob can be 100 MB."""
    blob = await repo.get(_Blob, "/git/blobs/{sha}", cache_ttl_seconds=math.inf, sha=sha)
    return blob.content


async def compare_commits(repo: Repo, base: str, head: str) -> Comparison:
    """Return the commits and changes that `head` adds to `base`."""
    return await repo.get(Comparison, "/compare/{base}...{head}", base=base, head=head)


async def create_tree(
    repo: Repo, base_tree: str, files: Mapping[str, str], deleted_paths: Sequence[str] = ()
) -> str:
    """Create a tree from `base_tree`, with `files` and without `deleted_paths`. Return its SHA."""
    entries = [
        {"path": path, "mode": "100644", "type": "blob", "content": text}
        for path, text in files.items()
    ]
    deletions = [
        {"path": path, "mode": "100644", "type": "blob", "sha": None} for path in deleted_paths
    ]
    data = {"base_tree": base_tree, "tree": [*entries, *deletions]}
    return (await repo.write(_ObjectRef, "POST", "/git/trees", data, idempotent=True)).sha


async def create_commit(repo: Repo, message: str, tree: str, parents: Sequence[str]) -> str:
    """Create a commit and return its SHA. Omitting the author makes GitHub sign it as the App."""
    data = {"message": message, "tree": tree, "parents": list(parents)}
    return (await repo.write(_ObjectRef, "POST", "/git/commits", data, idempotent=True)).sha


async def create_branch(repo: Repo, branch: str, sha: str) -> None:
    """Create `branch`, without retries. Raises `BranchExists` or `BranchBlocked`."""
    await repo.write(_Ref, "POST", "/git/refs", {"ref": f"refs/heads/{branch}", "sha": sha})


async def move_branch(repo: Repo, branch: str, sha: str) -> None:
    """Fast-forward `branch` to `sha`. Raises `NotFastForward` if that would drop a commit."""
    path, data = "/git/refs/heads{/branch*}", {"sha": sha, "force": False}
    await repo.write(_Ref, "PATCH", path, data, idempotent=True, branch=branch.split("/"))
