"""Scores label suggestion on a tracker's last fifth, beside TF-IDF with logistic regression."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from issuesmith_features.triage.label_names import is_workflow_label
from issuesmith_features.triage.labels import MIN_PRECISION
from issuesmith_features.triage.pipeline import RepositoryTriage
from issuesmith_features.triage.record import IndexRecord, TriageIssue

MIN_BASELINE_LABEL_COUNT = 20


@dataclass(frozen=True)
class LabelScores:
    """Counts over the issues that people labelled."""

    issue_count: int
    covered_count: int
    suggested_count: int
    correct_count: int


def score_suggestions(records: Sequence[IndexRecord], *, keeps_learning: bool) -> LabelScores:
    """Learn from the first four fifths and, with `keeps_learning`, from every earlier issue."""
    split = len(records) * 4 // 5
    triage, pairs = RepositoryTriage(records[:split]), []
    for record in records[split:]:
        if record.labels:
            pairs.append((triage.suggest_labels(record), record.labels))
            if keeps_learning:
                triage.upsert_records([record])
    return LabelScores(
        issue_count=len(pairs),
        covered_count=sum(bool(suggested) for suggested, _ in pairs),
        suggested_count=sum(len(suggested) for suggested, _ in pairs),
        correct_count=sum(label in actual for suggested, actual in pairs for label in suggested),
    )


def score_baseline(issues: Sequence[TriageIssue]) -> LabelScores:
    """Use the lowest threshold that is 85% precise on the scored issues, which favours it."""
    split = len(issues) * 4 // 5
    train, test = ([i for i in part if i.labels] for part in (issues[:split], issues[split:]))
    counts = Counter(label for issue in train for label in issue.labels)
    labels = [
        label
        for label, count in counts.items()
        if MIN_BASELINE_LABEL_COUNT <= count < len(train) and not is_workflow_label(label)
    ]
    if not (labels and test):
        return LabelScores(len(test), 0, 0, 0)
    probabilities = _predict_probabilities(train, test, labels)
    is_correct = np.array([[label in issue.labels for label in labels] for issue in test])
    order = np.argsort(-probabilities, axis=None)
    precisions = np.cumsum(is_correct.ravel()[order]) / np.arange(1, len(order) + 1)
    threshold = probabilities.ravel()[order][precisions >= MIN_PRECISION].min(initial=np.inf)
    is_suggested = probabilities >= threshold
    return LabelScores(
        issue_count=len(test),
        covered_count=int(is_suggested.any(axis=1).sum()),
        suggested_count=int(is_suggested.sum()),
        correct_count=int((is_suggested & is_correct).sum()),
    )


def _predict_probabilities(
    train: Sequence[TriageIssue], test: Sequence[TriageIssue], labels: Sequence[str]
) -> NDArray[np.float64]:
    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2)
    train_matrix = vectorizer.fit_transform(f"{issue.title}\n{issue.body}" for issue in train)
    test_matrix = vectorizer.transform(f"{issue.title}\n{issue.body}" for issue in test)
    classifier = LogisticRegression(C=10, solver="liblinear")
    columns = [
        classifier.fit(train_matrix, [label in issue.labels for issue in train]).predict_proba(
            test_matrix
        )[:, 1]
        for label in labels
    ]
    return np.stack(columns, axis=1)
