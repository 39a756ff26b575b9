import pytest

from issuesmith_features.templates.snapshot.local import read_local_snapshot
from tests.support.snapshots import LANTERN, README, write_directory


@pytest.mark.parametrize(
    "remote", ["git@github.com:acme/lantern.git", "https://sam:secret@github.com/acme/lantern"]
)
def test_local_snapshot_has_files_and_url_without_credentials(tmp_path, remote):
    extra_files = {
        ".git/config": f'[remote "origin"]\n\turl = {remote}\n',
        ".github/SECURITY.md": "",
        ".github/ISSUE_TEMPLATE/bug.md": "Tell us.",
        "node_modules/left/package.json": "{}",
    }
    snapshot = read_local_snapshot(write_directory(tmp_path, LANTERN | extra_files))
    assert (snapshot.name, snapshot.url) == ("acme/lantern", "https://github.com/acme/lantern")
    assert snapshot.files["README.md"] == README
    assert snapshot.has_security_policy
    assert snapshot.templates == {".github/ISSUE_TEMPLATE/bug.md": "Tell us."}
    assert not any(path.startswith(("node_modules", ".git/")) for path in snapshot.paths)


def test_local_snapshot_skips_symlinks_and_tolerates_invalid_utf8(tmp_path):
    write_directory(tmp_path, {"outside": "private", "repo/setup.py": b"caf\xe9"})
    (tmp_path / "repo/README.md").symlink_to(tmp_path / "outside")
    (tmp_path / "repo/loop").symlink_to(tmp_path / "repo")
    snapshot = read_local_snapshot(tmp_path / "repo")
    assert (snapshot.name, snapshot.paths) == ("repo", ("setup.py",))
