import asyncio
import json
import re

import pytest
from typer.testing import CliRunner

from issuesmith.errors import IssuesmithError
from issuesmith_cli.main import build_app
from tests.support.factories import create_installed_repository
from tests.support.fake_github import faults
from tests.support.inline import pop_message
from tests.support.jobs import make_job


@pytest.fixture
def jobs(redis_server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ISSUESMITH_REDIS_URL", redis_server.url)

    def invoke(*arguments):
        return CliRunner().invoke(build_app(), ["jobs", *arguments], catch_exceptions=False)

    return lambda *arguments: asyncio.to_thread(invoke, *arguments)


@pytest.fixture
async def job_ids(store):
    dead_jobs = [make_job(number=1), make_job(number=2)]
    for job in dead_jobs:
        await store.outbox.enqueue_job(job)
        await store.outbox.dead_letter_job(
            await store.outbox.claim_job(*await pop_message(store)), "why"
        )
    return [job.id for job in dead_jobs]


async def test_retry_by_id_prefix_and_drop_all(jobs, store, job_ids):
    listed = [json.loads(line) for line in (await jobs("--json")).output.splitlines()]
    assert {(row["id"], row["reason"]) for row in listed} == {(id_, "why") for id_ in job_ids}
    assert (await jobs("retry", job_ids[0][:8])).output == "Queued issue_opened acme/widget#1\n"
    assert (await jobs("drop", "--all")).output == "Dropped issue_opened acme/widget#2\n"
    assert [entry.id for entry in await store.outbox.list_unfinished_jobs()] == job_ids[:1]
    assert [line.partition(";")[0] for line in (await jobs()).output.splitlines()] == [
        "1 queued, 0 running, 0 waiting.",
        "error: no worker consumes the quick queue",
        "error: no worker consumes the model queue",
        "No job is dead-lettered.",
    ]


async def test_list_shows_failure_reasons(jobs, app):
    app.github.inject(faults.respond_with(503), times=None)
    create_installed_repository(app.github)
    await app.run()
    listing = (await jobs()).output
    assert re.search(r"2 jobs delayed because .*503", listing)
    assert re.search(r"next attempt: in \d+ s", listing)
    waiting_job, _ = await app.store.outbox.list_unfinished_jobs()
    assert (await jobs("retry", waiting_job.id)).output == f"Queued {waiting_job.title}\n"
    app.github.injections.clear()
    app.github.inject(faults.respond_with(401, "Bad credentials"), times=None)
    await app.run_until_idle()
    listing = (await jobs()).output
    assert "2 jobs dead-lettered" in listing
    assert "GitHub refused the credentials" in listing


async def test_drop_rejects_missing_or_unknown_id(jobs, store, job_ids):
    assert (await jobs("drop")).exit_code == 2
    with pytest.raises(IssuesmithError, match="no dead-lettered or waiting job matches 'typo'"):
        await jobs("drop", job_ids[0], "typo")
    assert len(await store.outbox.list_dead_letters()) == 2


async def test_missing_redis_suggests_serve(jobs, monkeypatch, tmp_path):
    monkeypatch.delenv("ISSUESMITH_REDIS_URL")
    monkeypatch.setenv("ISSUESMITH_DATA_DIR", str(tmp_path))
    with pytest.raises(IssuesmithError, match="start `issuesmith serve`"):
        await jobs()
