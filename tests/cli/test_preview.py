import json

import pytest
from typer.testing import CliRunner

from issuesmith.errors import IssuesmithError
from issuesmith_cli.main import build_app
from tests.support.fake_github import faults
from tests.support.fake_models import FakeModelRegistry

SETTINGS = ".github/issuesmith.yml"
REPORT = """\
The nightly export stops halfway whenever a sheet holds a merged cell, and it leaves a file that
no spreadsheet program can open. It worked until we moved to version 4.2.0 last week, and smaller
workbooks without merged cells are still fine on the same machine.

### Steps to reproduce

1. Merge two cells in the first row of any sheet.
2. Run the export from the command line.
3. Open the file that it wrote.

### Expected behaviour

The export should finish and keep the merged cell as it is in the workbook.
"""


@pytest.fixture
def repository(local_github):
    repository = local_github.add_repository("acme/widget")
    local_github.open_issue(repository, "Export broken", REPORT)
    local_github.close_issue(local_github.open_issue(repository, "Old export", REPORT))
    local_github.open_issue(repository, "Typo \x1b[2J[bold]", "The README says `teh`.")
    return repository


@pytest.fixture
def preview(local_github, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "issuesmith_models.registry.ModelRegistry", lambda settings: FakeModelRegistry()
    )
    environment = {
        "ISSUESMITH_GITHUB_API_URL": local_github.api_url,
        "GITHUB_TOKEN": None,
        "GH_TOKEN": None,
    }

    def run(*arguments):
        runner = CliRunner(env=environment)
        return runner.invoke(build_app(), ["preview", *arguments], catch_exceptions=False)

    return run


def parse_skip_reasons(result):
    return [json.loads(line)["skipped"] for line in result.stdout.splitlines()]


def test_preview_prints_results_without_writing(local_github, repository, preview):
    result = preview("acme/widget")
    assert "#1 Export broken\n**Summary:** The nightly export stops halfway" in result.stdout
    assert "#2 Old export\n  Skipped: the issue is closed." in result.stdout
    assert "#3 Typo  [2J[bold]\n  Skipped: the issue is short" in result.stdout
    assert "1 of 3 recent issues" in result.stderr
    assert {call.method for call in local_github.calls} == {"GET"}


def test_as_new_and_limit_options(repository, preview):
    assert parse_skip_reasons(preview("acme/widget", "--json", "--as-new", "--limit", "2")) == [
        "short",
        None,
    ]


def test_duplicates_and_labels_are_previewed(local_github, repository, preview):
    repository.labels.append("bug")
    for _ in range(2):
        local_github.open_issue(repository, "[Bug] Chart legend overlaps", "It hides the last bar.")
    output = preview("acme/widget", "--limit", "2").stdout
    assert "overlaps\n**Possible duplicates:**\n- [#\u200b4](" in output
    assert "#4 [Bug] Chart legend overlaps\n  Skipped" in output
    assert (output.count("**Suggested labels:** `bug`"), "<!--" in output) == (1, False)
    local_github.push(repository, {SETTINGS: "duplicates: off\nlabels: apply"})
    output = preview("acme/widget", "--limit", "1").stdout
    assert ("Labels to add: bug" in output, "Possible" in output) == (True, False)


def test_settings_option_overrides_repository_config(local_github, repository, preview, tmp_path):
    local_github.add_repository("acme/.github", {SETTINGS: "summaries: {skip_authors: reporter}"})
    local_github.push(repository, {SETTINGS: "summaries: off"})
    (tmp_path / "trial.yml").write_text("summaries: auto")
    assert parse_skip_reasons(preview("acme/widget", "--json"))[0] == "off"
    assert (
        parse_skip_reasons(preview("acme/widget", "--json", "--settings", "trial.yml"))[0]
        == "skipped_author"
    )


def test_invalid_config_error_names_line(local_github, repository, preview):
    local_github.push(repository, {SETTINGS: "summaries:\n  mode: of"})
    with pytest.raises(IssuesmithError, match=r"skip every issue .* line 2: .*did you mean `off`"):
        preview("acme/widget")


def test_token_identifies_private_member(local_github, preview):
    repository = local_github.add_repository("acme/gadget")
    repository.collaborators["ines"] = "write"
    local_github.open_issue(repository, "Export broken", REPORT, user="ines", association="NONE")
    token = local_github.create_personal_token("acme")
    assert parse_skip_reasons(preview("acme/gadget", "--json", "--token", token)) == ["maintainer"]


def test_private_repository_requires_token(local_github, repository, preview):
    repository.private = True
    with pytest.raises(IssuesmithError, match="GITHUB_TOKEN opens private"):
        preview("acme/widget")
    with pytest.raises(IssuesmithError, match="valid token"):
        preview("acme/widget", "--token", "ghp_wrong")
    token = local_github.create_personal_token("acme")
    assert len(parse_skip_reasons(preview("acme/widget", "--json", "--token", token))) == 3


def test_anonymous_rate_limit_suggests_token(local_github, repository, preview):
    local_github.inject(faults.exhaust_primary_limit(600), skip=2)
    with pytest.raises(IssuesmithError, match=r"seconds.*GITHUB_TOKEN raises the limit"):
        preview("acme/widget")
