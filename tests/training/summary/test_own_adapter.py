"""The way of docs/training.md: from a tracker to a worker that serves the operator's adapter."""

import os
import subprocess
import sys

import pytest

from tests.support.processes import Deployment
from tests.support.tiny_llama import build_reports


def use_real_models():
    """Replace the fake CLI with the real one, so the worker's subprocesses load real models."""
    from tests.support import fake_cli

    fake_cli.run = fake_cli.main


@pytest.mark.model
def test_collect_train_and_serve(local_github, tiny_config, tmp_path):
    repository = local_github.add_repository("acme/desk")
    for row in build_reports():
        local_github.open_issue(repository, row["title"], row["body"])
    environment = os.environ | local_github.environment | {"GITHUB_TOKEN": "", "GH_TOKEN": ""}
    for arguments in (
        ["collect", "acme/desk", "--out", "reports.jsonl.gz"],
        ["train", tiny_config, "--data", "reports.jsonl.gz", "--out", "mine"],
    ):
        command = [sys.executable, "-m", "issuesmith_cli", *arguments]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    settings = {"summary_adapter": "mine", "lease_seconds": 30}
    local_github.push(
        repository, {".github/issuesmith.yml": "summaries: {min_length: 0}\ntemplates: {mode: off}"}
    )
    with Deployment(local_github, tmp_path, **settings) as deployment:
        deployment.start_receiver()
        local_github.install(repository)
        deployment.start_worker(prelude=use_real_models)
        issue = local_github.open_issue(repository, "Help", build_reports()[0]["body"])
        deployment.wait_until_idle()

    [comment] = issue.comments
    assert f"**Suggested title:** {build_reports()[0]['title']}" in comment.body
