"""Example: python -m tests.faults --seeds 1 2 3. Exits with 1 on any loss or repeat."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.faults.run import PROTECTIONS, RunReport, run_fault_test


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--without", choices=PROTECTIONS, help="turn this protection off")
    parser.add_argument("--logs", type=Path, help="keep each run's logs in a directory in here")
    options = parser.parse_args()
    failed = False
    with tempfile.TemporaryDirectory() as temporary_directory:
        (root := options.logs or Path(temporary_directory)).mkdir(parents=True, exist_ok=True)
        for seed in options.seeds:
            directory = Path(tempfile.mkdtemp(prefix=f"seed-{seed}-", dir=root.absolute()))
            report = run_fault_test(
                directory, events=options.events, seed=seed, without=options.without
            )
            print(f"seed {seed}: {options.events} events, {_format_report(report)}", flush=True)
            failed |= bool(report.lost or report.repeated)
    return int(failed)


def _format_report(report: RunReport) -> str:
    def format_counts(counts: dict[str, int]) -> str:
        return "; ".join(f"{name} {count}" for name, count in sorted(counts.items()))

    lines = [
        f"{report.effects} effects, {len(report.lost)} lost, {len(report.repeated)} repeated",
        f"kills: {format_counts(report.kills)}; jobs interrupted {report.interrupted_jobs}",
        f"API faults: {format_counts(report.api_faults)}",
        f"deliveries: repeated {report.repeats}; failed {report.failed_deliveries}",
        *(f"lost: {name}" for name in report.lost[:5]),
        *(f"repeated: {name}" for name in report.repeated[:5]),
    ]
    return "\n  ".join(lines)


if __name__ == "__main__":
    sys.exit(main())
