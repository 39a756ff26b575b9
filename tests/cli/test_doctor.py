import asyncio
import os
import socket

import pytest
from aiohttp.test_utils import unused_port
from typer.testing import CliRunner

from issuesmith.jobs import Queue
from issuesmith.queue.heartbeats import WorkerInfo
from issuesmith.settings import PREFIX
from issuesmith_cli.doctor import machine
from issuesmith_cli.doctor.github_app import check_clock
from issuesmith_cli.doctor.queues import check_persistence
from issuesmith_cli.main import build_app
from issuesmith_models import registry
from tests.support.factories import create_installed_repository, open_report
from tests.support.fake_github import faults
from tests.support.fake_models import FakeModelRegistry
from tests.support.processes import DURABLE
from tests.support.redis import RedisServer

REAL_MODELS = registry.ModelRegistry


@pytest.fixture(scope="module")
def _shared_redis():
    with RedisServer(*DURABLE) as server:
        yield server


@pytest.fixture
async def doctor(app, redis_server, tmp_path, monkeypatch):
    """Runs the command on a deployment that is healthy until the test breaks it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "ModelRegistry", lambda _: FakeModelRegistry())
    for resource in ("MEMORY", "DATA_DISK", "CACHE_DISK"):
        monkeypatch.setattr(machine, f"{resource}_THRESHOLDS", (0, 0))
    app.repository = create_installed_repository(app.github)
    await app.run_until_idle()
    worker = WorkerInfo(name="elsewhere:1", queues=tuple(Queue), concurrency=1, models={})
    await app.store.workers.send_heartbeat(worker, seconds=600)

    async def run(*arguments, **settings):
        await app.wait_for_deliveries()
        settings = {"redis_url": redis_server.url, "data_dir": str(tmp_path), **settings}
        environment = {name: None for name in os.environ if name.startswith(PREFIX)}
        environment |= app.github.environment | {PREFIX + k.upper(): v for k, v in settings.items()}
        result = await asyncio.to_thread(
            CliRunner().invoke, build_app(), ["doctor", *arguments], env=environment
        )
        lines = [" ".join(line.split()) for line in result.output.splitlines()]
        assert result.exit_code == any(line.startswith("FAIL") for line in lines), result.exception
        return "\n".join(line for line in lines if line.startswith(("FAIL", "warn")))

    return run


async def test_healthy_deployment_passes(doctor):
    assert await doctor() == ""


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"port": "eighty"}, "FAIL settings ISSUESMITH_PORT: "),
        ({"webhook_secert": "x"}, "did you mean ISSUESMITH_WEBHOOK_SECRET?"),
        ({"operator_token": "admin"}, "warn settings ISSUESMITH_OPERATOR_TOKEN is short"),
        ({"private_key": "abc"}, "FAIL key ISSUESMITH_PRIVATE_KEY: not a PEM"),
        ({"private_key": "", "app_id": ""}, "FAIL key the App is not set up; open the link"),
        ({"app_id": "1"}, "FAIL github GitHub refused the credentials"),
        ({"redis_url": ""}, "start `issuesmith serve`"),
        ({"webhook_secret": "another"}, "/webhook rejects the signature"),
        ({"allowed_owners": ""}, "warn installs acme is not served"),
        ({"allowed_owners": "other"}, "warn installs acme is not served"),
        ({"cache_dir": f"{__file__}/cache"}, "is not a directory; set ISSUESMITH_CACHE_DIR"),
    ],
)
async def test_invalid_setting_is_the_only_problem(doctor, settings, expected):
    (line,) = (await doctor(**settings)).splitlines()
    assert expected in line


async def test_missing_adapter_fails(doctor, monkeypatch):
    monkeypatch.setattr(registry, "ModelRegistry", REAL_MODELS)
    assert "FAIL models The summary adapter 'gone'" in await doctor(summary_adapter="gone")


async def test_permissions_and_events(doctor, app):
    (installation,) = app.github.installations.values()
    installation.permissions = app.github.app.permissions | {"contents": "read"}
    assert "FAIL installs acme has not granted contents: write" in await doctor()
    app.github.app.permissions |= {"issues": "read", "members": "read"}
    app.github.app.events.remove("issue_comment")
    output = await doctor()
    assert "FAIL app it lacks the permission issues: write; grant it" in output
    assert "FAIL app it is not sent the event issue_comment; subscribe" in output
    assert "warn app it never uses the permission members" in output


async def test_wrong_webhook_url_and_failed_deliveries(doctor, app):
    correct_url = app.github.app.webhook_url
    app.github.app.webhook_url = correct_url.removesuffix("webhook")
    open_report(app.github, app.repository)
    output = await doctor()
    assert "correct the webhook URL in the App's settings, which ends in /webhook" in output
    assert "FAIL deliveries 1 of 2 recent events did not arrive" in output

    app.github.app.webhook_url = correct_url
    app.github.redeliver(app.github.webhooks.deliveries[-1])
    assert await doctor() == ""


async def test_missing_workers_and_dead_lettered_jobs(doctor, app):
    app.github.inject(
        faults.respond_with(403, "Resource not accessible by it"), on="POST */comments"
    )
    open_report(app.github, app.repository)
    await app.run_until_idle()
    await app.store.workers.unregister_worker(*await app.store.workers.list_workers())
    output = await doctor()
    assert "FAIL workers no worker consumes the model queue; start `issuesmith worker" in output
    assert "FAIL jobs 1 job dead-lettered" in output


async def test_delayed_job_and_suspension_are_reported(doctor, app):
    app.github.inject(faults.respond_with(500), on="POST */comments", times=None)
    open_report(app.github, app.repository)
    await app.run()
    app.github.suspend(*app.github.installations.values())
    output = await doctor()
    assert "warn jobs 1 job delayed because" in output
    assert "warn installs acme suspended the App" in output


@pytest.mark.parametrize("has_slots", [True, False])
async def test_cluster_mode_redis_fails(doctor, has_slots):
    with RedisServer(
        *DURABLE,
        "--cluster-enabled",
        "yes",
        "--bind",
        "127.0.0.1",
        "--cluster-port",
        str(unused_port()),
    ) as server:
        if has_slots:
            server.client.execute_command("CLUSTER", "ADDSLOTS", *range(16384))
        assert "FAIL redis cluster mode is not supported" in await doctor(redis_url=server.url)


async def test_clock_skew_fails(doctor, app):
    app.github.inject(faults.respond_with(404, headers={"Date": "Sat, 01 Jan 2000 00:00:00 GMT"}))
    assert "s ahead of GitHub's; turn on time sync" in await doctor()
    assert [check_clock(ahead).level for ahead in (5, -45, None)] == ["ok", "FAIL", "skip"]


async def test_probe_requires_a_worker_on_this_host(doctor, app):
    assert "no worker is running on this host" in await doctor("--probe")
    here = WorkerInfo(name=f"{socket.gethostname()}:1", queues=(), concurrency=1, models={})
    await app.store.workers.send_heartbeat(here, seconds=600)
    assert await doctor("--probe") == ""


@pytest.mark.parametrize(
    ("server_info", "level", "fix"),
    [
        ({}, "warn", "appendonly yes"),
        ({"aof_enabled": 0}, "FAIL", "appendonly yes"),
        ({"aof_enabled": 1, "appendfsync": "everysec"}, "warn", "appendfsync always"),
        ({"aof_enabled": 1, "maxmemory": 9, "maxmemory_policy": "lru"}, "FAIL", "noeviction"),
    ],
)
def test_non_durable_redis_is_reported(server_info, level, fix):
    (result,) = check_persistence(server_info)
    assert (result.level, fix in result.text) == (level, True)


@pytest.mark.parametrize(
    ("adapter", "levels"), [("large", ["FAIL", "warn", "ok"]), ("small", ["FAIL", "ok", "ok"])]
)
def test_required_memory_depends_on_adapter(adapter, levels):
    results = [machine.check_memory(size * machine.GIB, adapter) for size in (1, 4, 7.6)]
    assert [result.level for result in results] == levels
    assert ("ADAPTER=small" in results[0].text) == (adapter != "small")
