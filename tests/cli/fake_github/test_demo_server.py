"""The shipped server, without the tests' extensions, supports the demo's whole scenario."""

import pytest

from issuesmith_cli.demo.fake_github.server import DemoGitHub
from issuesmith_cli.demo.scenario import _add_repository, read_sample


@pytest.fixture
def local_github():
    with DemoGitHub() as server:
        yield server


async def test_sample_repository_gets_pull_request_and_comment(app):
    sample = read_sample()
    repository = _add_repository(app.github, sample)
    app.github.install(repository)
    await app.run_until_idle()
    issue = app.github.open_issue(repository, sample.new_issue.title, sample.new_issue.body)
    history = await app.run_until_idle()
    assert {entry.status for entry in history} == {"done"}
    assert (len(repository.pulls), len(issue.comments)) == (1, 1)
