"""Queries on the commit graph of an `ObjectStore`."""


def diff_commits(objects, old_sha, new_sha):
    """Return the changes that turn the files of `old_sha` into those of `new_sha`."""
    before, after = objects.list_files(old_sha), objects.list_files(new_sha)
    paths = sorted(before.keys() | after.keys())
    return {path: after.get(path) for path in paths if before.get(path) != after.get(path)}


def list_ancestors(objects, sha):
    """Return `sha` and its ancestors, oldest first."""
    visited, stack = set(), [sha]
    while stack:
        if (commit := stack.pop()) not in visited:
            visited.add(commit)
            stack += objects.commits[commit].parents
    return [commit for commit in objects.commits if commit in visited]


def list_commits_ahead(objects, base, head):
    """Return the commits of `head` that `base` lacks, oldest first."""
    base_commits = set(list_ancestors(objects, base))
    return [commit for commit in list_ancestors(objects, head) if commit not in base_commits]


def find_merge_base(objects, base, head):
    base_commits = set(list_ancestors(objects, base))
    return next((sha for sha in list_ancestors(objects, head)[::-1] if sha in base_commits), None)
