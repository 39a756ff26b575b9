"""The current processes, started on the Redis and GitHub state that the release left."""

import json
import time
import urllib.request

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.golden.released import (
    KEY_PREFIX,
    NAMES,
    parse_json_lines,
    read_fixture,
    restore_github,
    restore_redis,
)
from tests.support.processes import Deployment
from tests.support.waiting import wait_until

OPERATOR_TOKEN = "t" * 32
SUMMARY_MARKER = "<!-- issuesmith:summary v1"


@pytest.fixture
def issues(local_github):
    """The recorded issues by title. A title names the state of the issue's job or comment."""
    return restore_github(local_github)


@pytest.fixture
def deployment(local_github, issues, tmp_path):
    settings = {"allowed_owners": "acme", "operator_token": OPERATOR_TOKEN}
    with Deployment(local_github, tmp_path, **settings) as deployment:
        restore_redis(deployment.redis.client)
        yield deployment


def get_page(deployment, path):
    headers = {"Authorization": f"Bearer {OPERATOR_TOKEN}"}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(deployment.url + path, headers=headers)) as response:
        return response.read().decode()


def parse_metrics(text):
    return {
        (family.type, sample.name, tuple(sorted(sample.labels.items()))): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def list_summaries(issue):
    return [comment for comment in issue.comments if comment.body.startswith(SUMMARY_MARKER)]


def run_json_command(deployment, *arguments):
    status, output = deployment.run(*arguments, "--json")
    assert status == 0, output
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def disable_republishing(client):
    """Postpone the queued jobs' due times, so that only their recorded messages start them."""
    for job_id in client.zrange(f"{KEY_PREFIX}due", 0, -1):
        if client.hget(f"{KEY_PREFIX}job:{job_id}", "state") == "queued":
            client.zadd(f"{KEY_PREFIX}due", {job_id: (time.time() + 3600) * 1000})


def test_worker_finishes_the_jobs_in_every_state(deployment, issues):
    client = deployment.redis.client
    disable_republishing(client)
    worker = deployment.start_worker(log_format="json")
    deployment.wait_until_idle()
    assert not list_summaries(issues["Set aside"])
    assert deployment.run("jobs", "retry", "--all")[0] == 0
    deployment.wait_until_idle()

    for title in ("Queued", "Running", "Waiting", "Set aside"):
        assert len(list_summaries(issues[title])) == 1, title
    assert not client.keys(f"{KEY_PREFIX}job:*")
    (trial_key,) = client.keys(f"{KEY_PREFIX}trial:*")
    assert "weekly export" in json.loads(client.get(trial_key))["answer"]["text"]

    # The queued command revises the request that the pull request's marker holds.
    (pull,) = issues["Queued"].repository.pulls
    files = pull.repository.read_files(pull.head)
    (template,) = [text for path, text in files.items() if path.endswith("/bug_report.md")]
    assert "GPU model" in template
    assert "time zone" in template.lower()
    assert not any("feature" in path for path in files)
    command, reply = pull.comments[-2:]
    assert reply.body.startswith(f"<!-- issuesmith:reply v1 to={command.id} -->")
    assert f"<!-- issuesmith:command v1 id={command.id} updated -->" in pull.body
    assert "<!-- issuesmith:requests v1 " in pull.body

    log_lines = parse_json_lines(worker.log)
    assert any(set(NAMES["log_keys"]) <= line.keys() for line in log_lines)


def test_markers_and_facts_prevent_repeated_writes(deployment, issues, local_github):
    client = deployment.redis.client
    for pattern in ("job:*", "due", "celery:*"):
        client.delete(*client.keys(KEY_PREFIX + pattern))
    deployment.start_receiver()
    deployment.start_worker()
    (pull,) = issues["Commented"].repository.pulls
    comments_before = {title: list(issue.comments) for title, issue in issues.items()}
    pull_before = pull.head_sha, pull.body
    history_length = client.zcard(f"{KEY_PREFIX}outcomes")

    # Each event arrives with a new delivery id, so no job id deduplicates it.
    for title in ("Commented", "Comment deleted"):
        local_github.send_issue_event(issues[title], "opened", "reporter")
    local_github.send_comment_event(pull.comments[0], "created", "maria")
    deployment.wait_until_idle()

    assert [each.status_code for each in local_github.webhooks.deliveries[-3:]] == [202] * 3
    assert {title: issue.comments for title, issue in issues.items()} == comments_before
    assert (pull.head_sha, pull.body) == pull_before
    wait_until(lambda: client.zcard(f"{KEY_PREFIX}outcomes") == history_length + 3)
    assert not client.keys(f"{KEY_PREFIX}job:*")


def test_operator_interfaces_show_the_stored_state(deployment):
    # The recorded heartbeat has expired by now.
    workers_key, client = f"{KEY_PREFIX}workers", deployment.redis.client
    (heartbeat,) = [
        row for row in parse_json_lines(read_fixture("redis.jsonl")) if row["key"] == workers_key
    ]
    client.delete(workers_key)
    client.zadd(workers_key, dict.fromkeys(heartbeat["value"], time.time() + 3600))
    deployment.start_receiver()

    released = parse_metrics(read_fixture("metrics.txt"))
    current = parse_metrics(get_page(deployment, "/metrics"))
    assert released.keys() <= current.keys()
    for key, value in released.items():
        if key[1] not in ("issuesmith_webhook_answers_total", "issuesmith_oldest_job_age_seconds"):
            assert current[key] == value, key

    assert NAMES["readyz"].items() <= deployment.readiness().items()
    status_page = get_page(deployment, "/status?all")
    for stored_text in ("the adapter is missing", "acme/tally#2", "in acme/broken, line 1"):
        assert stored_text in status_page

    (expected,) = NAMES["jobs_json"]
    (actual,) = run_json_command(deployment, "jobs")
    assert expected.keys() <= actual.keys()
    assert all(actual[key] == expected[key] for key in ("id", "reason", "job"))


def test_json_output_keeps_its_keys(deployment, issues, tmp_path):
    path = tmp_path / "issues.json"
    path.write_text(json.dumps([{"body": issues["Queued"].body}, {"body": "2.4 is slow."}]))
    commented, skipped = run_json_command(deployment, "summarize", str(path))
    assert set(NAMES["summarize_json"]) <= commented.keys()
    assert commented["comment"].startswith(SUMMARY_MARKER)
    assert (commented["skipped"], skipped["skipped"]) == (None, "short")
    previewed = run_json_command(deployment, "preview", "acme/tally")[0]
    assert set(NAMES["preview_json"]) <= previewed.keys()


def test_stored_credentials_are_used(deployment, issues, local_github, tmp_path):
    app = local_github.app
    credentials = read_fixture("credentials.json")
    for placeholder, value in {
        "4242": str(app.id),
        "PLACEHOLDER_PRIVATE_KEY": app.private_key,
        "placeholder-secret": app.webhook_secret,
        "http://127.0.0.1:1/api/v3": local_github.api_url,
    }.items():
        credentials = credentials.replace(json.dumps(placeholder), json.dumps(value))
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "credentials.json").write_text(credentials)
    unset = {"app_id": "", "private_key": "", "webhook_secret": ""}
    unset["github_api_url"] = "http://127.0.0.1:1"
    deployment.start_receiver(**unset)
    deployment.start_worker(**unset)
    issue = local_github.open_issue(issues["Queued"].repository, "New", issues["Queued"].body)
    deployment.wait_until_idle()
    assert len(list_summaries(issue)) == 1
