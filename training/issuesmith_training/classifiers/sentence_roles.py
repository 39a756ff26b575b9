"""Trains the sentence classifier, and scores it on projects that it was not trained on.

python -m issuesmith_training.classifiers.sentence_roles sentence-roles.jsonl.gz
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score

from issuesmith.issues.extraction import MIN_ROLE_PROBABILITY, Role, RoleScorer
from issuesmith.issues.parser import parse_issue_body
from issuesmith.issues.schema import Issue, ParsedIssue
from issuesmith.text.markdown import render_plain_text
from issuesmith.text.pasted_output import detect_pasted_lines
from issuesmith_features.summaries.missing_info import lacks_expectation, lacks_steps
from issuesmith_models.sentence_roles import (
    BIAS,
    FORMAT,
    ROLES,
    WEIGHTS,
    Classifier,
    extract_features,
)
from issuesmith_training.rows import read_jsonl

ROLE_TAGS: dict[Role, str] = {"observed": "OB", "expected": "EB", "steps": "S2R"}
MISSING_CHECKS: dict[Role, Callable[[Issue, ParsedIssue, RoleScorer], bool]] = {
    "steps": lacks_steps,
    "expected": lacks_expectation,
}
CREDIT = "Trained on the sentences that Chaparro et al. labelled (FSE 2017)."
MIN_FEATURE_COUNT = 4
MIN_PROJECT_COUNT = 2
L2_PENALTY = 0.5
POSITIVE_WEIGHT = 2.0

Row = dict[str, Any]


@dataclass(frozen=True)
class Example:
    project: str
    text: str
    tags: tuple[str, ...]


def build_examples(reports: Sequence[Row]) -> Iterator[Example]:
    """Yield the prose sentences. The classifier never receives code."""
    for report in reports:
        for sentence in report["sentences"]:
            text = render_plain_text(sentence["text"])
            lines = sentence["text"].splitlines()
            if text and "```" not in sentence["text"] and not all(detect_pasted_lines(lines)):
                yield Example(report["repo"], text, tuple(sentence["roles"]))


def fit_classifier(examples: Sequence[Example]) -> Classifier:
    """Fit one logistic regression per role, on the features that several projects share."""
    feature_rows = [extract_features(example.text) for example in examples]
    feature_counts = Counter(name for row in feature_rows for name in row)
    projects = defaultdict(set)
    for example, row in zip(examples, feature_rows, strict=True):
        for name in row:
            projects[name].add(example.project)
    vocabulary = {
        feature_name
        for feature_name in feature_counts
        if feature_counts[feature_name] >= MIN_FEATURE_COUNT
        and len(projects[feature_name]) >= MIN_PROJECT_COUNT
    }
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {feature_name: value for feature_name, value in row.items() if feature_name in vocabulary}
        for row in feature_rows
    )
    columns = []
    for role in ROLES:
        model = LogisticRegression(
            alpha=L2_PENALTY, class_weight={True: POSITIVE_WEIGHT, False: 1.0}, max_iter=500
        )
        model.fit(matrix, [ROLE_TAGS[role] in example.tags for example in examples])
        columns.append([round(float(w), 2) for w in (*model.intercept_, *model.coef_[0])])
    names = [BIAS, *vectorizer.feature_names_]
    return Classifier(dict(zip(names, map(list, zip(*columns, strict=True)), strict=True)))


def fit_leave_one_project_out(examples: Sequence[Example]) -> dict[str, Classifier]:
    """Return, for each project, a classifier fitted on the other projects."""
    projects = sorted({example.project for example in examples})
    return {name: fit_classifier([e for e in examples if e.project != name]) for name in projects}


def format_role_table(
    examples: Sequence[Example], classifiers: dict[str, Classifier]
) -> Iterator[str]:
    scored = [(example, classifiers[example.project](example.text)) for example in examples]
    yield "| Held-out project | Sentences | " + " | ".join(map(str.title, ROLES)) + " |"
    yield "|---" * (2 + len(ROLES)) + "|"
    for project in [*classifiers, "All"]:
        rows = [pair for pair in scored if project in (pair[0].project, "All")]
        cells = []
        for role in ROLES:
            expected = [ROLE_TAGS[role] in example.tags for example, _ in rows]
            predicted = [scores[role] >= MIN_ROLE_PROBABILITY[role] for _, scores in rows]
            precision = precision_score(expected, predicted, zero_division=0)
            cells.append(
                f"{precision:.2f} / {recall_score(expected, predicted, zero_division=0):.2f}"
            )
        yield f"| {project} | {len(rows):,} | " + " | ".join(cells) + " |"


def format_missing_table(
    reports: Sequence[Row], classifiers: dict[str, Classifier]
) -> Iterator[str]:
    """Tabulate missing-information requests. One is correct if no sentence has that label."""
    yield "| Not found | Predicted | Correct | Reports that lack it |"
    yield "|---|---|---|---|"
    parsed = [parse_issue_body(row["body"]) for row in reports]
    for role, is_missing in MISSING_CHECKS.items():
        confusion: Counter[tuple[bool, bool]] = Counter()
        for row, report in zip(reports, parsed, strict=True):
            predicted = is_missing(Issue.from_json(row), report, classifiers[row["repo"]])
            confusion[
                predicted, all(ROLE_TAGS[role] not in s["roles"] for s in row["sentences"])
            ] += 1
        true_positives = confusion[True, True]
        predicted_count = true_positives + confusion[True, False]
        missing_count = true_positives + confusion[False, True]
        yield f"| {role} | {predicted_count} | {true_positives} | {missing_count} |"


def main(data: Path, out: Path = WEIGHTS) -> None:
    """Print precision / recall by held-out project, then train on all and write the weights."""
    reports = read_jsonl(data)
    examples = list(build_examples(reports))
    classifiers = fit_leave_one_project_out(examples)
    print(
        *format_role_table(examples, classifiers),
        "",
        *format_missing_table(reports, classifiers),
        sep="\n",
    )
    stored = {
        "format": FORMAT,
        "credit": CREDIT,
        "roles": ROLES,
        "weights": fit_classifier(examples).weights,
    }
    out.write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
