"""Evaluation output: scores, generated titles and an HTML report."""

from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from statistics import fmean

from jinja2 import Environment, PackageLoader

from issuesmith_models.adapter import Adapter
from issuesmith_training.evaluation.score_files import save_scores
from issuesmith_training.rows import write_jsonl
from issuesmith_training.summary.evaluation import Evaluation

MAX_EXAMPLES = 60
CURVE_POINTS = 50
WIDTH, HEIGHT = 600, 160


@dataclass(frozen=True)
class Curve:
    stage: str
    steps: int
    top: float
    points: str


def build_loss_curve(stage: str, losses: list[float]) -> Curve:
    window = max(1, len(losses) // CURVE_POINTS)
    means = list(map(fmean, batched(losses, window, strict=False)))
    top, last_index = max(means) or 1, max(1, len(means) - 1)
    points = (
        f"{WIDTH * i / last_index:.0f},{HEIGHT * (1 - m / top):.0f}" for i, m in enumerate(means)
    )
    return Curve(stage, len(losses), top, " ".join(points))


def write_results(
    adapter: Adapter,
    evaluation: Evaluation,
    output_directory: Path,
    *,
    command: str,
    update_card: bool | None = None,
) -> Path:
    """Write the results to `output_directory` and return the HTML report's path."""
    write_jsonl(
        output_directory / f"{evaluation.name}.outputs.jsonl.gz",
        (
            {"repo": row.repo, "number": row.number, "reference": evaluation.references[index]}
            | {system: lines[index] for system, lines in evaluation.outputs.items()}
            for index, row in enumerate(evaluation.rows)
        ),
    )
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    html = environment.get_template("results.html").render(
        adapter=adapter,
        evaluation=evaluation,
        examples=evaluation.rows[:MAX_EXAMPLES],
        curves=[
            build_loss_curve(name, steps) for name, steps in adapter.card.losses.items() if steps
        ],
        width=WIDTH,
        height=HEIGHT,
    )
    page = output_directory / f"{evaluation.name}.html"
    page.write_text(html, encoding="utf-8", errors="replace")
    scores = evaluation.scores | {"command": command}
    save_scores(adapter, evaluation.name, scores, output_directory, update_card=update_card)
    return page


def format_score_table(evaluation: Evaluation) -> str:
    scores = evaluation.scores
    header = "".join(f"{name:<20}" for name in ("ROUGE-1", "ROUGE-2", "ROUGE-L", "BLEU"))
    lines = [f"{evaluation.name}: {scores['rows']} reports, {scores['engine']}", " " * 16 + header]
    for system, estimates in scores["systems"].items():
        cells = (
            "{value:.1f} ({low:.1f}-{high:.1f})".format(**estimate)
            for estimate in estimates.values()
        )
        lines.append(f"{system:<16}" + "".join(f"{cell:<20}" for cell in cells))
    for system, lead in scores["rougeL_lead"].items():
        lines.append(
            f"ROUGE-L over the {system}: " + "{value:+.1f} ({low:.1f} to {high:.1f})".format(**lead)
        )
    lines.append(f"No line passed the checks for {scores['no_summary']}; these score zero.")
    if overlap_count := scores.get("in_training_set"):
        lines.append(
            f"These scores are too high: {overlap_count} of the reports are in the training set."
        )
    return "\n".join(line.rstrip() for line in lines)
