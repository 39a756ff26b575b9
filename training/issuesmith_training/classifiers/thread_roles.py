"""Trains the thread role classifier, and cross-validates it by thread.

python -m issuesmith_training.classifiers.thread_roles sentences.jsonl

Each row has a sentence's `text`, its list of `roles`, and an ID of its `thread`.
"""

import json
from collections import Counter
from pathlib import Path

import typer
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import GroupKFold, cross_val_predict

from issuesmith.files import read_rows
from issuesmith_models.thread_roles import BIAS, THREAD_ROLES, WEIGHTS_PATH, extract_features

CREDIT = (
    "Trained on model-labelled sentences from public issue threads (chiefly neovim, Bitcoin "
    "Core, Rust, c-toxcore, Jupyter Notebook, aider, Dask and Ollama) and model-written ones."
)
MIN_FEATURE_COUNT = 3
MIN_WEIGHT = 0.08
PENALTY = 0.15
POSITIVE_WEIGHT = 3.0


def train_classifier(data: Path, output: Path = WEIGHTS_PATH) -> None:
    """Print each role's cross-validated precision and recall, then write weights to `output`."""
    rows = list(read_rows(data))
    features = [extract_features(row["text"]) for row in rows]
    counts = Counter(name for values in features for name in values)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {name: value for name, value in values.items() if counts[name] >= MIN_FEATURE_COUNT}
        for values in features
    )
    threads = [str(row["thread"]) for row in rows]
    columns = []
    for role in THREAD_ROLES:
        targets = [role in row["roles"] for row in rows]
        model = LogisticRegression(
            alpha=PENALTY, class_weight={True: POSITIVE_WEIGHT, False: 1.0}, max_iter=500
        )
        predictions = cross_val_predict(model, matrix, targets, groups=threads, cv=GroupKFold())
        precision, recall, *_ = precision_recall_fscore_support(
            targets, predictions, average="binary"
        )
        print(f"{role}: {sum(targets)} sentences, precision {precision:.2f}, recall {recall:.2f}")
        model.fit(matrix, targets)
        columns.append([round(float(weight), 2) for weight in (*model.intercept_, *model.coef_[0])])
    names = [BIAS, *vectorizer.feature_names_]
    weights = {
        name: coefficients
        for name, *coefficients in zip(names, *columns, strict=True)
        if name == BIAS or max(map(abs, coefficients)) >= MIN_WEIGHT
    }
    document = {"credit": CREDIT, "roles": THREAD_ROLES, "weights": weights}
    output.write_text(json.dumps(document, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(train_classifier)
