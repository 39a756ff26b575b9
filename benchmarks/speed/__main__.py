"""Measures issuesmith beside its peers and prints the table. Run it on an idle machine.

python -m benchmarks.speed REPORTS [PART ...]
"""

import argparse
import os
from dataclasses import astuple
from importlib import import_module
from pathlib import Path

from benchmarks.speed.schema import BenchmarkConfig, Measurement

SUITES = "startup receiver pipeline summary recipe training interfaces memory gpu".split()
TABLE_HEADER = "| Measure | issuesmith | Baseline | Result |\n|---|---|---|---|"


def format_row(figure: Measurement) -> str:
    return "| " + " | ".join(astuple(figure)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, help="JSON Lines of real reports with their titles")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(SUITES)}; all if none is named")
    parser.add_argument("--skip", type=int, default=0, help="leave out this many first reports")
    parser.add_argument("--scale", type=float, default=1.0, help="multiply each count by this")
    parser.add_argument("--out", type=Path, default=Path("runs/bench"))
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.parts) - set(SUITES):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    os.environ["ISSUESMITH_DEVICE"] = "cpu"  # As the peers are.
    arguments.out.mkdir(parents=True, exist_ok=True)
    bench = BenchmarkConfig(
        arguments.reports.resolve(), arguments.out.resolve(), arguments.skip, arguments.scale
    )
    table = [TABLE_HEADER]
    for suite in arguments.parts or SUITES:
        print(f"Measuring: {suite}", flush=True)
        lines = list(map(format_row, import_module(f"benchmarks.speed.{suite}").run_suite(bench)))
        (arguments.out / f"{suite}.md").write_text(
            "\n".join([TABLE_HEADER, *lines, ""]), encoding="utf-8"
        )
        table += lines
    print("", *table, sep="\n")


if __name__ == "__main__":
    main()
