import json

import pytest

from issuesmith.github.markers import CommentMarker
from issuesmith_features.registry import REGISTRY
from issuesmith_features.routing import route_event
from issuesmith_features.templates.spec import TEMPLATE_BRANCH, TemplateCommand

BOT = {"login": "issuesmith[bot]", "type": "Bot"}
ADA = {"login": "ada", "type": "User"}


def route_payload(event, action, **fields):
    payload = {
        "action": action,
        "installation": {"id": 1, "account": {"login": "Acme"}},
        "repository": {"id": 10, "full_name": "Acme/widget"},
        "issue": {"number": 7, "title": "Private title", "body": "Private text"},
        "sender": ADA,
        **fields,
    }
    return route_event(event, payload, delivery="d-1")


def get_job_kinds(*arguments, **fields):
    return [job.kind for job in route_payload(*arguments, **fields)]


def make_repositories(count):
    return [{"id": n, "full_name": f"Acme/r{n}"} for n in range(1, count + 1)]


def test_job_is_versioned_json_without_issue_text():
    (job,) = route_payload("issues", "opened")
    assert json.loads(job.model_dump_json()) == {
        "version": 1,
        "kind": "issue_opened",
        "delivery": "d-1",
        "installation_id": 1,
        "owner": "Acme",
        "repository_id": 10,
        "repository": "Acme/widget",
        "number": 7,
    }
    assert REGISTRY.parse_job(job.model_dump_json()) == job


def test_transferred_issue_is_only_indexed():
    kinds = get_job_kinds("issues", "opened", changes={"old_issue": {"number": 3}})
    assert kinds == ["update_index"]


@pytest.mark.parametrize(
    ("event", "action"),
    [("issues", "pinned"), ("issue_comment", "pinned"), ("ping", None), ("issues", ["opened"])],
)
def test_unrouted_event_creates_no_job(event, action):
    assert get_job_kinds(event, action) == []


def test_payload_without_installation_creates_no_job():
    assert get_job_kinds("issues", "opened", installation=None) == []


def test_command_on_pull_request_creates_job():
    comment = {"id": 5, "body": "/generate-template bug", "user": ADA}
    issue = {"number": 7, "pull_request": {}}
    (job,) = route_payload("issue_comment", "created", comment=comment, issue=issue)
    assert isinstance(job, TemplateCommand)
    assert (job.comment_id, job.user, job.arguments, job.on_pull_request) == (5, "ada", "bug", True)


@pytest.mark.parametrize("user", [BOT, {"login": "other[bot]"}, None])
def test_command_by_bot_or_deleted_user_is_ignored(user):
    comment = {"id": 5, "body": "/summarize", "user": user}
    assert get_job_kinds("issue_comment", "created", comment=comment) == []


@pytest.mark.parametrize(
    ("author", "body", "sender", "expected"),
    [
        (BOT, str(CommentMarker()), ADA, ["comment_deleted"]),
        (BOT, str(CommentMarker()), BOT, []),
        (BOT, "A reply to a command", ADA, []),
        (ADA, str(CommentMarker()), {"login": "grace"}, ["reply_changed"]),
    ],
)
def test_deleted_comment_needs_marker_and_another_sender(author, body, sender, expected):
    comment = {"id": 5, "body": body, "user": author}
    assert get_job_kinds("issue_comment", "deleted", comment=comment, sender=sender) == expected


@pytest.mark.parametrize(
    ("branch", "user", "merged", "expected"),
    [
        (TEMPLATE_BRANCH, BOT, True, ["pull_request_merged"]),
        (f"{TEMPLATE_BRANCH}-2", BOT, False, ["pull_request_closed"]),
        (TEMPLATE_BRANCH, ADA, False, []),
        ("update-dependencies", BOT, True, []),
    ],
)
def test_closed_pull_request_needs_template_branch_and_bot(branch, user, merged, expected):
    pull = {"number": 2, "head": {"ref": branch}, "user": user, "merged": merged}
    assert get_job_kinds("pull_request", "closed", pull_request=pull) == expected


