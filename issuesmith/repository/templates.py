"""Finds and reads the issue templates that a repository has or inherits from its owner."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from issuesmith.github import git
from issuesmith.github.git import TreeEntry
from issuesmith.github.repositories import Repo
from issuesmith.repository.snapshot import MAX_FILE_BYTES
from issuesmith.repository.tree import RepositoryTree, list_directory
from issuesmith.templates.files import is_in_template_directory, is_listed, is_template_path

MAX_TEMPLATES_READ = 20
MAX_BLOB_BYTES = 1_000_000

TemplateState = Literal["own", "config_only", "inherited", "legacy", "none"]


@dataclass(frozen=True)
class TemplateEntries:
    """`own` includes `config.yml` and legacy files. `inherited` is empty if `own` overrides it."""

    own: tuple[TreeEntry, ...]
    inherited: tuple[TreeEntry, ...]

    @property
    def state(self) -> TemplateState:
        if any(is_listed(entry.path) for entry in self.own):
            return "own"
        if _filter_template_directory(self.own):
            return "config_only"
        if self.inherited:
            return "inherited"
        return "legacy" if self.own else "none"


async def find_templates(tree: RepositoryTree) -> TemplateEntries:
    """Find the template entries, listing only `docs/` and legacy directories beyond `tree`."""
    entries = list(tree.entries)
    for path in ("issue_template", "docs", "docs/issue_template"):
        for directory in [e for e in entries if e.is_directory and e.path.lower() == path]:
            entries += await list_directory(tree.repo, directory)
    return TemplateEntries(_filter_templates(entries), _find_inherited(tree))


async def read_template_texts(tree: RepositoryTree) -> list[str]:
    """Read the templates that GitHub's chooser lists for this repository."""
    source = tree.owner_defaults if tree.owner_defaults and _find_inherited(tree) else tree
    entries = [entry for entry in _filter_templates(source.entries) if is_listed(entry.path)]
    return list((await read_texts(source.repo, entries[:MAX_TEMPLATES_READ])).values())


async def read_texts(repo: Repo, entries: Iterable[TreeEntry]) -> dict[str, str]:
    """Read up to MAX_FILE_BYTES of each file, skipping symlinks and blobs over MAX_BLOB_BYTES."""
    texts = {}
    for entry in entries:
        if entry.is_file and entry.size <= MAX_BLOB_BYTES:
            content = await git.get_blob(repo, entry.sha)
            texts[entry.path] = content[:MAX_FILE_BYTES].decode("utf-8-sig", errors="replace")
    return texts


def _filter_templates(entries: Iterable[TreeEntry]) -> tuple[TreeEntry, ...]:
    return tuple(
        entry for entry in entries if not entry.is_directory and is_template_path(entry.path)
    )


def _filter_template_directory(entries: Sequence[TreeEntry]) -> tuple[TreeEntry, ...]:
    return tuple(entry for entry in entries if is_in_template_directory(entry.path))


def _find_inherited(tree: RepositoryTree) -> tuple[TreeEntry, ...]:
    """Any file in the template directory, even `config.yml`, overrides all of the owner's."""
    if tree.owner_defaults is None or _filter_template_directory(_filter_templates(tree.entries)):
        return ()
    return _filter_template_directory(_filter_templates(tree.owner_defaults.entries))
