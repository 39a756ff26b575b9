import resource
import signal
import socket

import psutil
import pytest

from tests.support.factories import create_installed_repository, get_bot_comments, open_report
from tests.support.processes import Deployment, http_get, is_alive
from tests.support.waiting import wait_until

NO_APP = {"app_id": "", "private_key": "", "webhook_secret": ""}


@pytest.fixture
def machine(local_github, tmp_path):
    with Deployment(local_github, tmp_path, redis=False) as deployment:
        yield deployment


def start_serve(machine, **settings):
    serve = machine.start("serve", **settings)
    serve.wait_for_log("taking jobs", times=2)
    wait_until(lambda: http_get(f"{machine.url}/healthz")[0] == 200)
    return serve


def list_process_tree(serve):
    return psutil.Process(serve.process.pid).children(recursive=True)


def test_serve_through_the_death_of_its_parts_and_of_itself(machine, local_github):
    serve = start_serve(machine)
    repository = create_installed_repository(local_github)

    status, output = machine.run("serve", port=0)
    assert (status, output.count("\n")) == (1, 1)
    assert "another `issuesmith serve` is using" in output

    with machine.block_model_on(repository) as first:
        for part in serve.children():
            part.kill()
    wait_until(lambda: first.comments and machine.readiness().get("ready"))
    assert serve.log.count("restarting it") == 4

    with machine.block_model_on(repository) as second:
        orphans = list_process_tree(serve)
        serve.signal(signal.SIGKILL)
        serve.exit_status()
        wait_until(lambda: not any(map(is_alive, orphans)))
    serve = start_serve(machine)
    wait_until(lambda: second.comments)

    with machine.block_model_on(repository) as third:
        parts = list_process_tree(serve)
        serve.signal_group(signal.SIGINT)
        serve.wait_for_log("stopping", times=2)
    assert serve.exit_status() == 0
    assert not any(map(is_alive, parts))
    assert [len(get_bot_comments(local_github, i)) for i in (first, second, third)] == [1, 1, 1]
    assert "Traceback" not in serve.log


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit")
def test_serve_responds_503_while_writes_fail_and_then_recovers(machine, local_github):
    serve = start_serve(machine)
    repository = create_installed_repository(local_github)
    (redis,) = [
        child for child in serve.children() if "redis" in child.name() or "valkey" in child.name()
    ]
    data_directory = machine.settings["data_dir"]
    # Writes to /dev/full fail with ENOSPC.
    (data_directory / "parts.new").symlink_to("/dev/full")
    (aof_path,) = data_directory.glob("redis/**/*.incr.aof")
    serve.signal(signal.SIGSTOP)
    redis.rlimit(resource.RLIMIT_FSIZE, (aof_path.stat().st_size,) * 2)
    wait_until(lambda: http_get(f"{machine.url}/readyz")[0] == 503 and not is_alive(redis))
    open_report(local_github, repository)
    local_github.webhooks.flush()
    assert local_github.webhooks.deliveries[-1].status_code == 503

    with aof_path.open("ab") as aof:
        aof.write(b"*3\r\n$3\r\nSE")
    serve.signal(signal.SIGCONT)
    serve.wait_for_log(f"cannot write {data_directory / 'parts.json'} (No space left on device)")
    serve.wait_for_log("short read while loading the AOF file")
    wait_until(lambda: machine.readiness().get("ready"))
    issue = open_report(local_github, repository)
    wait_until(lambda: issue.comments)


def test_first_start_without_app_in_directory_with_special_characters(machine, tmp_path):
    directory = tmp_path / "données #1 100%" / ("long" * 40)
    serve = start_serve(machine, data_dir=directory, **NO_APP)
    assert "not set up yet" in serve.log
    assert machine.readiness() == {
        "ready": False,
        "redis": True,
        "webhook_secret": False,
        "workers": {"quick": True, "model": True},
    }
    assert machine.run("jobs", data_dir=directory)[0] == 0
    assert directory.stat().st_mode & 0o777 == 0o700
    parts, socket_path = list_process_tree(serve), (directory / "redis.sock").resolve()
    serve.signal(signal.SIGTERM)
    assert serve.exit_status() == 0
    assert not any(map(is_alive, parts))
    assert not socket_path.parent.exists()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"port": "eighty"}, "ISSUESMITH_PORT"),
        ({"private_key": "not a key"}, "not a PEM private key"),
        ({"github_api_url": "github"}, "ISSUESMITH_GITHUB_API_URL"),
        ({"data_dir": "/dev/null/data"}, "ISSUESMITH_DATA_DIR"),
    ],
)
def test_invalid_setting_gives_one_line_error(machine, settings, words):
    status, output = machine.run("serve", **settings)
    assert (status, output.count("\n")) == (1, 1)
    assert words in output


@pytest.mark.parametrize("command", ["serve", "receiver"])
def test_port_in_use_gives_one_line_error(machine, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, output = machine.run(command, port=port)
    assert (status, output.count("\n")) == (1, 1)
    assert f"port {port} is in use" in output
