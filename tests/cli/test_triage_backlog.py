"""`issuesmith triage OWNER/REPO`."""

import json

import pytest
from typer.testing import CliRunner

from issuesmith.errors import IssuesmithError
from issuesmith_cli.main import build_app
from tests.features.triage.conftest import BODY, TITLE
from tests.support.fake_models import FakeModelRegistry
from tests.support.job_fixtures import REPORT


@pytest.fixture
def run_triage(local_github, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("issuesmith_models.registry.ModelRegistry", lambda _: FakeModelRegistry())
    repository = local_github.add_repository("acme/tally", labels=["bug", "needs triage"])
    local_github.close_issue(local_github.open_issue(repository, TITLE, BODY), "not_planned")
    for _ in range(2):
        local_github.open_issue(repository, TITLE, BODY, labels=["bug"])
    local_github.open_issue(
        repository, "[Bug] <script> tag \x1b[2J in a memo", "It is run.", labels=["needs triage"]
    )
    local_github.open_issue(repository, "Help", REPORT, labels=["bug"])
    environment = dict.fromkeys(["GITHUB_TOKEN", "GH_TOKEN"])
    runner = CliRunner(env=environment | {"ISSUESMITH_GITHUB_API_URL": local_github.api_url})
    return lambda *options: runner.invoke(build_app(), ["triage", *options], catch_exceptions=False)


def test_json_has_groups_labels_and_titles_and_nothing_is_written(run_triage, local_github):
    result = run_triage("acme/tally", "--json")
    report = json.loads(result.stdout)
    [group] = report["duplicate_groups"]
    assert (group["original"]["number"], group["original"]["state"]) == (1, "not planned")
    assert [issue["number"] for issue in group["duplicates"]] == [2, 3]
    assert [(issue["number"], issue["labels"]) for issue in report["labels"]] == [(4, ["bug"])]
    [title] = report["titles"]
    assert (title["number"], "weekly export" in title["suggested_title"]) == (5, True)
    assert "Indexing..." in result.stderr
    assert {call.method for call in local_github.calls} == {"GET"}


def test_limits_select_the_newest_issues(run_triage):
    options = ("--limit", "3", "--closed", "0", "--titles", "0")
    report = json.loads(run_triage("acme/tally", "--json", *options).stdout)
    assert (report["open_count"], report["closed_count"]) == (3, 0)
    assert report["duplicate_groups"] == report["titles"] == []


def test_titles_stay_text_in_the_terminal_and_the_page(run_triage, tmp_path):
    output = run_triage("acme/tally", "--html", "report.html").stdout
    assert f"  #1 {TITLE} (not planned)\n      #2 {TITLE}\n" in output
    assert "\x1b" not in output
    page = (tmp_path / "report.html").read_text()
    assert ("&lt;script&gt;" in page, "<script" in page) == (True, False)


def test_invalid_paths_fail_before_any_request(run_triage, local_github):
    assert run_triage("acme/tally", "--html", "missing/report.html").exit_code == 2
    with pytest.raises((IssuesmithError, FileNotFoundError), match=r"issues\.jsonl"):
        run_triage("data/issues.jsonl")
    assert local_github.calls == []
