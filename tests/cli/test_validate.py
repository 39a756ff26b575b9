import pytest
from typer.testing import CliRunner

from issuesmith.errors import IssuesmithError
from issuesmith.templates.files import TEMPLATE_DIRECTORY
from issuesmith_cli.main import build_app
from tests.support.snapshots import write_directory

FILES = {
    f"{TEMPLATE_DIRECTORY}/good.md": "\ufeff---\r\nname: Bug report\r\nabout: A bug\r\n---\r\n",
    f"{TEMPLATE_DIRECTORY}/short.md": "---\nabout: A bug\nname: Bug\n---\n",
    f"{TEMPLATE_DIRECTORY}/wide.yml": "name: Bug".encode("utf-16"),
    ".github/issuesmith.yml": "summaries:\n  mode: sometimes\n",
    ".github/workflows/ci.yml": "on: push\n",
    "README.md": "",
}


def run_validate(path):
    return CliRunner().invoke(build_app(), ["validate", str(path)], catch_exceptions=False)


@pytest.mark.parametrize(
    "path, locations",
    [
        ("", ["short.md:3", "wide.yml:1", "issuesmith.yml:2"]),
        (".github", ["short.md:3", "wide.yml:1", "issuesmith.yml:2"]),
        (TEMPLATE_DIRECTORY, ["short.md:3", "wide.yml:1"]),
        (".github/issuesmith.yml", ["issuesmith.yml:2"]),
        (f"{TEMPLATE_DIRECTORY}/good.md", []),
    ],
)
def test_diagnostics_include_file_and_line(tmp_path, path, locations):
    result = run_validate(write_directory(tmp_path, FILES) / path)
    lines = [line.partition(": ")[0] for line in result.stdout.splitlines() if ": " in line]
    assert [line.rpartition("/")[2] for line in lines] == locations
    assert result.exit_code == bool(locations)


@pytest.mark.parametrize("path, cause", [("gone", "does not exist"), ("", "has no .github")])
def test_path_without_templates_raises(tmp_path, path, cause):
    with pytest.raises(IssuesmithError, match=cause):
        run_validate(tmp_path / path)
