"""Reads the root and `.github/` trees of a repository and of its owner's `.github` repository.

Files are found through git trees, because revalidating a tree costs a 304, whereas requesting a
missing file by path costs a 404 each time.
"""

from dataclasses import dataclass, replace

from issuesmith.github import git
from issuesmith.github.errors import EmptyRepository, MissingPermission, NotFound
from issuesmith.github.git import TreeEntry
from issuesmith.github.repositories import Repo, get_repository
from issuesmith.repository import CONFIG_NAMES
from issuesmith.repository.config import Config, InvalidConfigError, decode_config
from issuesmith.safe_yaml import MAX_CHARACTERS, Diagnostic

OWNER_DEFAULTS_REPOSITORY = ".github"


@dataclass(frozen=True)
class RepositoryTree:
    """The root's entries and all under `.github/`. `root` is None in an empty repository."""

    repo: Repo
    root: str | None
    entries: tuple[TreeEntry, ...]
    owner_defaults: RepositoryTree | None = None


async def read_repository_tree(repo: Repo, *, commit: str | None = None) -> RepositoryTree:
    """Read the tree of the default branch, or of `commit`."""
    tree = await _read_root(repo, commit)
    owner_repository = await _get_owner_repository(repo)
    return (
        replace(tree, owner_defaults=await _read_root(owner_repository, None))
        if owner_repository
        else tree
    )


async def list_directory(
    repo: Repo, directory: TreeEntry, *, recursive: bool = False
) -> list[TreeEntry]:
    """List the entries of `directory`, with paths relative to the repository root."""
    tree = await git.get_tree(repo, directory.sha, recursive=recursive)
    return [replace(entry, path=f"{directory.path}/{entry.path}") for entry in tree.tree]


async def read_config(
    tree: RepositoryTree, config_model: type[Config], *, own_config: Config | None = None
) -> Config:
    """Merge the repository's config, or `own`, over its owner's. Raises InvalidConfigError."""
    own_config = own_config or await _read_own_config(tree, config_model)
    if tree.owner_defaults is None:
        return own_config
    return own_config.apply_over(await _read_own_config(tree.owner_defaults, config_model))


async def _read_root(repo: Repo, commit: str | None) -> RepositoryTree:
    # The API identifies a tree by its SHA or a branch name, but not by a commit SHA.
    tree_ref = (await git.get_commit(repo, commit)).tree.sha if commit else repo.info.default_branch
    try:
        root = await git.get_tree(repo, tree_ref)
    except EmptyRepository:
        return RepositoryTree(repo, None, ())
    entries = list(root.tree)
    for entry in root.tree:
        if entry.is_directory and entry.path.lower() == OWNER_DEFAULTS_REPOSITORY:
            entries += await list_directory(repo, entry, recursive=True)
    return RepositoryTree(repo, root.sha, tuple(entries))


async def _get_owner_repository(repo: Repo) -> Repo | None:
    """Return the owner's `.github` repository if it is public, as GitHub's inheritance requires."""
    if repo.info.name.lower() == OWNER_DEFAULTS_REPOSITORY:
        return None
    name = f"{repo.info.owner}/{OWNER_DEFAULTS_REPOSITORY}"
    try:
        owner_repository = await get_repository(repo.client.within(None), name)
    except NotFound, MissingPermission:  # Neither is raised for a public repository.
        return None
    is_renamed = owner_repository.info.full_name.lower() != name.lower()
    return None if is_renamed or owner_repository.info.private else owner_repository


async def _read_own_config(tree: RepositoryTree, config_model: type[Config]) -> Config:
    paths = [f"{OWNER_DEFAULTS_REPOSITORY}/{name}" for name in CONFIG_NAMES]
    entries = [entry for entry in tree.entries if entry.path.lower() in paths]
    if not entries:
        return config_model()
    source = f"{entries[0].path} in {tree.repo.info.full_name}"
    if error := _get_entry_error(entries):
        raise InvalidConfigError(source, [Diagnostic(1, error)])
    return decode_config(config_model, await git.get_blob(tree.repo, entries[0].sha), source)


def _get_entry_error(entries: list[TreeEntry]) -> str | None:
    if len(entries) > 1:
        return f"{entries[1].path} exists too; keep one of them"
    if not entries[0].is_file:
        return "it is a symlink or a directory; make it a regular file"
    if entries[0].size > MAX_CHARACTERS:
        return f"the file has over {MAX_CHARACTERS:,} bytes; shorten it"
    return None