@pytest.mark.parametrize(
    ("event", "action", "field"),
    [
        ("installation", "created", "repositories"),
        ("installation_repositories", "added", "repositories_added"),
    ],
)
def test_more_than_five_repositories_are_deferred(event, action, field):
    kinds = get_job_kinds(event, action, **{field: make_repositories(5)})
    assert kinds == ["offer_templates"] * 5 + ["index_repository"] * 5
    job, *_ = route_payload(event, action, **{field: make_repositories(6)})
    assert (job.kind, job.repository_ids) == ("hold_repositories", (1, 2, 3, 4, 5, 6))


def test_unlisted_repositories_are_all_deferred():
    assert get_job_kinds("installation", "created") == ["hold_repositories"]
    assert get_job_kinds("installation", "created", repositories=[]) == []


def test_purge_job_lists_only_removed_repositories():
    (removal,) = route_payload(
        "installation_repositories", "removed", repositories_removed=make_repositories(2)
    )
    (uninstall,) = route_payload("installation", "deleted", repositories=make_repositories(2))
    assert (removal.repository_ids, uninstall.repository_ids) == ((1, 2), None)


def test_github_example_payloads_are_routed(shared_data):
    kinds_by_example = {}
    for path in (shared_data / "webhooks").glob("*.json"):
        payload = {"installation": {"id": 1}} | json.loads(path.read_bytes())
        if jobs := route_event(path.name.split(".")[0], payload, delivery="d-1"):
            kinds_by_example[path.stem] = jobs[0].kind
    assert kinds_by_example == {
        "installation.created": "offer_templates",
        "installation.deleted": "forget",
        "installation.suspend": "suspend",
        "installation.unsuspend": "unsuspend",
        "installation_repositories.added": "offer_templates",
        "installation_repositories.removed": "forget",
        "issue_comment.created": "reporter_replied",
        "issue_comment.edited": "reply_changed",
        "issues.deleted": "remove_from_index",
        "issues.transferred": "remove_from_index",
        "issues.opened.via-transfer": "update_index",
        "issues.edited": "issue_edited",
        "issues.opened": "issue_opened",
        "issues.opened.null-body": "issue_opened",
        "issues.opened.organization": "issue_opened",
    }


@pytest.mark.parametrize("action", ["edited", "deleted"])
@pytest.mark.parametrize(
    ("user", "pull_request", "expected"),
    [
        (ADA, None, ["reply_changed"]),
        (None, None, ["reply_changed"]),
        (BOT, None, []),
        (ADA, {}, []),
    ],
)
def test_only_user_reply_on_issue_creates_job(action, user, pull_request, expected):
    comment = {"id": 5, "body": "/summarize", "user": user}
    issue = {"number": 7, "pull_request": pull_request}
    assert get_job_kinds("issue_comment", action, comment=comment, issue=issue) == expected


@pytest.mark.parametrize(
    ("user", "body", "pull_request", "expected"),
    [
        (ADA, "It is version 2.1.", None, ["reporter_replied"]),
        (ADA, "/usr/bin/widget --version prints 2.1", None, ["reporter_replied"]),
        (ADA, "/summarize/index.html is served by 2.1", None, ["reporter_replied"]),
        (ADA, "/retitle\nIt is version 2.1.", None, ["retitle_command", "reporter_replied"]),
        (ADA, "/summarize", None, ["summarize_command"]),
        (ADA, "It is version 2.1.", {}, []),
        ({"login": "grace"}, "It is version 2.1.", None, []),
    ],
)
def test_reporter_reply_creates_job_unless_it_requests_summary(user, body, pull_request, expected):
    comment = {"id": 5, "body": body, "user": user}
    issue = {"number": 7, "user": ADA, "pull_request": pull_request}
    assert get_job_kinds("issue_comment", "created", comment=comment, issue=issue) == expected
