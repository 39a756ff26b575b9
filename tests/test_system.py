import os

import psutil
import pytest

from issuesmith.system import get_cpu_count, get_memory_bytes
from tests.support.snapshots import write_directory


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({}, 64),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
    ],
)
def test_threads_follow_the_containers_quota(files, threads, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    assert get_cpu_count(write_directory(tmp_path, files)) == threads


@pytest.mark.parametrize("name", ["memory.max", "memory/memory.limit_in_bytes"])
def test_containers_limit_counts_as_its_memory(name, tmp_path):
    assert get_memory_bytes(tmp_path) == psutil.virtual_memory().total
    assert get_memory_bytes(write_directory(tmp_path, {name: "4096\n"})) == 4096
