"""Jobs that wait for the same model share a batch, and nothing else."""

import asyncio
import signal
import threading

import pytest

from issuesmith.state.keys import PREFIX
from issuesmith_workers.failures import MAX_CRASH_COUNT
from issuesmith_workers.worker import BATCHES_IN_FLIGHT
from tests.support.factories import create_installed_repository, get_bot_comments, open_report
from tests.support.fake_models import FakeSummarizer
from tests.support.waiting import wait_until

BATCH = FakeSummarizer.batch_size
THREAD_COUNT = BATCHES_IN_FLIGHT * BATCH


def wait_until_jobs_reach_model(deployment, count):
    """Listing the comments is a new issue's last call before the model."""

    def listed():
        calls = deployment.github.calls
        return sum(call.method == "GET" and call.path.endswith("/comments") for call in calls)

    wait_until(lambda: listed() >= count, f"{count} jobs to reach the model")
    # A renewed lease shows that a moment has passed in the worker.
    lock = deployment.redis.client.keys(f"{PREFIX}lock:*:1")[0]
    end = deployment.redis.client.pexpiretime(lock)
    wait_until(lambda: deployment.redis.client.pexpiretime(lock) > end + 500)


def count_jobs(deployment, state):
    redis = deployment.redis.client
    return sum(redis.hget(key, "state") == state for key in redis.keys(f"{PREFIX}job:*"))


def count_comments(deployment, issues):
    return [len(get_bot_comments(deployment.github, issue)) for issue in issues]


def test_first_job_starts_immediately_and_later_jobs_are_batched(deployment, repository):
    deployment.start_worker()
    with deployment.block_model_on(repository) as first:
        later = [open_report(deployment.github, repository) for _ in range(THREAD_COUNT + 2)]
        wait_until_jobs_reach_model(deployment, THREAD_COUNT)
        assert count_jobs(deployment, "running") == THREAD_COUNT
    deployment.wait_until_idle()
    sizes = list(map(len, deployment.get_model_calls()))
    assert sizes[:2] == [1, BATCH]
    assert (max(sizes), sum(sizes)) == (BATCH, THREAD_COUNT + 3)
    assert set(count_comments(deployment, [first, *later])) == {1}


def test_slow_writes_do_not_block_model(deployment, repository):
    github, answer = deployment.github, threading.Event()

    async def slow(_request, apply):
        await asyncio.to_thread(answer.wait, 15)
        return apply()

    github.inject(slow, "POST */comments", times=None)
    issues = [open_report(github, repository) for _ in range(2 * BATCH + 2)]
    deployment.start_worker()
    wait_until(lambda: sum(map(len, deployment.get_model_calls())) == len(issues), seconds=15)
    answer.set()
    deployment.wait_until_idle()
    assert set(count_comments(deployment, issues)) == {1}
    assert sum(call.path.endswith("/access_tokens") for call in github.calls) == 1


def test_only_report_that_crashes_batch_is_dead_lettered(deployment, repository):
    github = deployment.github
    poison = create_installed_repository(github, "acme/poison")
    deployment.start_worker()
    deployment.wait_until_idle()
    with deployment.block_model_on(repository) as first:
        others = [open_report(github, where) for where in (repository, poison, repository)]
        wait_until_jobs_reach_model(deployment, 4)
    deployment.wait_until_idle(restart_count=MAX_CRASH_COUNT)
    assert count_comments(deployment, [first, *others]) == [1, 1, 0, 1]
    assert count_jobs(deployment, "aside") == 1
    poisoned = [len(names) for names in deployment.get_model_calls() if "poison" in names]
    assert poisoned == [3] + [1] * (MAX_CRASH_COUNT - 1)


@pytest.mark.parametrize("to_group", [False, True], ids=["main-process", "whole-group"])
def test_sigterm_finishes_every_job_that_was_taken(deployment, repository, to_group):
    worker = deployment.start_worker()
    with deployment.block_model_on(repository) as first:
        taken = [
            first,
            *(open_report(deployment.github, repository) for _ in range(THREAD_COUNT - 1)),
        ]
        wait_until_jobs_reach_model(deployment, THREAD_COUNT)
        left = open_report(deployment.github, repository)
        (worker.signal_group if to_group else worker.signal)(signal.SIGTERM)
        worker.wait_for_log("stopping")
    assert worker.exit_status() == 0
    assert count_comments(deployment, [*taken, left]) == [1] * THREAD_COUNT + [0]


def test_one_template_job_runs_at_a_time_and_the_others_release_their_threads(
    deployment, repository
):
    github = deployment.github
    deployment.start_worker()
    deployment.wait_until_idle()
    with deployment.block_model_on(repository):
        github.install(*(empty := [github.add_repository(f"acme/empty{n}") for n in range(3)]))
        wait_until(
            lambda: (count_jobs(deployment, "running"), count_jobs(deployment, "waiting")) == (2, 2)
        )
        assert [each.pulls for each in empty] == [[]] * 3
    deployment.wait_until_idle()
    assert [len(each.pulls) for each in empty] == [1] * 3
