"""Accepted means done, and done once, whatever is killed."""

import signal

import pytest

from issuesmith_workers.failures import MAX_CRASH_COUNT
from tests.support.factories import get_bot_comments, open_report
from tests.support.fake_github import faults
from tests.support.waiting import wait_until


def comments_once_settled(deployment, issue):
    deployment.wait_until_idle()
    return len(get_bot_comments(deployment.github, issue))


def test_pool_process_is_killed(deployment, repository):
    worker = deployment.start_worker()
    with deployment.block_model_on(repository) as issue:
        worker.children()[0].kill()
    assert comments_once_settled(deployment, issue) == 1


def test_worker_is_killed_with_lock_held_and_an_edit_waiting(deployment, repository):
    worker = deployment.start_worker()
    with deployment.block_model_on(repository) as issue:
        deployment.github.edit_issue(issue, title="Export stops")
        worker.kill()
    deployment.start_worker()
    assert comments_once_settled(deployment, issue) == 1
    assert "issue_edited acme/widget#1" in deployment.parts[-1].log


def test_receiver_and_redis_are_killed_right_after_202(deployment, repository):
    issue = open_report(deployment.github, repository)
    deployment.github.webhooks.flush()
    assert deployment.github.webhooks.deliveries[-1].status_code == 202
    deployment.receiver.kill()
    deployment.redis.kill()
    deployment.redis.start()
    deployment.start_worker()
    assert comments_once_settled(deployment, issue) == 1


def test_redis_is_killed_under_a_running_job_and_an_event_is_missed(deployment, repository):
    deployment.start_worker(redelivery_seconds=0.5)
    with deployment.block_model_on(repository) as running:
        deployment.redis.kill()
        missed = open_report(deployment.github, repository)
        deployment.github.webhooks.flush()
        assert deployment.github.webhooks.deliveries[-1].status_code == 503
    deployment.redis.start()
    wait_until(lambda: missed.comments, "the redelivery")
    assert [comments_once_settled(deployment, issue) for issue in (running, missed)] == [1, 1]


def test_job_that_outlasts_its_lease_runs_once(deployment, repository):
    for _ in range(2):
        deployment.start_worker()
    with deployment.block_model_on(repository) as issue:
        (lock,) = deployment.redis.client.keys("*:lock:*:1")
        first_end = deployment.redis.client.pexpiretime(lock)
        wait_until(lambda: deployment.redis.client.pexpiretime(lock) > first_end + 2500)
    assert comments_once_settled(deployment, issue) == 1
    assert len(deployment.get_model_calls()) == 1


def test_resumed_worker_with_expired_lease_writes_nothing(deployment, repository):
    frozen = deployment.start_worker()
    with deployment.block_model_on(repository) as issue:
        frozen.signal_group(signal.SIGSTOP)
    deployment.start_worker()
    assert comments_once_settled(deployment, issue) == 1
    frozen.signal_group(signal.SIGCONT)
    frozen.wait_for_log("passed to another worker")
    assert comments_once_settled(deployment, issue) == 1


def test_two_workers_get_the_same_issue_from_two_deliveries(deployment, repository):
    github = deployment.github
    for _ in range(2):
        deployment.start_worker()
    with deployment.block_model_on(repository) as issue:
        github.webhooks.flush()
        opened = github.webhooks.deliveries[-1]
        github.redeliver(opened)
        github.webhooks.send(github.app, type(opened)(event=opened.event, payload=opened.payload))
        github.webhooks.flush()
    assert comments_once_settled(deployment, issue) == 1
    assert len(deployment.get_model_calls()) == 1


def test_pull_request_job_is_killed_after_each_of_its_writes(deployment):
    github, worker = deployment.github, deployment.start_worker()
    writes = ["git/trees", "git/commits", "git/refs", "pulls"]
    repositories = [github.add_repository(f"acme/r{n}") for n in range(len(writes))]
    kill = faults.run_after(lambda: worker.children()[0].kill())
    kills = [
        github.inject(kill, f"POST /repos/{repository.full_name}/{write}")
        for repository, write in zip(repositories, writes, strict=True)
    ]
    github.install(*repositories)
    deployment.wait_until_idle(restart_count=len(writes))
    assert [injection.trigger_count for injection in kills] == [1] * len(writes)
    for repository in repositories:
        (pull,) = repository.pulls
        assert repository.objects.commits[pull.head_sha].parents == (repository.branches["main"],)


@pytest.mark.parametrize("to_group", [False, True], ids=["main-process", "whole-group"])
def test_sigterm_finishes_the_running_job(deployment, repository, to_group):
    worker = deployment.start_worker()
    with deployment.block_model_on(repository) as issue:
        (worker.signal_group if to_group else worker.signal)(signal.SIGTERM)
        worker.wait_for_log("stopping")
    assert worker.exit_status() == 0
    assert len(get_bot_comments(deployment.github, issue)) == 1


def test_crashing_job_is_dead_lettered_and_can_be_retried(deployment, repository):
    deployment.start_worker(lease_seconds=1)
    (crash := deployment.directory / "crash").touch()
    issue = open_report(deployment.github, repository)
    deployment.wait_until_idle(restart_count=MAX_CRASH_COUNT)
    assert get_bot_comments(deployment.github, issue) == []
    assert len(deployment.get_model_calls()) == MAX_CRASH_COUNT
    status, listing = deployment.run("jobs")
    assert status == 0
    assert "issue_opened acme/widget#1\n    its worker died" in listing
    crash.unlink()
    assert deployment.run("jobs", "retry", "--all") == (0, "Queued issue_opened acme/widget#1\n")
    assert comments_once_settled(deployment, issue) == 1


def test_hung_job_is_terminated_and_retried(deployment, repository):
    worker = deployment.start_worker(job_timeout_seconds=2)
    with deployment.block_model_on(repository) as issue:
        worker.wait_for_log("time limit")
    assert comments_once_settled(deployment, issue) == 1
