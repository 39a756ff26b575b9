import json
import pickle

import pytest

from issuesmith.github import errors, git, issues
from tests.support.fake_github import faults

CAUSES = {
    errors.Locked: lambda hub, issue, _: hub.lock_issue(issue),
    errors.Deleted: lambda hub, issue, _: hub.delete_issue(issue),
    errors.Moved: lambda hub, issue, _: hub.transfer_issue(issue, hub.add_repository("acme/b")),
    errors.Archived: lambda _, issue, __: setattr(issue.repository, "archived", True),
    errors.IssuesDisabled: lambda _, issue, __: setattr(issue.repository, "has_issues", False),
    errors.MissingPermission: lambda _, __, ours: ours.permissions.update(issues="read"),
    errors.Suspended: lambda hub, _, ours: hub.suspend(ours),
    errors.NotInstalled: lambda hub, _, ours: hub.uninstall(ours),
    errors.NotFound: lambda _, issue, __: issue.repository.issues.clear(),
}


@pytest.mark.parametrize("kind", CAUSES)
async def test_each_permanent_failure_has_its_error(local_github, repo, issue, installation, kind):
    CAUSES[kind](local_github, issue, installation)
    with pytest.raises(kind) as raised:
        await issues.create_comment(repo, 1, "Hello")
    assert "\n" not in str(raised.value)
    assert len(local_github.calls) <= 2
    assert issue.comments == []


async def test_missing_permission_is_named(repo, installation):
    del installation.permissions["contents"]
    with pytest.raises(errors.MissingPermission, match="contents=write"):
        await git.create_branch(repo, "new", "0" * 40)


async def test_repository_removed_from_installation(
    local_github, github, repository, repo, installation
):
    local_github.remove_repositories(installation, repository)
    github.forget(installation.id)
    with pytest.raises(errors.NotInstalled, match="add it"):
        await issues.get_issue(repo, 1)


async def test_overlong_comment_is_refused_with_githubs_reason(repo, issue):
    with pytest.raises(errors.PermanentError, match="too long"):
        await issues.create_comment(repo, 1, "x" * 65_537)


@pytest.mark.parametrize(
    ("fault", "wait", "stated"),
    [
        (faults.exhaust_primary_limit(1800), 1800, True),
        (faults.trigger_secondary_limit(300), 300, True),
        (faults.trigger_secondary_limit(7200), 7200, True),
        (faults.trigger_secondary_limit(72, retry_after=False), 60, False),
    ],
)
async def test_rate_limit_error_has_retry_delay(local_github, repo, issue, fault, wait, stated):
    local_github.inject(fault)
    with pytest.raises(errors.RateLimitError) as raised:
        await issues.create_comment(repo, 1, "Hello")
    assert raised.value.wait == pytest.approx(wait, rel=0.1)
    assert raised.value.stated is stated
    assert (len(local_github.calls), issue.comments) == (1, [])


def test_reset_time_counts_from_githubs_clock():
    headers = {
        "date": "Thu, 01 Jan 1970 01:00:00 GMT",
        "x-ratelimit-remaining": "0",
        "x-ratelimit-reset": "3700",
    }
    error = pickle.loads(pickle.dumps(errors.create_error("GET /", 403, headers, b"", now=999_999)))
    assert error.wait == 101


@pytest.mark.parametrize(
    "body", [b"", b"<html>", b"\xff", b"[]", b'{"errors": "no"}', b'{"message": 1, "errors": [2]}']
)
def test_error_body_without_message_is_transient(body):
    assert type(errors.create_error("GET /", 422, {}, body, now=0)) is errors.TransientError


@pytest.mark.parametrize("status", [200, 400, 401, 403, 404, 407])
async def test_proxy_page_is_transient_and_never_means_absent(local_github, repo, status):
    local_github.inject(faults.proxy_page(status), times=None)
    with pytest.raises(errors.TransientError, match="proxy"):
        await git.get_branch_head(repo, "feature")
    with pytest.raises(errors.TransientError, match="proxy"):
        await issues.delete_comment(repo, 1)


@pytest.mark.parametrize(
    ("status", "message", "expected_type"),
    [
        (404, "no route matched", errors.TransientError),
        (403, "The acme organization has an IP allow list enabled", errors.TransientError),
        (422, "was submitted too quickly", errors.RateLimitError),
    ],
)
def test_non_final_json_response_is_retryable(status, message, expected_type):
    body = json.dumps({"message": message}).encode()
    assert type(errors.create_error("GET /", status, {}, body, now=0)) is expected_type
