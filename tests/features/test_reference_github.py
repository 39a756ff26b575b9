"""Responses that GitHub's API description allows, and that the fake GitHub never sends."""

from dataclasses import replace

import pytest

from tests.support.fake_github import faults
from tests.support.job_fixtures import REPORT, SETTINGS, TITLE, get_last_code, get_summaries


def rewrite_response(change):
    async def fault(request, apply):
        response = apply()
        return replace(response, data=change(response.data)) if response.status == 200 else response

    return fault


@pytest.mark.parametrize(
    ("call", "fault"),
    [
        ("GET */app", rewrite_response(lambda app: {k: v for k, v in app.items() if k != "slug"})),
        ("GET */acme/.github", faults.respond_with(403, "Resource not accessible by integration")),
    ],
    ids=["no-slug", "hidden-shared-repository"],
)
async def test_comment_is_posted_and_found_again(app, repository, call, fault):
    injection = app.github.inject(fault, call, times=None)
    issue = app.github.open_issue(repository, TITLE, REPORT, user="maria")
    app.github.add_comment(issue, "/summarize", user="maria")
    await app.run_until_idle()
    assert injection.trigger_count
    assert len(get_summaries(app, issue)) == 1


async def test_labels_may_be_plain_names(app, repository):
    app.github.push(repository, {SETTINGS: "summaries:\n  skip_labels: [wip]"})
    fault = rewrite_response(lambda issue: issue | {"labels": [{"id": 1}, "wip"]})
    app.github.inject(fault, "GET */issues/1", times=None)
    app.github.open_issue(repository, TITLE, REPORT)
    assert await get_last_code(app) == "skipped_label"


async def test_tree_is_never_requested_by_commit(app, repository):
    issue = app.github.open_issue(repository, TITLE, "")
    await app.run_until_idle()
    app.github.add_comment(issue, "/generate-template", user="maria")
    assert await get_last_code(app) == "opened"
    tree_names = {call.path.partition("/git/trees/")[2] for call in app.github.calls}
    assert tree_names & repository.objects.trees.keys()
    assert not tree_names & repository.objects.commits.keys()
