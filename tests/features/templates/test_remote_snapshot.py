import pytest

from issuesmith.repository.snapshot import PastComment, PastIssue
from issuesmith.repository.templates import MAX_TEMPLATES_READ
from issuesmith.repository.tree import read_repository_tree
from issuesmith_features.templates.snapshot.remote import read_snapshot

FILES = {"README.md": "# Widget", "pyproject.toml": "[project]", "src/widget/core.py": ""}


@pytest.fixture
def take_snapshot(open_as_app):
    async def read(repository, **options):
        return await read_snapshot(
            await read_repository_tree(await open_as_app(repository), **options)
        )

    return read


async def test_read_snapshot_of_small_repository(local_github, take_snapshot):
    owner_repository = {"SECURITY.md": "", ".github/ISSUE_TEMPLATE/bug.md": ""}
    local_github.add_repository("acme/.github", owner_repository)
    repository = local_github.add_repository(
        "acme/widget", FILES, labels=["kind/bug"], has_discussions=True, private=True
    )
    issue = local_github.open_issue(repository, "Crash", None, user="ann", labels=["kind/bug"])
    local_github.add_comment(issue, "Which version?", user="acme")
    local_github.add_comment(issue, "Stale.", user="stale[bot]")
    local_github.add_comment(issue, "1.2", user="ann")
    local_github.open_issue(repository, "Dependency dashboard", "", user="updates[bot]")
    local_github.push(repository, {"a": ""}, branch="work")
    local_github.add_comment(
        local_github.open_pull(repository, "work", user="ann"), "Ok", user="acme"
    )

    snapshot = await take_snapshot(repository)

    assert set(snapshot.paths) == {*FILES, "src/", "src/widget/"}
    assert snapshot.files == {"README.md": "# Widget", "pyproject.toml": "[project]"}
    assert snapshot.labels == ("kind/bug",)
    assert snapshot.has_discussions
    assert snapshot.has_security_policy
    assert snapshot.inherited_templates == (".github/ISSUE_TEMPLATE/bug.md",)
    comments = (PastComment("Which version?", "OWNER"), PastComment("1.2", "NONE", True))
    assert snapshot.history == (PastIssue(title="Crash", labels=("kind/bug",), comments=comments),)


async def test_read_snapshot_at_commit_ignores_later_pushes(local_github, take_snapshot):
    repository = local_github.add_repository("acme/widget", FILES)
    commit = repository.branches["main"]
    local_github.push(repository, {"README.md": "# Gadget"})
    assert (await take_snapshot(repository, commit=commit)).files["README.md"] == "# Widget"


async def test_read_snapshot_of_empty_repository(local_github, take_snapshot):
    assert (await take_snapshot(local_github.add_repository("acme/widget", {}))).paths == ()


async def test_read_snapshot_lists_unread_templates(local_github, take_snapshot):
    files = {f".github/ISSUE_TEMPLATE/{n}.md": f"{n}" for n in range(MAX_TEMPLATES_READ + 2)}
    files[".github/ISSUE_TEMPLATE/0.md"] = "x" * 2_000_000
    snapshot = await take_snapshot(local_github.add_repository("acme/widget", files))
    assert snapshot.templates.keys() == files.keys()
    assert sum(map(bool, snapshot.templates.values())) == MAX_TEMPLATES_READ - 1


async def test_read_snapshot_of_large_repository_is_bounded(local_github, take_snapshot):
    """The tree is truncated before the root's manifest and `src/`."""
    files = {f"data/{n // 1000}/{n}.txt": "" for n in range(100_500)}
    files |= {**FILES, "src/package.json": "{}"}
    labels = [f"area/{n}" for n in range(150)]
    repository = local_github.add_repository("acme/widget", files, labels=labels)
    for _ in range(400):
        issue = local_github.open_issue(repository, "Crash", "It crashes.")
        for _ in range(4):
            local_github.add_comment(issue, "Which version?", user="acme")

    snapshot = await take_snapshot(repository)

    assert snapshot.files.keys() == {"README.md", "pyproject.toml", "src/package.json"}
    assert (len(snapshot.history), len(snapshot.labels)) == (200, 150)
    assert sum(bool(issue.comments) for issue in snapshot.history) >= 125
    assert len(local_github.calls) <= 20


async def test_read_snapshot_worst_case_reserves_calls_for_writes(local_github, take_snapshot):
    """A job has 39 calls. The command, the pull request and a second token request take 17."""
    local_github.add_repository("acme/.github", {".github/issuesmith.yml": ""})
    names = (
        "README.md CONTRIBUTING.md docs/troubleshooting.md pyproject.toml package.json Cargo.toml "
        "go.mod pom.xml composer.json Dockerfile src/widget/__main__.py .github/issuesmith.yml"
    )
    files = {name: f"# {name}" for name in names.split()}
    repository = local_github.add_repository("acme/widget", files, labels=["bug"])
    for _ in range(300):
        issue = local_github.open_issue(repository, "Crash", "")
        for _ in range(3):
            local_github.add_comment(issue, "Which version?", user="acme")

    assert len((await take_snapshot(repository)).files) >= 6
    assert len(local_github.calls) + 2 <= 39 - 17  # Reading the two settings files takes two.


@pytest.mark.parametrize("issue_count", [3, 300])
async def test_private_members_are_identified_within_the_call_budget(
    local_github, take_snapshot, issue_count
):
    repository = local_github.add_repository("acme/widget", FILES)
    repository.collaborators["ines"] = "write"
    for index in range(issue_count):
        issue = local_github.open_issue(repository, "Crash", "")
        local_github.add_comment(issue, "Which version?", user="ines", association="CONTRIBUTOR")
        for offset in range(3):
            local_github.add_comment(issue, "Same here.", user=f"user{index}-{offset}")

    snapshot = await take_snapshot(repository)

    associations = [comment.association for comment in snapshot.history[0].comments]
    assert associations == ["COLLABORATOR", "NONE", "NONE", "NONE"]
    assert len(local_github.calls) <= 20
