"""The handlers in one process, with a token and no Redis, Celery or App credentials."""

import pytest

from issuesmith.github.auth import TokenAuth
from issuesmith.github.connection import GitHub
from issuesmith.settings import Settings
from issuesmith_features.inline import InlineQueue
from issuesmith_features.routing import route_event
from tests.support.fake_github import faults
from tests.support.fake_models import FakeModelRegistry
from tests.support.job_fixtures import PROJECT, REPORT, TITLE


@pytest.fixture
def issue(local_github):
    repository = local_github.add_repository(
        "acme/tally", PROJECT, collaborators={"maria": "write"}
    )
    return local_github.open_issue(repository, TITLE, REPORT)


@pytest.fixture
async def run_event(local_github, open_as_app, issue):
    """Each call starts with empty state, as a workflow run does. It returns the result codes."""
    repo = await open_as_app(issue.repository)
    token = (await repo.client.token_source.get_token()).value
    local_github.calls.clear()

    async def run(event, action, **fields):
        payload = {
            "action": action,
            "installation": {"id": 0},
            "repository": {"id": issue.repository.id, "full_name": "acme/tally"},
            "issue": {"number": issue.number},
        }
        jobs = route_event(event, payload | fields, delivery="run")
        auth = TokenAuth(token, bot_login=local_github.app.login)
        async with GitHub(local_github.api_url, auth=auth) as github:
            queue = InlineQueue(
                settings=Settings(), github=github, models=FakeModelRegistry(), retry_delays=(0,)
            )
            return [result.code async for _, result in queue.run_jobs(jobs)]

    return run


async def test_opened_issue_gets_one_comment(local_github, issue, run_event):
    assert await run_event("issues", "opened") == ["posted"]
    assert await run_event("issues", "opened") == ["already_posted"]
    (comment,) = issue.comments
    assert "**Summary:** The weekly export stops halfway" in comment.body
    assert not [call for call in local_github.calls if call.path.startswith("/app")]


async def test_generate_template_opens_pull_request(local_github, issue, run_event):
    command = local_github.add_comment(issue, "/generate-template bug", user="maria")
    comment = {"id": command.id, "body": command.body, "user": {"login": "maria"}}
    assert await run_event("issue_comment", "created", comment=comment) == ["opened"]
    (pull,) = issue.repository.pulls
    assert issue.comments[-1].body.endswith(f"/pull/{pull.number}")


@pytest.mark.parametrize(("failure_count", "code"), [(1, "posted"), (2, "github_unavailable")])
async def test_transient_error_is_retried(local_github, run_event, failure_count, code):
    local_github.inject(faults.respond_with(502), "POST */comments", times=failure_count)
    assert await run_event("issues", "opened") == [code]
