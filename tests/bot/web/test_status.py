import re
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families
from pydantic import SecretStr

from issuesmith.jobs import Queue
from issuesmith.queue.heartbeats import WorkerInfo
from issuesmith_bot.web.status import build_bar_segments
from tests.bot.web.conftest import read_page_text
from tests.support.factories import create_installed_repository, get_bot_comments, open_report
from tests.support.fake_github import faults

ROOT = Path(__file__).parents[3]
WORKER = WorkerInfo(name="forge:1", queues=tuple(Queue), concurrency=2, models={"device": "cuda"})


@pytest.fixture
async def populated_app(app):
    """One comment posted and deleted, one issue skipped, one job dead-lettered and one queued."""
    github, repository = app.github, create_installed_repository(app.github)
    await app.store.workers.send_heartbeat(WORKER, seconds=600)
    issue = open_report(github, repository)
    github.open_issue(repository, "Typo", "The guide has a typo.")
    await app.run_until_idle()
    github.delete_comment(get_bot_comments(github, issue)[0], user="maria")
    github.inject(faults.respond_with(403, "Resource not accessible by <b>"), on="POST */comments")
    app.rejected_issue = open_report(github, repository)
    await app.run_until_idle()
    open_report(github, repository)
    await app.wait_for_deliveries()
    return app


async def scrape_metrics(client):
    families = text_string_to_metric_families(await (await client.get("/metrics")).text())
    return {
        (sample.name.removeprefix("issuesmith_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


@pytest.mark.parametrize("has_key", [True, False])
async def test_page_lists_jobs_workers_and_installations(populated_app, create_client, has_key):
    client = await create_client(populated_app.settings, **{} if has_key else {"private_key": None})
    page = await read_page_text(await client.get("/status"))
    for text in (
        "1 job dead-lettered because",
        "Model queue 1 0 running, 0 waiting, oldest",
        "Comments deleted 1",
        "acme/widget#2 skipped the issue is short enough",
        "forge:1 quick model 2 processes Device cuda",
    ):
        assert text in page
    assert re.search(r"Installations acme 4,9\d\d of 5,000 requests left", page)


async def test_retry_all_queues_jobs_and_confirms(populated_app, create_client):
    client = await create_client(populated_app.settings)
    assert "Retry all" in await read_page_text(
        await client.post("/status/retry", data={"job": "other"})
    )
    page = await read_page_text(await client.post("/status/retry", data={"job": "all"}))
    assert "Queued 1 job for another attempt. No problems found." in page
    await populated_app.run_until_idle()
    assert len(get_bot_comments(populated_app.github, populated_app.rejected_issue)) == 1


@pytest.mark.parametrize("fault", [faults.respond_with(500), faults.exhaust_primary_limit(600)])
async def test_delayed_job_is_listed_with_link_and_retry(app, create_client, fault):
    repository = create_installed_repository(app.github)
    await app.run_until_idle()
    await app.store.workers.send_heartbeat(WORKER, seconds=600)
    app.github.inject(fault, on="POST */comments")
    issue = open_report(app.github, repository)
    await app.run()
    (job,) = await app.store.outbox.list_unfinished_jobs()
    client = await create_client(app.settings)
    response = await client.get("/status")
    page = await read_page_text(response)
    assert "No problems found" not in page
    assert re.search(
        rf"widget#{issue.number} {re.escape(job.reason)} .* ago in \d+ \w+ Retry", page
    )
    assert f'/acme/widget/issues/{issue.number}"' in await response.text()
    page = await read_page_text(await client.post("/status/retry", data={"job": job.id}))
    assert f"Queued {job.title} for another attempt." in page


@pytest.mark.parametrize("has_key", [True, False])
async def test_suspended_installation_is_a_problem(app, create_client, has_key):
    create_installed_repository(app.github)
    await app.store.workers.send_heartbeat(WORKER, seconds=600)
    client = await create_client(app.settings, **{} if has_key else {"private_key": None})
    for is_suspended in (True, False):
        app.github.suspend(*app.github.installations.values(), is_suspended)
        await app.run_until_idle()
        page = await read_page_text(await client.get("/status"))
        assert ("acme suspended the App" in page) == is_suspended
        assert ("No problems found" in page) != is_suspended


async def test_blocking_problems_are_reported(app, create_client):
    await app.store.outbox.pause()
    app.github.inject(faults.respond_with(401, "Bad credentials"), times=None)
    page = await read_page_text(await (await create_client(app.settings)).get("/status"))
    for text in ("request to GitHub failed", "writes are paused", "no worker consumes the model"):
        assert text in page
    assert "No problems found" not in page


async def test_unreachable_redis_is_reported(create_client, tmp_path):
    client = await create_client(redis_url=SecretStr(f"unix://{tmp_path}/none.sock"))
    response = await client.get("/status")
    assert (response.status, "Redis is not available" in await read_page_text(response)) == (
        503,
        True,
    )
    samples = await scrape_metrics(client)
    assert samples["redis_up",] == 0
    assert ("jobs_set_aside",) not in samples


async def test_metrics_match_docs_and_alert_rules(populated_app, create_client):
    client = await create_client(populated_app.settings)
    await client.post("/webhook")
    samples = await scrape_metrics(client)
    expected = {
        ("redis_up",): 1,
        ("webhook_answers_total", "401"): 1,
        ("queue_length", "model"): 1,
        ("queue_length", "quick"): 0,
        ("jobs_set_aside",): 1,
        ("jobs_total", "issue_opened", "done"): 1,
        ("worker_processes", "cuda", "forge:1"): 2,
    }
    assert {key: samples[key] for key in expected} == expected
    assert samples["oldest_job_age_seconds", "model"] > 0

    def find_metric_names(path):
        return set(re.findall(r"issuesmith_(\w+)", (ROOT / path).read_text(encoding="utf-8")))

    names = {name for name, *_ in samples}
    assert find_metric_names("docs/deploying.md") == names
    assert (
        find_metric_names("deploy/alerts.yml") | find_metric_names("deploy/kubernetes/scaling.yaml")
        <= names
    )


def test_bar_segments_scale_to_maximum_hourly_count():
    segments = build_bar_segments({0: {"done": 1}, 3600: {}, 7200: {"set_aside": 1, "done": 3}})
    assert [(bar.column, bar.status, bar.top, bar.height) for bar in segments] == [
        (0, "done", 75, 25),
        (2, "done", 25, 75),
        (2, "set_aside", 0, 25),
    ]


async def test_backoff_is_explained_and_can_be_undone(app, create_client):
    github, repository = app.github, create_installed_repository(app.github)
    issues = [open_report(github, repository) for _ in range(4)]
    await app.run_until_idle()
    for issue in issues:
        get_bot_comments(github, issue)[0].minimized_reason = "spam"
    silent_issue = open_report(github, repository)
    await app.run_until_idle()
    client = await create_client(app.settings)
    response = await client.get("/status")
    assert "command mode, because maintainers rejected 4 of the last 4" in (
        await read_page_text(response)
    )
    action = re.search(r'action="(/status/resume/[^"]+)"', await response.text())[1]
    assert "mode, because" not in await read_page_text(await client.post(action))
    later_issue = open_report(github, repository)
    await app.run_until_idle()
    assert [len(issue.comments) for issue in (silent_issue, later_issue)] == [0, 1]
