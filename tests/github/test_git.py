import pytest

from issuesmith.github import errors, git, pulls

BRANCH = "bot/templates"


async def commit_on(repo, branch, files):
    parent = await git.get_commit(repo, await git.get_branch_head(repo, branch))
    tree = await git.create_tree(repo, parent.tree.sha, files)
    return await git.create_commit(repo, "Add files", tree, [parent.sha])


@pytest.mark.parametrize("default", ["main", "release/2.x", "c#/ü 100%"])
async def test_pull_request_adds_files_and_keeps_rest(local_github, open_as_app, default):
    before = {"README.md": "Hi", ".github/CODEOWNERS": "* ann"}
    repository = local_github.add_repository("acme/widget", before, default_branch=default)
    repo = await open_as_app(repository)
    added = {".github/ISSUE_TEMPLATE/bug.yml": "name: Büg"}

    assert await git.get_branch_head(repo, BRANCH) is None
    await git.create_branch(repo, BRANCH, await commit_on(repo, default, added))
    pull = await pulls.create_pull(repo, head=BRANCH, base=default, title="Add", body="Why")

    assert repository.read_files(BRANCH) == before | added
    comparison = await git.compare_commits(repo, default, BRANCH)
    assert [commit.author.login for commit in comparison.commits] == ["issuesmith[bot]"]
    assert [(file.filename, file.status) for file in comparison.files] == [(*added, "added")]
    assert [entry.path for entry in (await git.get_tree(repo, default)).tree] == [
        ".github",
        "README.md",
    ]
    with pytest.raises(errors.PullRequestExists):
        await pulls.create_pull(repo, head=BRANCH, base=default, title="Add", body="Why")

    local_github.merge_pull(repository.pulls[0])
    local_github.delete_branch(repository, BRANCH)
    [found] = await pulls.list_branch_pulls(repo, BRANCH)
    assert (found.number, found.is_open, bool(found.merged_at)) == (pull.number, False, True)
    assert repository.read_files() == before | added


async def test_tree_without_a_base_loses_every_other_file(repo):
    entry = {"path": "a", "mode": "100644", "type": "blob", "content": ""}
    tree = await repo.write(git.Tree, "POST", "/git/trees", {"tree": [entry]})
    assert [entry.path for entry in tree.tree] == ["a"]


async def test_persons_commit_is_not_overwritten(local_github, repository, repo):
    await git.create_branch(repo, BRANCH, await commit_on(repo, "main", {"a": "1"}))
    app_commit = await commit_on(repo, BRANCH, {"a": "2"})
    user_commit = local_github.push(repository, {"a": "mine"}, branch=BRANCH, user="ann")
    with pytest.raises(errors.NotFastForward):
        await git.move_branch(repo, BRANCH, app_commit)
    assert await git.get_branch_head(repo, BRANCH) == user_commit


async def test_branch_that_exists_clashes_or_is_forbidden(local_github, repository, repo):
    head = local_github.push(repository, {"a": "1"}, branch="bot")
    with pytest.raises(errors.BranchExists):
        await git.create_branch(repo, "bot", head)
    with pytest.raises(errors.BranchBlocked):
        await git.create_branch(repo, BRANCH, head)
    repository.rules.add("creation")
    with pytest.raises(errors.BranchBlocked, match="ruleset"):
        await git.create_branch(repo, "other/new", head)


async def test_empty_repository_raises_specific_error(local_github, open_as_app):
    repo = await open_as_app(local_github.add_repository("acme/empty", {}))
    with pytest.raises(errors.EmptyRepository):
        await git.get_branch_head(repo, "main")


async def test_objects_are_cached_by_sha(local_github, repo):
    [readme] = (await git.get_tree(repo, "main")).tree
    for _ in range(2):
        assert await git.get_blob(repo, readme.sha) == b"# widget\n"
    assert len(local_github.calls) == 2
