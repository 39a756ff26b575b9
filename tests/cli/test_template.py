import json

import pytest
from typer.testing import CliRunner

from issuesmith.errors import IssuesmithError
from issuesmith.templates.files import TEMPLATE_DIRECTORY, read_template
from issuesmith_cli.main import build_app
from issuesmith_models import registry
from tests.support.fake_models import FakeModelRegistry
from tests.support.snapshots import LANTERN, write_directory


@pytest.fixture
def run(tmp_path, monkeypatch, local_github):
    monkeypatch.chdir(write_directory(tmp_path / "lantern", LANTERN))
    monkeypatch.setenv("ISSUESMITH_GITHUB_API_URL", local_github.api_url)
    for name in ("GITHUB_TOKEN", "GH_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(registry, "ModelRegistry", lambda _: FakeModelRegistry())
    return lambda *arguments: (
        CliRunner().invoke(build_app(), arguments, catch_exceptions=False).stdout
    )


def test_written_files_pass_the_validator_and_are_never_overwritten(run, tmp_path):
    run("template", "--out", TEMPLATE_DIRECTORY)
    assert run("validate", ".") == "3 valid, 0 invalid\n"
    with pytest.raises(IssuesmithError, match="already has issue templates"):
        run("template", "--out", TEMPLATE_DIRECTORY)
    with pytest.raises(IssuesmithError, match="exists, so nothing was written"):
        run("template", "--out", TEMPLATE_DIRECTORY, "--ignore-existing", "--kind", "docs,bug")
    assert not (tmp_path / "lantern" / TEMPLATE_DIRECTORY / "documentation.yml").exists()


def test_remote_repository_labels_are_used(run, local_github):
    local_github.add_repository("acme/lantern", LANTERN, labels=["kind/bug"])
    printed = run("template", "acme/lantern", "--format", "markdown")
    assert f"==> {TEMPLATE_DIRECTORY}/bug_report.md <==" in printed
    assert "labels: kind/bug" in printed


@pytest.mark.parametrize("save", [json.dumps, lambda rows: "\r\n\r\n".join(map(json.dumps, rows))])
def test_history_file_adds_requested_field(run, tmp_path, save):
    rows = [{"title": "Hangs", "body": "", "comments": ["Which proxy do you use?"]}] * 3
    (tmp_path / "past.json").write_text(save(rows), encoding="utf-8-sig")
    printed = run("template", "--history", "../past.json", "--explain")
    assert "label: Proxy" in printed
    assert "asked for in 3 of 3 issues" in printed


def test_instruction_fields_are_applied_and_others_masked(run):
    options = ("--name", "Crash: report", "--labels", "", "--headlines", "What happened, Logs")
    template = read_template("a.md", run("template", *options, "--headline-style", "bold"))
    assert (template.name, template.labels) == ("Crash: report", ())
    assert (template.headlines, template.headline_style) == (("What happened", "Logs"), "bold")
    assert template.about == "Report something that does not work"


def test_summary_adds_field_and_unknown_labels_are_dropped(run):
    template = read_template("a.yml", run("template", "--summary", "ask for the GPU model"))
    assert template.headlines == ("What happened", "Version", "GPU model")
    assert template.labels == ()


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["./gone"], "not a directory"),
        (["--format", "pdf"], "`form` or `markdown`"),
        (["--kind", "poem"], "The kinds"),
        (["--history", "README.md"], "README.md:1: not JSON"),
        (["--name", "Bug", "--format", "markdown"], "hides the template"),
        (["--name", "Bugs", "--kind", "bug"], "cannot be combined with"),
    ],
)
def test_invalid_input_error_names_cause(run, arguments, cause):
    with pytest.raises(IssuesmithError, match=cause):
        run("template", *arguments)
