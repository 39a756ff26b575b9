import os
import subprocess

import pytest

from issuesmith.settings import PREFIX
from issuesmith.templates.validation.validator import validate_files
from issuesmith_cli.demo.sandbox import load_model_settings
from issuesmith_cli.serve.serve import ISSUESMITH


@pytest.fixture
def operator_directory(tmp_path, monkeypatch):
    """An operator's directory, with none of this machine's settings but where its models are."""
    for name in list(os.environ):
        if name.startswith(PREFIX) and not name.endswith(("CACHE_DIR", "BASES_DIR")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_demo(*arguments):
    command = [*ISSUESMITH, "demo", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=1200, check=False)


def test_operator_chooses_summary_adapter(operator_directory):
    (operator_directory / ".env").write_text(f"{PREFIX}SUMMARY_ADAPTER=large\n")
    assert load_model_settings().summary_adapter == "large"


def test_invalid_non_model_settings_are_ignored(operator_directory):
    wrong = {"REDIS_URL": "nowhere", "PORT": "eighty", "HOST": "0.0.0.0", "ALLOWED_OWNERS": "a b!"}
    (operator_directory / ".env").write_text(
        "".join(f"{PREFIX}{k}={v}\n" for k, v in wrong.items())
    )
    settings = load_model_settings()
    assert (settings.redis_url, settings.host, settings.allowed_owners) == (
        None,
        "127.0.0.1",
        set(),
    )


def test_unknown_adapter_prints_one_error_line(operator_directory, monkeypatch):
    monkeypatch.setenv(f"{PREFIX}SUMMARY_ADAPTER", "tiny")
    process = run_demo()
    assert process.returncode == 1
    (line,) = process.stderr.splitlines()
    assert "'tiny' is neither a directory nor a shipped profile" in line


@pytest.mark.model
def test_demo_end_to_end_with_real_models(
    operator_directory, monkeypatch, local_github, redis_server
):
    """The operator has a deployment of their own, which the demo must leave alone."""
    temporary = operator_directory / "temporary"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    for name, value in local_github.environment.items():
        monkeypatch.setenv(name, value)
    operator_settings = {
        "REDIS_URL": redis_server.url,
        "DATA_DIR": operator_directory / "data",
        "ALLOWED_OWNERS": "me",
    }
    (operator_directory / ".env").write_text(
        "".join(f"{PREFIX}{k}={v}\n" for k, v in operator_settings.items())
    )

    process = run_demo("--files")

    assert process.returncode == 0, process.stderr
    pull_request, _, comment = process.stdout.partition("Comment on #")
    assert "Comment on #" not in comment
    assert "**Summary:** " in comment
    assert "ValueError: time data" in comment
    assert "no capture date (open)" in comment.partition("**Possible duplicates:**")[2]
    forms = [text.partition("\n```\n")[0] for text in pull_request.split("```yaml\n")[1:]]
    names = ["bug_report.yml", "config.yml", "feature_request.yml"]
    assert validate_files(dict(zip(names, forms, strict=True))) == {}
    assert "shoebox --version" in forms[0]

    assert (local_github.calls, redis_server.client.keys()) == ([], [])
    assert not (operator_directory / "data").exists()
    assert list(temporary.glob("issuesmith-*")) == []
