"""Small repositories for the template tests."""

from issuesmith.repository.snapshot import PastComment, PastIssue, Snapshot

PYPROJECT = """\
[project]
name = "lantern"
version = "2.4.1"
requires-python = ">=3.11"

[project.scripts]
lantern = "lantern.cli:main"
"""
README = """\
# Lantern

A command-line tool that finds dead links. Runs on Linux and macOS.

    pipx install lantern
    brew install lantern

Check that it works with `lantern --version`.
"""
LANTERN = {"README.md": README, "pyproject.toml": PYPROJECT, "src/lantern/cli.py": ""}


def build_snapshot(files=LANTERN, name="acme/lantern", **rest):
    url = f"https://github.com/{name}"
    return Snapshot(name=name, url=url, paths=tuple(files), files=files, **rest)


def build_issues(count, *, title="It fails", labels=(), asking=None, by="MEMBER"):
    comments = (PastComment(asking, by),) if asking else ()
    return (PastIssue(title=title, labels=labels, comments=comments),) * count


def write_directory(directory, files):
    for path, text in files.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return directory
