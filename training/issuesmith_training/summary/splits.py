"""The prepared splits in a run's output directory. Does not import torch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from issuesmith.errors import IssuesmithError
from issuesmith_training.config import read_config
from issuesmith_training.rows import write_jsonl
from issuesmith_training.summary.config import SummaryConfig
from issuesmith_training.summary.prepare import PreparedData, prepare_data


def prepare_only(config_name: str, *, data: Sequence[Path], output_directory: Path) -> None:
    config = read_config(config_name, SummaryConfig)
    # A new split could hold out reports that the existing adapter was trained on.
    if any(output_directory.rglob("*.safetensors")):
        raise IssuesmithError(f"{output_directory} already contains a run. Choose a new --out.")
    prepared = prepare_data(data, split=config.split, seed=config.seed)
    print(describe_splits(prepared))
    write_splits(prepared, output_directory)
    print(f"The sets are in {get_split_path(output_directory, 'train').parent}")


def get_split_path(output_directory: Path, name: str) -> Path:
    return output_directory / "prepared" / f"{name}.jsonl.gz"


def write_splits(prepared: PreparedData, output_directory: Path) -> None:
    for name, rows in prepared.sets.items():
        write_jsonl(get_split_path(output_directory, name), map(asdict, rows))


def describe_splits(prepared: PreparedData) -> str:
    sizes = ", ".join(f"{len(rows):,} {name}" for name, rows in sorted(prepared.sets.items()))
    return format_counts(f"Prepared {sizes} reports, and dropped", prepared.dropped)


def format_counts(prefix: str, reasons: Counter[str]) -> str:
    lines = (f"\n{count:>9,}  {reason}" for reason, count in reasons.most_common())
    return f"{prefix} {reasons.total():,}{':' if reasons else '.'}{''.join(lines)}"
