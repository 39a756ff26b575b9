import pytest

from issuesmith.repository.templates import find_templates, read_template_texts
from issuesmith.repository.tree import read_repository_tree

BUG = ".github/ISSUE_TEMPLATE/bug.yml"
CONFIG = ".github/ISSUE_TEMPLATE/config.yml"


@pytest.mark.parametrize(
    ("own_files", "owner_files", "state", "expected_texts"),
    [
        ("docs/index.md", None, "none", []),
        (BUG, BUG, "own", ["own"]),
        (".github/issue_template/Bug.YAML", None, "own", ["own"]),
        ("README.md", BUG, "inherited", ["owner's"]),
        ("ISSUE_TEMPLATE.md", BUG, "inherited", ["owner's"]),
        ("README.md", ".github/ISSUE_TEMPLATE.md", "none", []),
        (CONFIG, BUG, "config_only", []),
        ("ISSUE_TEMPLATE.md", None, "legacy", []),
        (".github/ISSUE_TEMPLATE", None, "legacy", []),
        ("docs/issue_template.md", None, "legacy", []),
        ("docs/ISSUE_TEMPLATE/bug.md", None, "legacy", []),
        ("ISSUE_TEMPLATE/bug.md", None, "legacy", []),
    ],
)
async def test_find_templates_state(
    local_github, open_as_app, own_files, owner_files, state, expected_texts
):
    if owner_files:
        local_github.add_repository("acme/.github", {owner_files: "owner's"})
    repo = await open_as_app(local_github.add_repository("acme/widget", {own_files: "own"}))
    tree = await read_repository_tree(repo)
    assert (await find_templates(tree)).state == state
    assert await read_template_texts(tree) == expected_texts


async def test_template_texts_are_cached_until_changed(local_github, open_as_app):
    repository = local_github.add_repository("acme/widget", {BUG: "one"})
    repo = await open_as_app(repository)
    await read_template_texts(await read_repository_tree(repo))
    local_github.push(repository, {"main.py": ""})
    tree = await read_repository_tree(repo)
    local_github.calls.clear()
    assert await read_template_texts(tree) == ["one"]
    assert local_github.calls == []

    local_github.push(repository, {BUG: "two"})
    assert await read_template_texts(await read_repository_tree(repo)) == ["two"]
