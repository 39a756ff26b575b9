"""A job's JSON determines its id, and the id deduplicates deliveries across an upgrade."""

import hmac
import json
import urllib.request

import pytest

from issuesmith_features.registry import REGISTRY
from tests.golden.released import KEY_PREFIX, parse_json_lines, read_fixture
from tests.support.processes import Deployment

JOBS = parse_json_lines(read_fixture("jobs.jsonl"))


def post_webhook(url, secret, job):
    body = json.dumps(job["payload"]).encode()
    headers = {
        "Content-Type": "application/json",
        "X-GitHub-Event": job["event"],
        "X-GitHub-Delivery": json.loads(job["message"])["delivery"],
        "X-Hub-Signature-256": f"sha256={hmac.new(secret.encode(), body, 'sha256').hexdigest()}",
    }
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(f"{url}/webhook", body, headers)) as response:
        return response.status


@pytest.mark.parametrize("job", JOBS, ids=lambda job: json.loads(job["message"])["kind"])
def test_stored_job_keeps_its_id(job):
    assert REGISTRY.parse_job(job["message"]).id == job["id"]


def test_deliveries_yield_the_released_job_records(local_github, tmp_path):
    webhook_jobs = [job for job in JOBS if "event" in job]
    assert len(webhook_jobs) == 14
    with Deployment(local_github, tmp_path, allowed_owners="acme") as deployment:
        deployment.start_receiver()
        for job in webhook_jobs:
            assert post_webhook(deployment.url, local_github.app.webhook_secret, job) == 202
            record = deployment.redis.client.hgetall(f"{KEY_PREFIX}job:{job['id']}")
            assert record.get("message") == job["message"]
            assert record["lock"] == f"{KEY_PREFIX}lock:{job['lock']}"
