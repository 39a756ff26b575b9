"""Through `serve`: a worker's start, a lone issue, a burst beside llama.cpp, and the memory."""

import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import median

from benchmarks.speed.peer import open_peer
from benchmarks.speed.pipeline_app import MB, App, filter_model_inputs, run_app
from benchmarks.speed.pipeline_latency import measure_latency
from benchmarks.speed.schema import BenchmarkConfig, Measurement
from issuesmith.errors import IssuesmithError
from issuesmith_training.summary.reports import ReportRow

BURST = 100
SINGLE_COUNT = 15


@dataclass(frozen=True)
class Burst:
    """`title_count` and `model_seconds` are the title model's, from the worker's log."""

    seconds: float
    report_count: int
    title_count: int
    model_seconds: float
    comments: int

    @property
    def per_minute(self) -> float:
        return 60 * self.report_count / self.seconds

    def __str__(self) -> str:
        return (
            f"the title model generated {self.title_count} titles and was busy "
            f"{self.model_seconds / self.seconds:.0%} of the time; {self.comments} comments"
        )


def run_suite(bench: BenchmarkConfig) -> list[Measurement]:
    """Ours, the peer, and ours again; then ours with paced writes, while its memory is sampled."""
    count, single_count = bench.scale_count(BURST), bench.scale_count(SINGLE_COUNT) + 1
    usable = filter_model_inputs(bench.read_rows(2 * (count + single_count)))
    rows, single_rows = usable[:count], usable[count : count + single_count]
    with run_app() as first:
        figures = measure_latency(first, single_rows)
        bursts = [_run_burst(first, rows)]
    peer_per_minute = 60 * len(rows) / _time_peer(bench, rows)
    with run_app() as second:
        bursts.append(_run_burst(second, rows))
    with run_app(write_interval_seconds=1) as third, _sample_memory(third) as sizes:
        _warm_template_model(third)
        paced = _run_burst(third, rows)
        with_torch = _has_torch(third)
    ready = median(app.ready_seconds for app in (first, second, third))
    return [
        *_describe_bursts(len(rows), bursts, paced, peer_per_minute),
        *figures,
        *_describe_footprint(ready, with_torch, sizes),
    ]


def _run_burst(app: App, rows: Sequence[ReportRow]) -> Burst:
    """From the first webhook to the end of the last job."""
    app.install(rows)
    batches_before, opened = len(app.get_batches()), time.time()
    issues = [app.open_issue(row) for row in rows]
    outcomes = [each for each in app.sandbox.wait_until_idle() if each.finished > opened]
    if failed := [each.reason for each in outcomes if each.status in ("stopped", "set_aside")]:
        raise IssuesmithError(f"{len(failed)} jobs of the burst failed: {failed[0]}")
    batches = app.get_batches()[batches_before:]
    return Burst(
        seconds=max(each.finished for each in outcomes) - opened,
        report_count=len(rows),
        title_count=sum(size for size, _ in batches),
        model_seconds=sum(seconds for _, seconds in batches),
        comments=sum(len(issue.comments) for issue in issues),
    )


def _time_peer(bench: BenchmarkConfig, rows: Sequence[ReportRow]) -> float:
    """Its model's time alone: it takes no webhook and posts no comment."""
    with open_peer(bench) as peer:
        peer.generate_title("The export stops halfway.")
        started = time.perf_counter()
        for row in rows:
            peer.generate_title(row.body)
        return time.perf_counter() - started


def _warm_template_model(app: App) -> None:
    """Weights that are only mapped take no memory until they are used."""
    repository = app.github.add_repository("bench/without-templates")
    app.github.install(repository)
    app.sandbox.wait_until_idle()
    if not repository.pulls:
        raise IssuesmithError("a repository without templates got no pull request")


def _has_torch(app: App) -> bool:
    return any(
        "libtorch" in each.path for part in app.list_processes() for each in part.memory_maps()
    )


@contextmanager
def _sample_memory(app: App) -> Iterator[list[int]]:
    sizes, stop_event = [app.get_memory_bytes()], threading.Event()

    def collect_samples() -> None:
        while not stop_event.wait(0.5):
            sizes.append(app.get_memory_bytes())

    with ThreadPoolExecutor(1) as thread:
        sampling = thread.submit(collect_samples)
        try:
            yield sizes
        finally:
            stop_event.set()
        sampling.result()


def _describe_bursts(
    count: int, bursts: Sequence[Burst], paced: Burst, peer: float
) -> list[Measurement]:
    per_minute = median(burst.per_minute for burst in bursts)
    baseline = f"llama.cpp, a title from the whole issue: {peer:.1f} a minute"
    return [
        Measurement(
            f"A burst of {count} issues through `serve`, writes not paced",
            f"{per_minute:.1f} a minute (the last time, {bursts[-1]})",
            baseline,
            f"{per_minute / peer:.2f} times",
        ),
        Measurement(
            "The same in one installation, with GitHub's second between writes",
            f"{paced.per_minute:.1f} a minute ({paced})",
            baseline,
            f"{paced.per_minute / peer:.2f} times",
        ),
    ]


def _describe_footprint(ready: float, with_torch: bool, sizes: Sequence[int]) -> list[Measurement]:
    return [
        Measurement(
            "A worker with a warm cache has loaded both models",
            f"{ready:.1f} s",
            result="torch is imported" if with_torch else "torch is not imported",
        ),
        Measurement(
            "Memory of all of `serve` (PSS), over a pull request and a burst",
            f"{max(sizes) / MB:,.0f} MB at the peak",
            result=f"{sizes[0] / MB:,.0f} MB before the first job",
        ),
    ]
