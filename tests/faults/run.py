"""One run, and its count of lost and repeated effects."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from issuesmith import jobs
from issuesmith.state.keys import PREFIX
from issuesmith_features.templates.spec import TemplateCommand
from tests.faults.fault_injection import FaultInjector
from tests.faults.traffic import Traffic
from tests.support.fake_github.server import FakeGitHub
from tests.support.processes import Deployment
from tests.support.waiting import wait_until

EVENTS_BETWEEN_KILLS = 16
EVENTS_WHILE_DOWN = 4
MAX_QUEUE_LENGTH = 8

# Short delays keep the run short. High limits prevent skips, which would count as losses.
SETTINGS = {
    "lease_seconds": 2,
    "write_interval_seconds": 0.01,
    "redelivery_seconds": 2,
    "comments_per_hour": 100_000,
    "commands_per_hour": 100_000,
    "writes_per_hour": 100_000,
}


def disable_locks():
    for kind in (jobs.RepositoryJob, jobs.IssueJob, TemplateCommand):
        kind.lock_key = jobs.Job.lock_key


# Start options that disable one protection.
PROTECTIONS = {"locks": {"prelude": disable_locks}, "redelivery": {"redelivery_seconds": 0}}


@dataclass(frozen=True)
class RunReport:
    effects: int
    lost: list[str]
    repeated: list[str]
    repeats: int
    failed_deliveries: int
    kills: Counter
    interrupted_jobs: int
    api_faults: dict[str, int]


def run_fault_test(
    directory: Path, *, events: int, seed: int, without: str | None = None
) -> RunReport:
    """The seed fixes the events and the order of kills. Timing decides which job each one hits."""
    changes = PROTECTIONS[without] if without else {}
    with FakeGitHub() as github, Deployment(github, directory, **SETTINGS) as deployment:
        github.hourly_limit = 1_000_000
        receiver = deployment.start_receiver(**changes)
        workers = [deployment.start_worker(**changes) for _ in range(2)]
        traffic = Traffic(github, random.Random(seed), deployment.redis)
        injector = FaultInjector(deployment, receiver, workers, random.Random(seed))
        for number in range(1, events + 1):
            traffic.send_event()
            if number % EVENTS_BETWEEN_KILLS == 0:
                injector.kill_next_service()
            elif number % EVENTS_BETWEEN_KILLS == EVENTS_WHILE_DOWN:
                injector.restart()
                _wait_for_short_queue(deployment)
        injector.stop()
        if without != "redelivery":
            with suppress(TimeoutError):
                wait_until(lambda: not _find_undelivered_guids(github))
        deployment.wait_until_idle(seconds=180)
        counts = {effect.name: effect.count() for effect in traffic.effects}
        return RunReport(
            effects=len(counts),
            lost=[name for name, count in counts.items() if count == 0],
            repeated=[name for name, count in counts.items() if count > 1],
            repeats=traffic.repeats,
            failed_deliveries=sum(item.status != "OK" for item in github.webhooks.deliveries),
            kills=injector.kills,
            interrupted_jobs=deployment.logs().count("starts again"),
            api_faults=injector.api_faults,
        )


def _wait_for_short_queue(deployment):
    """Wait, so that the kills are spread over the whole workload."""
    wait_until(lambda: deployment.readiness().get("ready"), "the receiver")
    wait_until(lambda: deployment.redis.client.zcard(f"{PREFIX}due") <= MAX_QUEUE_LENGTH, "workers")


def _find_undelivered_guids(github):
    deliveries = list(github.webhooks.deliveries)
    return {item.guid for item in deliveries} - {
        item.guid for item in deliveries if item.status == "OK"
    }
