import json
import os
import subprocess
import sys

import psutil
import pytest

from issuesmith_cli.serve.supervisor import Supervisor, stop_orphans
from tests.support.processes import is_alive
from tests.support.waiting import wait_until


@pytest.mark.parametrize("same_start", [True, False], ids=["ours", "reused-pid"])
def test_stop_orphans_skips_a_reused_pid(tmp_path, same_start):
    pid_file = tmp_path / "parts.json"
    with Supervisor(os.environ, pid_file) as supervisor:
        child = supervisor.start("sleeper", ["sleep", "60"])
        if not same_start:
            written = json.loads(pid_file.read_text())
            written["parts"]["sleeper"]["started"] -= 100
            pid_file.write_text(json.dumps(written))
        stop_orphans(pid_file)
        assert child.running is not same_start
    assert not child.running


def test_restart_delay_grows_after_repeated_exits():
    with Supervisor(os.environ) as supervisor:
        child = supervisor.start("failing", ["false"])
        first = child.process.pid
        for _ in range(2):
            wait_until(lambda: not child.running)
            supervisor.restart_exited_processes()
        assert child.process.pid != first
        assert child.restart_at > child.started_at + 1


def test_child_exits_with_a_killed_supervisor_without_a_parent_death_signal():
    program = """
import os, sys
from issuesmith_cli.serve import supervisor
supervisor.HAS_PARENT_DEATH_SIGNAL = False
print((parent := supervisor.Supervisor(os.environ)).start("sleeper", ["sleep", "600"]).process.pid)
sys.stdin.read()
"""
    command = [sys.executable, "-u", "-c", program]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        assert is_alive(child)
        parent.kill()
    wait_until(lambda: not is_alive(child))
