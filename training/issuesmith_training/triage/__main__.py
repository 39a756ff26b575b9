"""Fits the duplicate model, and scores duplicates and labels on held-out data.

python -m issuesmith_training.triage trackers/*.jsonl.gz --out duplicate_model.json
"""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from issuesmith.errors import IssuesmithError
from issuesmith.settings import load_settings
from issuesmith_features.triage.duplicates import DuplicateModel
from issuesmith_models.embedding import load_embedder
from issuesmith_training.triage import duplicates, labels
from issuesmith_training.triage.datasets import Dataset


def evaluate_duplicates(datasets: Sequence[Dataset]) -> DuplicateModel:
    """Print the scores with each tracker left out in turn. Return the model fitted on all."""
    retrievals = [duplicates.retrieve_all_candidates(dataset) for dataset in datasets]
    _print_header(
        "Tracker",
        "Marked duplicates",
        "Recall@3, nearest neighbours",
        "Recall@3",
        "Issues with a hint",
        "Duplicates in hints",
    )
    rows = []
    for dataset, held_out in zip(datasets, retrievals, strict=True):
        others = [row for group in retrievals if group is not held_out for row in group]
        model = duplicates.fit_duplicate_model(others)
        predictions = list(duplicates.predict_duplicates(dataset, held_out, model))
        rows.append(astuple(duplicates.score_predictions(dataset, predictions)))
        _print_row(dataset.name, str(len(dataset.duplicate_of)), *(f"{x:.1%}" for x in rows[-1]))
    _print_row("Mean", "", *(f"{share:.1%}" for share in np.mean(rows, axis=0)))
    model = duplicates.fit_duplicate_model([row for group in retrievals for row in group])
    names = ", ".join(dataset.tracker.repository or dataset.name for dataset in datasets)
    return model.model_copy(update={"credit": f"Fitted on the duplicates marked in {names}."})


def evaluate_labels(datasets: Sequence[Dataset]) -> None:
    """Print precision and coverage on each tracker's last fifth."""
    _print_header(
        "Tracker",
        "Labelled issues",
        "Precision / coverage, fitted once",
        "Refitted as in a replay",
        "TF-IDF, threshold chosen on these issues",
    )
    for dataset in datasets:
        scores = [
            labels.score_suggestions(dataset.records, keeps_learning=False),
            labels.score_suggestions(dataset.records, keeps_learning=True),
            labels.score_baseline(dataset.tracker.issues),
        ]
        _print_row(dataset.name, str(scores[0].issue_count), *map(_format_label_scores, scores))


def main(
    paths: Annotated[list[Path], typer.Argument(help="One file per tracker, with duplicate_of.")],
    output_path: Annotated[
        Path | None, typer.Option("--out", help="Where to write the model fitted on all trackers.")
    ] = None,
) -> None:
    """Score duplicates and labels. Embeddings are cached, so a second run is much faster."""
    settings = load_settings()
    embedder = load_embedder(settings)
    datasets = [Dataset(path, embedder, settings.cache_dir / "triage") for path in paths]
    with_duplicates = [dataset for dataset in datasets if dataset.duplicate_of]
    if len(with_duplicates) < 2:
        raise typer.BadParameter("at least 2 files must have rows with duplicate_of")
    model = evaluate_duplicates(with_duplicates)
    if output_path:
        output_path.write_text(model.model_dump_json(indent=1) + "\n", encoding="utf-8")
    evaluate_labels(datasets)


def _format_label_scores(scores: labels.LabelScores) -> str:
    if not scores.suggested_count:
        return "no suggestions"
    precision = scores.correct_count / scores.suggested_count
    coverage = scores.covered_count / scores.issue_count
    return f"{precision:.0%} of {scores.suggested_count} / {coverage:.1%}"


def _print_header(*names: str) -> None:
    print()
    _print_row(*names)
    _print_row(*["---"] * len(names))


def _print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    try:
        typer.run(main)
    except (IssuesmithError, OSError) as error:
        raise SystemExit(f"issuesmith: {error}") from None
