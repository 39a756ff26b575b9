"""One summary at a time, from the body to the checked line, beside llama.cpp."""

from statistics import mean, median

import numpy as np

from benchmarks.speed import peer as peers
from benchmarks.speed.alternating import time_alternating
from benchmarks.speed.chart import draw_chart
from benchmarks.speed.schema import BenchmarkConfig, Measurement, compare_durations
from benchmarks.speed.title_generator import TitleGenerator
from issuesmith_training.evaluation.metrics import compute_rouge_l_gain, compute_rouge_per_row
from issuesmith_training.summary.reports import ReportRow

TIMED, SCORED = 24, 100
ISSUESMITH, WHOLE, SHORT = "issuesmith", "llama.cpp, whole issue", "llama.cpp, our excerpt"


def run_suite(bench: BenchmarkConfig) -> list[Measurement]:
    generator, rows = TitleGenerator(), bench.read_rows(max(2, bench.scale_count(TIMED)))
    excerpts = {row.body: generator.build_excerpt(row) for row in rows}
    # Two of them, or one would reuse the other's reading of a report that needed no shortening.
    with peers.open_peer(bench) as whole, peers.open_peer(bench) as short:
        seconds = time_alternating(
            {
                ISSUESMITH: generator.generate_title,
                WHOLE: lambda row: whole.generate_title(row.body),
                SHORT: lambda row: short.generate_title(excerpts[row.body]),
            },
            rows,
        )
        quality = _compare_quality(
            generator, whole, bench.read_rows(max(2, bench.scale_count(SCORED)))
        )
    draw_chart(seconds, bench.output_directory / "summary.svg")
    name = f"One summary ({len(rows)} reports), beside {whole.name} on"
    return [
        compare_durations(
            f"{name} the whole issue: mean", mean(seconds[ISSUESMITH]), mean(seconds[WHOLE])
        ),
        compare_durations("The same: median", median(seconds[ISSUESMITH]), median(seconds[WHOLE])),
        compare_durations(
            "The same: 95th percentile",
            float(np.percentile(seconds[ISSUESMITH], 95)),
            float(np.percentile(seconds[WHOLE], 95)),
        ),
        compare_durations(
            f"{name} our excerpt: mean", mean(seconds[ISSUESMITH]), mean(seconds[SHORT])
        ),
        quality,
    ]


def _compare_quality(
    generator: TitleGenerator, peer: peers.Peer, rows: list[ReportRow]
) -> Measurement:
    references = [row.summary or row.title for row in rows]
    lines = generator.generate_titles(rows)
    titles = [peers.titles.get(row.body) or peer.generate_title(row.body) for row in rows]
    score, peer_score = (
        mean(compute_rouge_per_row(x, references)["rougeL"]) for x in (lines, titles)
    )
    lead = compute_rouge_l_gain(lines, titles, references)
    return Measurement(
        f"ROUGE-L ({len(rows)} reports), beside {peer.name} on the whole issue",
        f"{score:.1f}",
        f"{peer_score:.1f}",
        "{value:+.1f} ({low:+.1f} to {high:+.1f})".format_map(lead),
    )
