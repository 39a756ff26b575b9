"""The input and result types of a benchmark suite."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from issuesmith_training.summary.reports import ReportRow, read_reports


@dataclass(frozen=True)
class BenchmarkConfig:
    """`scale` multiplies every count, so that a trial can be short."""

    reports: Path
    output_directory: Path
    skip: int = 0
    scale: float = 1.0

    def scale_count(self, unscaled_count: int) -> int:
        return max(1, round(unscaled_count * self.scale))

    def read_rows(self, count: int) -> list[ReportRow]:
        return list(islice(read_reports(self.reports), self.skip, self.skip + count))


@dataclass(frozen=True)
class Measurement:
    """One row of the results table."""

    name: str
    value: str
    baseline: str = ""
    result: str = ""


def compare_durations(name: str, seconds: float, baseline_seconds: float) -> Measurement:
    """Compare two durations in seconds."""
    ratio = baseline_seconds / seconds
    return Measurement(name, f"{seconds:.2f} s", f"{baseline_seconds:.2f} s", f"{ratio:.2f}×")
