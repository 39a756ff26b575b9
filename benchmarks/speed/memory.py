"""Whether `serve` grows over a thousand jobs."""

from dataclasses import replace
from itertools import cycle, islice
from statistics import median

from benchmarks.speed.pipeline_app import MB, filter_model_inputs, run_app
from benchmarks.speed.schema import BenchmarkConfig, Measurement
from issuesmith.issues.parser import parse_issue_body
from issuesmith_training.summary.reports import ReportRow

JOBS = 1000
ROUNDS = 10
WORDS = 20


def run_suite(bench: BenchmarkConfig) -> list[Measurement]:
    """The memory is read after each tenth. Of three tenths at either end, the median counts."""
    jobs_per_round = bench.scale_count(JOBS // ROUNDS)
    rows = filter_model_inputs(map(_truncate_row, bench.read_rows(jobs_per_round * ROUNDS)))
    row_cycle, sizes = cycle(rows), []
    with run_app() as app:
        app.install(rows)
        for _ in range(ROUNDS):
            for row in islice(row_cycle, jobs_per_round):
                app.open_issue(row)
            app.sandbox.wait_until_idle()
            sizes.append(app.get_memory_bytes())
        inferred_count = sum(size for size, _ in app.get_batches())
    early, late = median(sizes[:3]), median(sizes[-3:])
    return [
        Measurement(
            f"Memory of `serve` (PSS) over {jobs_per_round * ROUNDS:,} jobs, "
            f"each of {WORDS} words; {inferred_count:,} generated titles",
            f"{late / MB:,.0f} MB near the end",
            f"{early / MB:,.0f} MB near the start",
            f"{(late - early) / MB:+.0f} MB ({late / early - 1:+.1%})",
        )
    ]


def _truncate_row(row: ReportRow) -> ReportRow:
    blocks = parse_issue_body(row.body).get_blocks("description", "observed", "proposal")
    prose = " ".join(block.text for block in blocks if block.kind != "code")
    return replace(row, body=" ".join(prose.split()[:WORDS]))
