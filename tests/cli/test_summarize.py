import gzip
import json

import pytest
from typer.testing import CliRunner

from issuesmith.errors import IssuesmithError
from issuesmith.github.urls import get_web_url
from issuesmith_cli.main import build_app
from issuesmith_features.summaries.spec import SummaryOptions
from tests.features.summaries.reports import FORM, LINE, TITLE, summarize_body
from tests.support.fake_models import FakeModelRegistry

ROW = {"title": TITLE, "body": FORM}
RESULT = summarize_body(FORM, options=SummaryOptions())
EXPECTED = {
    "summary": RESULT.summary,
    "suggested_title": LINE,
    "comment": RESULT.comment,
    "skipped": None,
}


@pytest.fixture
def summarize(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "issuesmith_models.registry.ModelRegistry", lambda settings: FakeModelRegistry(LINE)
    )

    def run(*arguments, stdin=None, api_url="http://127.0.0.1:1", token=None):
        environment = {
            "ISSUESMITH_GITHUB_API_URL": api_url,
            "GITHUB_TOKEN": token,
            "GH_TOKEN": None,
        }
        result = CliRunner(env=environment).invoke(
            build_app(), ["summarize", *arguments], input=stdin, catch_exceptions=False
        )
        return result.stdout

    return run


def parse_rows(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"# {TITLE}\n\n{FORM}"),
        ("a.MD", "\ufeff" + f"# {TITLE}\n\n{FORM}".replace("\n", "\r\n")),
        ("a.json", json.dumps(ROW, indent=2)),
        ("a.json", json.dumps([{"Title": TITLE, "Body": FORM, "Labels": "bug, export"}])),
        ("a.txt", json.dumps({"action": "opened", "issue": ROW | {"labels": [{"name": "bug"}]}})),
        ("a.jsonl", f"\ufeff\r\n{json.dumps(ROW)}\r\n\r\n"),
    ],
)
def test_input_formats_from_file_and_stdin(summarize, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert parse_rows(summarize(name, "--json")) == [EXPECTED]
    assert parse_rows(summarize("-", "--json", stdin=text.encode())) == [EXPECTED]


def test_json_includes_summary_of_skipped_issue(summarize, tmp_path):
    issues = [ROW, ROW | {"state": "closed"}, {"body": None}]
    (tmp_path / "a.jsonl.gz").write_bytes(
        gzip.compress("\n".join(map(json.dumps, issues)).encode())
    )
    assert parse_rows(summarize("a.jsonl.gz", "--json")) == [
        EXPECTED,
        EXPECTED | {"comment": None, "skipped": "closed"},
        {"summary": None, "suggested_title": None, "comment": None, "skipped": "empty"},
    ]


def test_text_output_prints_comment_or_skip_reason(summarize):
    assert summarize("-", stdin=FORM).startswith(f"**Summary:** {RESULT.summary}")
    assert LINE in summarize("-", "--title", "Bug", stdin=FORM)
    assert "Suggested title" not in summarize("-", "--title", LINE, stdin=FORM)
    assert "skip this issue: the issue is short" in summarize(
        "-", stdin='{"rows": 1} is what I get.'
    )


def test_issue_url_uses_repository_config_and_thread(summarize, local_github):
    files = {".github/issuesmith.yml": "summaries:\n  mode: command\n"}
    issue = local_github.open_issue(local_github.add_repository("acme/widget", files), TITLE, FORM)
    for text in ("Same here on a laptop.", "Same on my server.", "Fixed by #12."):
        local_github.add_comment(issue, text, user="cal")
    url = f"{get_web_url(local_github.api_url)}/acme/widget/issues/1"

    assert "on /summarize only" in summarize(url, api_url=local_github.api_url)
    assert "**Outcome (cal):**" in summarize(url, "--asked", api_url=local_github.api_url)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"body": "a"}\n{"body": ', "a.jsonl:2: not JSON"),
        (b'{"body": "a"}\n{"title": "b"}', 'issue 2: there is no "body"'),
        (b'{"body": ["a"]}', '"body" is not text'),
        (b'{"body": "a", "labels": 3}', '"labels" is not a list'),
        ('{"body": "a"}'.encode("utf-16"), "not UTF-8"),
        (None, "is not a file"),
    ],
)
def test_invalid_input_error_names_cause(summarize, tmp_path, content, message):
    if content:
        (tmp_path / "a.jsonl").write_bytes(content)
    with pytest.raises(IssuesmithError, match=message):
        summarize("a.jsonl")


def test_token_identifies_private_member(summarize, local_github):
    repository = local_github.add_repository("acme/widget", {})
    repository.collaborators["ines"] = "write"
    local_github.open_issue(repository, TITLE, FORM, user="ines", association="NONE")
    url = f"{get_web_url(local_github.api_url)}/acme/widget/issues/1"
    token = local_github.create_personal_token("acme")
    assert "a maintainer opened" in summarize(url, api_url=local_github.api_url, token=token)
