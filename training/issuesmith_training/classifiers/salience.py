"""Fits the weights of `issuesmith_models.summary.salience`.

python -m issuesmith_training.classifiers.salience runs/default/prepared/train.jsonl.gz
"""

import json
import random
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import typer
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from issuesmith.issues.parser import parse_issue_body
from issuesmith.settings import load_settings
from issuesmith.text.tokenization import get_content_stems
from issuesmith_models.registry import ModelRegistry
from issuesmith_models.summary.excerpt import SummaryInput, build_excerpt
from issuesmith_models.summary.salience import WEIGHTS, Features, extract_word_features
from issuesmith_models.tokenizer import ChatTokenizer, load_chat_tokenizer
from issuesmith_training.summary.reports import ReportRow, read_reports
from issuesmith_training.summary.sampling import interleave_by_project

MAX_REPORT_COUNT = 12_000
# A word that fewer projects use is a name, which says nothing about another project's reports.
MIN_PROJECT_COUNT = 8
L2_PENALTY = 20 / 3
MIN_WEIGHT = 0.05


def fit_weights(
    rows: Iterable[ReportRow], chat_tokenizer: ChatTokenizer, max_tokens: int
) -> Features:
    feature_rows: list[Features] = []
    in_title: list[bool] = []
    projects = defaultdict(set)
    for row in rows:
        report, title = parse_issue_body(row.body), get_content_stems(row.summary or row.title)
        source = SummaryInput(
            row.build_tags(labelled=False),
            report,
            build_excerpt(report, chat_tokenizer, max_tokens),
        )
        for stem, features in extract_word_features(source).items():
            feature_rows.append(features)
            in_title.append(stem in title)
            for name in features:
                projects[name].add(row.repo)
    shared_features = {name: 1 for name in projects if len(projects[name]) >= MIN_PROJECT_COUNT}
    vectorizer = DictVectorizer().fit([shared_features])
    model = LogisticRegression(alpha=L2_PENALTY, fit_intercept=False, solver="newton-cg", tol=1e-5)
    weights = model.fit(vectorizer.transform(feature_rows), in_title).coef_[0].round(3).tolist()
    return {
        name: weight
        for name, weight in zip(vectorizer.feature_names_, weights, strict=True)
        if abs(weight) >= MIN_WEIGHT or name.startswith("<")
    }


def main(data: Path, out: Path = WEIGHTS) -> None:
    models = ModelRegistry(load_settings())
    rows = interleave_by_project(list(read_reports(data)), random.Random(0))[:MAX_REPORT_COUNT]
    weights = fit_weights(
        rows,
        load_chat_tokenizer(models.summary_adapter.weights),
        models.inference_config.input_tokens,
    )
    out.write_text(json.dumps(weights, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
