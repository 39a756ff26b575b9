"""The pages, commands and jobs that look at the queue, while no worker takes its jobs."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.speed.interfaces_inputs import Inputs
from benchmarks.speed.interfaces_timing import Browser, Terminal, compare_sizes, measure_median
from benchmarks.speed.schema import Measurement
from issuesmith.jobs import Job, Queue, Redeliver
from issuesmith.queue.connection import open_store
from issuesmith.settings import Settings
from issuesmith.state.keys import PREFIX
from tests.support.fake_github.server import FakeGitHub
from tests.support.jobs import make_job
from tests.support.processes import Deployment
from tests.support.waiting import wait_until

PAGES = ("/healthz", "/readyz", "/setup", "/playground", "/status", "/metrics")
# Long enough that no job is requeued while it is counted.
LEASE_SECONDS = 600


def measure_queue(inputs: Inputs) -> Iterator[Measurement]:
    small, large = (_time_with_backlog(inputs, jobs) for jobs in inputs.jobs[:2])
    return (compare_sizes(name, inputs.jobs, small[name], large[name]) for name in small)


def _time_with_backlog(inputs: Inputs, count: int) -> dict[str, float]:
    directory, token = inputs.create_path(), secrets.token_hex()
    directory.mkdir()
    overrides = {"operator_token": token, "lease_seconds": LEASE_SECONDS}
    with FakeGitHub() as github, Deployment(github, directory, **overrides) as deployment:
        deployment.start_receiver()
        deployment.start_worker("--queues", "quick")
        # Archived, so that its own job ends without a model.
        installation = github.install(github.add_repository("acme/widget", archived=True))
        deployment.wait_until_idle()
        terminal = Terminal(github, directory, deployment.settings)
        browser = Browser(deployment.url, token)
        jobs = [make_job(installation_id=installation.id, number=n) for n in range(count)]
        fill, after = partial(_fill_queue, deployment), partial(_time_job, deployment)

        fill(jobs)
        times = {f"`{page}`": measure_median(partial(browser.time_request, page)) for page in PAGES}
        sign_in = {"token": token, "next": "/playground"}
        times["`/sign-in`"] = measure_median(partial(browser.time_request, "/sign-in", sign_in))
        times["`jobs`"] = measure_median(partial(terminal.run, "jobs"))
        # It fails its check for a model worker.
        times["`doctor`"] = measure_median(partial(terminal.run, "doctor", statuses=(0, 1)))
        times["Job: missed deliveries"] = _time_redelivery(deployment)

        fill(jobs, dead_letter=True)
        for page in ("/status", "/status?all", "/metrics"):
            times[f"`{page}`, all dead-lettered"] = measure_median(
                partial(browser.time_request, page)
            )
        times["`jobs`, all dead-lettered"] = measure_median(partial(terminal.run, "jobs"))
        times["`/status`, retry one"] = browser.time_request("/status/retry", {"job": jobs[0].id})
        times["`jobs retry --all`"] = terminal.run("jobs", "retry", "--all")

        fill(jobs, dead_letter=True)
        times["Job: a suspension ends"] = after(lambda: github.suspend(installation, False))
        times["Job: the App is removed"] = after(lambda: github.uninstall(installation))
    return times


def _fill_queue(deployment: Deployment, jobs: list[Job], *, dead_letter: bool = False) -> None:
    settings = Settings(_env_file=None, redis_url=deployment.redis.url, lease_seconds=LEASE_SECONDS)

    async def enqueue_jobs() -> None:
        async with open_store(settings) as store:
            for job in jobs:
                if not dead_letter:
                    await store.outbox.enqueue_job(job)
                elif entry := await store.outbox.claim_job(job.id, Queue.MODEL):
                    await store.outbox.dead_letter_job(entry, "the installation is suspended")

    # What is timed waits for the disk, as in a deployment. Filling need not.
    deployment.redis.client.config_set("appendfsync", "no")
    asyncio.run(enqueue_jobs())
    deployment.redis.client.config_set("appendfsync", "always")


def _time_redelivery(deployment: Deployment) -> float:
    """With none to send again, this job leaves no outcome."""
    job, started = Redeliver(delivery="benchmark"), time.perf_counter()
    _fill_queue(deployment, [job])
    wait_until(lambda: not deployment.redis.client.exists(f"{PREFIX}job:{job.id}"), "the job")
    return time.perf_counter() - started


def _time_job(deployment: Deployment, trigger: Callable[[], object]) -> float:
    """Seconds until the job that `act` causes has its outcome."""
    started = time.time()
    trigger()
    newer = partial(deployment.redis.client.zrangebyscore, f"{PREFIX}outcomes", started, "+inf")
    [(_, finished), *_] = wait_until(lambda: newer(withscores=True), "a job", seconds=90)
    return float(finished) - started
