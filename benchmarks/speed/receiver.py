"""The receiver beside a bare handler, both on the durable Redis of a running `serve`.

They use another database than its workers, so that a busy worker has the same work under both.
"""

import asyncio
import gc
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import psutil
from redis import Redis

from benchmarks.speed.pipeline_app import MB, App, filter_model_inputs, run_app
from benchmarks.speed.receiver_load import CONNECTIONS, Round, build_deliveries, send_load
from benchmarks.speed.schema import BenchmarkConfig, Measurement
from issuesmith.errors import IssuesmithError
from issuesmith.queue.broker import build_broker_options
from issuesmith.settings import PREFIX
from issuesmith.state import keys
from issuesmith_cli.serve.serve import ISSUESMITH
from issuesmith_training.summary.reports import ReportRow

REQUESTS = 3000
REPEATS = 3
BACKLOG = 100


def run_suite(bench: BenchmarkConfig) -> list[Measurement]:
    rows, count = (
        filter_model_inputs(bench.read_rows(BACKLOG)),
        bench.scale_count(REQUESTS) + CONNECTIONS,
    )
    example = bench.reports.parent.parent / "webhooks" / "issues.opened.json"
    with run_app() as app, _start_receivers(app) as (receiver_process, ports):
        signed = build_deliveries(example, rows, app.github.app.webhook_secret)
        app.install(rows)

        def run_round(port: int, requests: int = count) -> Round:
            with Redis.from_url(_get_queue_url(app)) as queue:
                queue.flushdb()
            return asyncio.run(send_load(port, signed, requests))

        gc.freeze()  # The sender's own pauses would count as each receiver's slowest answers.
        for port in ports:
            run_round(port, 4 * CONNECTIONS)
        idle = _compare_receivers("idle", run_round, ports)
        busy = _compare_receivers(
            "busy", partial(_run_while_busy, app, cycle(rows), run_round), ports
        )
        resident = receiver_process.memory_info().rss
    size = Measurement(
        "Memory of the receiver (RSS) after that",
        f"{resident / MB:.0f} MB",
    )
    return [*idle, *busy, size]


def _compare_receivers(
    state: str, run_round: Callable[[int], Round], ports: Sequence[int]
) -> list[Measurement]:
    rounds: dict[int, list[Round]] = {port: [] for port in ports}
    for repeat in range(REPEATS):
        for port in ports[:: -1 if repeat % 2 else 1]:
            rounds[port].append(run_round(port))
    rate, peer_rate = (median(each.per_second for each in rounds[port]) for port in ports)
    p99, peer_p99 = (median(each.p99_milliseconds for each in rounds[port]) for port in ports)
    return [
        Measurement(
            f"The receiver at {CONNECTIONS} connections, worker {state}",
            f"{rate:,.0f} requests a second",
            f"a bare handler with `send_task`: {peer_rate:,.0f}",
            f"{rate / peer_rate:.2f} times",
        ),
        Measurement(
            f"Its 99th percentile, worker {state}",
            f"{p99:.0f} ms",
            f"the bare handler: {peer_p99:.0f} ms",
            f"{p99 / peer_p99:.2f} of its time",
        ),
    ]


def _run_while_busy(
    app: App, rows: Iterator[ReportRow], run_round: Callable[[int], Round], port: int
) -> Round:
    with Redis.from_url(app.sandbox.settings.effective_redis_url) as redis:
        unfinished = partial(redis.zcard, f"{keys.PREFIX}due")
        for row in islice(rows, max(0, BACKLOG - unfinished())):
            app.open_issue(row)
        app.github.webhooks.flush()
        result = run_round(port)
        if not unfinished():
            raise IssuesmithError("the worker ran out of jobs during a round; lower --scale")
    return result


def _get_queue_url(app: App) -> str:
    return f"{app.sandbox.settings.effective_redis_url}?db=1"


@contextmanager
def _start_receivers(app: App) -> Iterator[tuple[psutil.Process, tuple[int, int]]]:
    """Our process, with its default logging, and the ports: ours, then the peer's."""
    directory, ports = app.sandbox.log.parent, (_find_free_port(), _find_free_port())
    environment = {name: v for name, v in os.environ.items() if not name.startswith(PREFIX)}
    environment |= app.github.environment | {
        f"{PREFIX}PORT": str(ports[0]),
        f"{PREFIX}DATA_DIR": str(directory),
        f"{PREFIX}REDIS_URL": _get_queue_url(app),
    }
    peer = [sys.executable, "-P", str(Path(__file__).with_name("receiver_peer.py")), str(ports[1])]
    peer += [build_broker_options(_get_queue_url(app))["broker_url"], app.github.app.webhook_secret]
    listening = partial(_start_listener, environment=environment, log=directory / "receivers.log")
    with (
        listening([*ISSUESMITH, "receiver"], ports[0]) as receiver_process,
        listening(peer, ports[1]),
    ):
        yield receiver_process, ports


@contextmanager
def _start_listener(
    command: Sequence[str], port: int, *, environment: dict[str, str], log: Path
) -> Iterator[psutil.Process]:
    with (
        log.open("ab") as output,
        subprocess.Popen(command, env=environment, cwd=log.parent, stderr=output) as process,
    ):
        try:
            while not _is_listening(port):
                if process.poll() is not None:
                    raise IssuesmithError(f"a receiver did not start: {log.read_text()[-500:]}")
                time.sleep(0.1)
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def _find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
