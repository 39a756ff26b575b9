"""Git's object store: blobs, trees and commits, named by their hashes."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

FILE_MODE, DIRECTORY_MODE = "100644", "040000"


class TreeEntry(NamedTuple):
    mode: str
    sha: str


@dataclass(frozen=True)
class Commit:
    sha: str
    tree: str
    parents: tuple[str, ...]
    message: str
    author: str
    date: str


def _hash_object(kind: str, content: bytes) -> str:
    header = f"{kind} {len(content)}\0".encode()
    return hashlib.sha1(header + content, usedforsecurity=False).hexdigest()


@dataclass
class ObjectStore:
    blobs: dict[str, bytes] = field(default_factory=dict)
    trees: dict[str, dict[str, TreeEntry]] = field(default_factory=dict)
    commits: dict[str, Commit] = field(default_factory=dict)

    def add_blob(self, content: str | bytes) -> str:
        data = content.encode() if isinstance(content, str) else content
        sha = _hash_object("blob", data)
        self.blobs[sha] = data
        return sha

    def add_tree(self, base: str | None, changes: Mapping[str, TreeEntry | None]) -> str:
        """Store the tree `base` with `changes` applied. A change to None removes its path."""
        entries: dict[str, TreeEntry | None] = dict(self.trees[base]) if base else {}
        nested_changes: dict[str, dict[str, TreeEntry | None]] = defaultdict(dict)
        for path, entry in changes.items():
            name, _, subpath = path.partition("/")
            if subpath:
                nested_changes[name][subpath] = entry
            else:
                entries[name] = entry
        for name, subtree_changes in nested_changes.items():
            subtree = entries.get(name)
            sha = self.add_tree(
                subtree.sha if subtree and subtree.mode == DIRECTORY_MODE else None, subtree_changes
            )
            entries[name] = TreeEntry(DIRECTORY_MODE, sha) if self.trees[sha] else None
        tree = {name: entry for name in sorted(entries) if (entry := entries[name])}
        sha = _hash_object("tree", repr(tree).encode())
        self.trees[sha] = tree
        return sha

    def add_commit(
        self, tree: str, parents: tuple[str, ...], message: str, author: str, date: str
    ) -> Commit:
        sha = _hash_object("commit", repr((tree, parents, message, author, date)).encode())
        return self.commits.setdefault(sha, Commit(sha, tree, parents, message, author, date))

    def walk(self, tree: str, prefix: str = "") -> Iterator[tuple[str, TreeEntry]]:
        """Yield every file and directory, depth first."""
        for name, entry in self.trees[tree].items():
            yield prefix + name, entry
            if entry.mode == DIRECTORY_MODE:
                yield from self.walk(entry.sha, f"{prefix}{name}/")

    def list_files(self, commit: str) -> dict[str, TreeEntry]:
        entries = self.walk(self.commits[commit].tree)
        return {path: entry for path, entry in entries if entry.mode != DIRECTORY_MODE}
