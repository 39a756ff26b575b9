"""Scores a selection adapter alone, and as the comment combines it with parsed formats."""

from dataclasses import asdict
from itertools import islice
from pathlib import Path

from issuesmith.errors import IssuesmithError
from issuesmith.issues.parser import parse_issue_body
from issuesmith.issues.schema import Issue, ParsedIssue
from issuesmith.settings import Settings
from issuesmith_features.summaries import render
from issuesmith_features.summaries.details import extract_details
from issuesmith_features.summaries.edits import parse_lines
from issuesmith_features.summaries.missing_info import VERSION
from issuesmith_features.summaries.pipeline import SummaryRequest, summarize_issue
from issuesmith_features.summaries.spec import DEFAULT_PARTS, SummaryOptions
from issuesmith_models.registry import ModelRegistry
from issuesmith_models.selection import Selection
from issuesmith_training.evaluation.score_files import save_scores
from issuesmith_training.progress import track
from issuesmith_training.rows import write_jsonl
from issuesmith_training.selection.data import read_labelled_issues
from issuesmith_training.selection.metrics import Prediction, compute_metrics


def evaluate_selector(
    name: str,
    path: Path,
    *,
    rows: int | None,
    output_directory: Path,
    settings: Settings,
    command: str,
    update_card: bool | None = None,
) -> str:
    """Score the adapter `name` on the first `rows` issues of `path`, and return a table."""
    issues = list(islice(read_labelled_issues(path), rows))
    if not issues:
        raise IssuesmithError(f"There is no labelled issue in {path}.")
    models = ModelRegistry(settings.model_copy(update={"selection_adapter": name}))
    predictions: dict[str, list[Prediction]] = {"adapter": [], "comment": []}
    for labelled in track(issues, "select"):
        issue = Issue(title=labelled.title, body=labelled.body, repo=labelled.repo)
        report = parse_issue_body(issue.body)
        selection = models.selector.select(issue.title, report, repo=issue.repo)
        predictions["adapter"].append(convert_selection(selection))
        predictions["comment"].append(_predict_comment(issue, report, selection, models))

    split_name = path.name.partition(".json")[0]
    outputs_path = output_directory / f"{split_name}.selection.jsonl.gz"
    write_jsonl(
        outputs_path,
        (
            {"reference": issue.model_dump(exclude={"body"})}
            | {system: asdict(outputs[index]) for system, outputs in predictions.items()}
            for index, issue in enumerate(issues)
        ),
    )
    systems = {system: compute_metrics(issues, outputs) for system, outputs in predictions.items()}
    scores = {"rows": len(issues), "systems": systems, "command": command}
    save_scores(
        models.selection_adapter, split_name, scores, output_directory, update_card=update_card
    )
    return f"{split_name}: {len(issues)} issues\n{_format_table(systems)}\nOutputs: {outputs_path}"


def convert_selection(selection: Selection) -> Prediction:
    """Return the fields of `selection` that are scored."""
    return Prediction(
        sentences=selection.sentences,
        has_comment=selection.is_worth_comment,
        error_line=selection.error_line,
        issue_type=selection.issue_type,
        failing_versions=selection.failing_versions,
        last_working_version=selection.last_working_version,
        is_version_missing=selection.missing_version_probability >= 0.5,
    )


def _predict_comment(
    issue: Issue, report: ParsedIssue, selection: Selection, models: ModelRegistry
) -> Prediction:
    """Run the App's pipeline with its default settings, except for suggested titles."""
    options = SummaryOptions(parts=tuple(part for part in DEFAULT_PARTS if part != "title"))
    comment = summarize_issue(SummaryRequest(issue, options=options), models=models).comment
    details = extract_details(issue, report, selection)
    return Prediction(
        sentences=selection.sentences,
        has_comment=comment is not None,
        error_line=details.error,
        issue_type=details.issue_type,
        failing_versions=details.environment,
        last_working_version=details.last_working_version,
        is_version_missing=VERSION in dict(parse_lines(comment or "")).get(render.MISSING, ""),
    )


def _format_table(systems: dict[str, dict[str, float | None]]) -> str:
    lines = [" " * 34 + "".join(f"{system:>10}" for system in systems)]
    for metric in systems["adapter"]:
        cells = ("-" if scores[metric] is None else scores[metric] for scores in systems.values())
        lines.append(f"{metric:<34}" + "".join(f"{cell:>10}" for cell in cells))
    return "\n".join(lines)
