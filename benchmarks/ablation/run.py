"""SumLLaMA's ablation: train three arms on the same reports, and compare them row by row.

python benchmarks/ablation/run.py REPORTS_DIRECTORY runs/ablation
"""

import subprocess
import sys
from pathlib import Path

from issuesmith_training.evaluation.metrics import compute_rouge_l_gain
from issuesmith_training.rows import read_jsonl

ARMS = ("full", "no-pretraining", "no-lora")
ROW_COUNT = 200


def run_cli(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "issuesmith_cli", *map(str, arguments)], check=True)


def main(reports: Path, output_directory: Path) -> None:
    titles = {}
    for arm in ARMS:
        run_directory, held_out = output_directory / arm, reports / "validation.github.jsonl.gz"
        config = Path(__file__).with_name(f"{arm}.yaml")
        run_cli("train", config, "--data", reports, "--out", run_directory)
        options = ("--rows", ROW_COUNT, "--no-untuned", "--out", run_directory)
        run_cli("evaluate", run_directory, "--data", held_out, *options)
        rows = read_jsonl(run_directory / "validation.github.outputs.jsonl.gz")
        titles[arm] = [row["adapter"] for row in rows]
    references = [row["reference"] for row in rows]
    for arm in ARMS[1:]:
        print(
            f"ROUGE-L, full minus {arm}:",
            compute_rouge_l_gain(titles["full"], titles[arm], references),
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
