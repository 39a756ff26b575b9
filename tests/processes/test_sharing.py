"""Workers, queues and installations that share one Redis."""

import json
import subprocess
from fnmatch import fnmatch

from tests.support.factories import create_installed_repository, get_bot_comments, open_report
from tests.support.fake_github import faults
from tests.support.processes import Deployment, find_free_port
from tests.support.redis import RedisServer
from tests.support.waiting import wait_until


def test_hours_wait_blocks_no_worker_and_survives_a_restart(deployment, repository):
    github, worker = deployment.github, deployment.start_worker()
    github.inject(faults.trigger_secondary_limit(3600), "POST /repos/acme/*/comments")
    limited = open_report(github, repository)
    worker.wait_for_log("issue_opened acme/widget#1 waits 3600 s")
    calls_before = len(github.calls)
    worker.kill()
    deployment.redis.kill()
    deployment.redis.start()
    deployment.start_worker()
    later = open_report(github, repository)
    elsewhere = open_report(github, create_installed_repository(github, "other/gadget"))
    wait_until(lambda: elsewhere.comments)
    assert limited.comments == later.comments == []
    assert not [call for call in github.calls[calls_before:] if "/acme/" in call.path]
    assert "2 waiting" in deployment.run("jobs")[1]


def test_flood_delays_another_installation_and_a_command_by_a_few_jobs(deployment, repository):
    github = deployment.github
    flood = [open_report(github, repository, f"Flood {n}") for n in range(100)]
    elsewhere = open_report(
        github, create_installed_repository(github, "other/gadget"), "Elsewhere"
    )
    github.add_comment(flood[-1], "/summarize", user="acme")
    github.webhooks.flush()
    deployment.start_worker()
    wait_until(lambda: elsewhere.comments and get_bot_comments(github, flood[-1]))
    posted = [call.path for call in github.calls if fnmatch(str(call), "POST */comments")]
    # A worker takes three batches of four at once, and their jobs end in any order.
    assert "/repos/other/gadget/issues/1/comments" in posted[:16]
    assert "/repos/acme/widget/issues/100/comments" in posted[:16]


def test_quick_worker_runs_no_model_and_a_model_worker_no_quick_job(deployment):
    github = deployment.github
    quick = deployment.start_worker("--queues", "quick", "--concurrency", "1")
    repository = create_installed_repository(github)
    issue = github.open_issue(repository, "Old", "Short", user="acme")
    github.edit_issue(issue, body=open_report(github, repository).body)
    github.add_comment(issue, "/summarize", user="acme")
    wait_until(lambda: issue.comments[0].reactions and "issue_edited" in quick.log)
    assert deployment.get_model_calls() == []
    model = deployment.start_worker("--queues", "model")
    deployment.wait_until_idle()
    assert len(get_bot_comments(github, issue)) == 1
    assert "issue_edited" not in model.log


def test_worker_runs_a_message_in_the_previous_release_format(deployment, repository):
    issue, redis = open_report(deployment.github, repository), deployment.redis.client
    deployment.github.webhooks.flush()
    redis.delete(*redis.keys("issuesmith:v1:celery:model*"))
    (job_key,) = [
        key for key in redis.keys("*:job:*") if "issue_opened" in redis.hget(key, "message")
    ]
    job_id = job_key.rpartition(":")[2]
    # Never due, so only this message can start the job.
    redis.zadd("issuesmith:v1:due", {job_id: 2**50})
    message = {
        "body": json.dumps([[job_id, "model"], {}, {}]),
        "content-type": "application/json",
        "content-encoding": "utf-8",
        "headers": {"lang": "py", "task": "issuesmith.run_job", "id": f"{job_id}-1", "sent": 1},
        "properties": {
            "delivery_tag": f"{job_id}-1-1",
            "delivery_info": {"exchange": "", "routing_key": "model"},
            "priority": 9,
        },
    }
    redis.lpush("issuesmith:v1:celery:model:9", json.dumps(message))
    deployment.start_worker()
    wait_until(lambda: issue.comments)


def test_jobs_command_works_while_redis_is_out_of_memory(deployment, repository):
    open_report(deployment.github, repository)
    deployment.github.webhooks.flush()
    deployment.redis.client.config_set("maxmemory", 1)
    assert "queued" in deployment.run("jobs")[1]
    for arguments in (["drop", "--all"], ["pause"], ["resume"]):
        assert deployment.run("jobs", *arguments)[0] == 0


def test_pause_and_resume(deployment, repository):
    assert deployment.run("jobs", "pause")[0] == 0
    worker, issue = deployment.start_worker(), open_report(deployment.github, repository)
    worker.wait_for_log("issue_opened acme/widget#1 waits")
    assert issue.comments == []
    assert deployment.run("jobs", "resume")[0] == 0
    deployment.wait_until_idle()
    assert len(issue.comments) == 1


def test_logs_trace_delivery_without_private_data(local_github, tmp_path):
    with Deployment(local_github, tmp_path, log_format="json", log_level="debug") as deployment:
        deployment.start_receiver()
        deployment.start_worker()
        local_github.inject(faults.apply_then_fail(502), "POST */comments")
        open_report(local_github, create_installed_repository(local_github))
        deployment.wait_until_idle()
        deployment.parts[-1].wait_for_log("issue_opened acme/widget#1 ", times=2)
        deployment.parts[-1].children()[0].kill()
        deployment.parts[-1].wait_for_log("died (status -9)")
        logs = deployment.logs()
    guid = next(d.guid for d in local_github.webhooks.deliveries if d.event == "issues")
    lines = [json.loads(line) for line in logs.splitlines()]
    followed = [line["part"] for line in lines if line.get("delivery") == guid]
    assert followed == ["receiver", "worker", "worker"]
    app = local_github.app
    private = [app.webhook_secret, app.private_key[40:80], *local_github.tokens, "Export", "accent"]
    assert [text for text in private if text in logs] == []


def create_self_signed_certificate(directory, name):
    key, certificate = directory / f"{name}.key", directory / f"{name}.crt"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *names, *files], check=True, capture_output=True)
    return key, certificate


def test_redis_with_a_password_and_tls(local_github, tmp_path):
    port, (key, certificate) = find_free_port(), create_self_signed_certificate(tmp_path, "redis")
    options = ["--bind", "127.0.0.1", "--tls-port", str(port), "--tls-auth-clients", "no"]
    options += ["--tls-cert-file", certificate, "--tls-key-file", key, "--requirepass", "p@ss/w:rd"]
    address = f"rediss://:p%40ss%2Fw%3Ard@127.0.0.1:{port}/2"
    url = f"{address}?ssl_ca_certs={certificate}"
    with (
        RedisServer(*options),
        Deployment(local_github, tmp_path, redis=False, redis_url=url) as deployment,
    ):
        deployment.start_receiver()
        deployment.start_worker()
        issue = open_report(local_github, create_installed_repository(local_github))
        wait_until(lambda: issue.comments)
        wrong_password = deployment.run("worker", redis_url=url.replace("p%40ss", "guess"))
        untrusted = deployment.run("jobs", redis_url=address)
    for (status, output), cause in [(wrong_password, "password"), (untrusted, "certificate")]:
        assert (status, output.count("\n")) == (1, 1)
        assert cause in output
    assert "guess" not in deployment.logs()
    assert "ss%2Fw" not in deployment.logs()
