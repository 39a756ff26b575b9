"""Ranks an issue's candidates, and selects those that are confident enough for a hint."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy.special import expit, log_softmax

from issuesmith_features.triage.index import IssueIndex
from issuesmith_features.triage.linear_model import LinearModel
from issuesmith_features.triage.pair_features import Candidates, Features
from issuesmith_features.triage.pair_rules import decide_by_rules
from issuesmith_features.triage.record import IndexRecord

MODEL_PATH = Path(__file__).with_name("duplicate_model.json")
MAX_HINT_COUNT = 3
# More than are shown, so that a candidate that is cited or deleted can be replaced.
RANKED_COUNT = 8
CALIBRATION_ISSUE_COUNT = 300
MIN_CALIBRATION_ISSUE_COUNT = 30


class DuplicateModel(BaseModel, frozen=True):
    """`ranker` orders the candidates; `classifier` gives each its confidence."""

    ranker: LinearModel
    classifier: LinearModel
    min_threshold: float
    max_threshold: float
    max_hint_rate: float
    credit: str = ""


@dataclass(frozen=True)
class Match:
    number: int
    confidence: float


@cache
def load_duplicate_model() -> DuplicateModel:
    """Load the shipped model."""
    return DuplicateModel.model_validate_json(MODEL_PATH.read_bytes())


def add_rank_features(features: Features, ranker: LinearModel) -> Features:
    """Return `features` with the ranker's output, which the classifier reads."""
    logits = ranker.compute_logits(features)
    return features | {"rank_logit": logits, "rank_log_probability": log_softmax(logits)}


def rank_candidates(
    query: IndexRecord, candidates: Candidates, model: DuplicateModel
) -> list[Match]:
    """Return the `RANKED_COUNT` best candidates, best first."""
    features = add_rank_features(candidates.features, model.ranker)
    confidences = expit(model.classifier.compute_logits(features))
    logits, records = features["rank_logit"], candidates.records
    has_same_body = [record.body_fingerprint == query.body_fingerprint != 0 for record in records]
    best = np.lexsort((logits, has_same_body))[-RANKED_COUNT:].tolist()
    decisions = dict(zip(best, decide_by_rules(query, [records[i] for i in best]), strict=True))
    for index, decision in decisions.items():
        if decision is not None:
            confidences[index] = decision
    best.sort(key=lambda index: (decisions[index] is True, logits[index]), reverse=True)
    return [Match(records[index].number, float(confidences[index])) for index in best]


def get_recent_confidences(index: IssueIndex, query: IndexRecord) -> NDArray[np.float64]:
    """Return `best_confidence` of the newest issues before `query` that have one."""
    columns = index.columns
    rows = np.flatnonzero(
        np.isfinite(columns["best_confidence"]) & (columns["created_at"] < query.created_at)
    )
    newest = rows[np.argsort(columns["created_at"][rows], kind="stable")[-CALIBRATION_ISSUE_COUNT:]]
    confidences: NDArray[np.float64] = columns["best_confidence"][newest]
    return confidences


def calibrate_threshold(recent_confidences: NDArray[np.float64], model: DuplicateModel) -> float:
    """Raise the threshold in a repository whose issues all resemble each other."""
    if len(recent_confidences) < MIN_CALIBRATION_ISSUE_COUNT:
        return model.min_threshold
    quantile = np.quantile(recent_confidences, 1 - model.max_hint_rate)
    return float(np.clip(quantile, model.min_threshold, model.max_threshold))


def select_hints(
    matches: Sequence[Match], threshold: float, excluded_numbers: Collection[int] = ()
) -> list[Match]:
    """Return the matches that a comment shows, in the order of `matches`."""
    return [
        match
        for match in matches
        if match.confidence >= threshold and match.number not in excluded_numbers
    ][:MAX_HINT_COUNT]


def find_cited_numbers(text: str, repository: str = "") -> set[int]:
    """Return the issues that `text` cites. Without `repository`, a link to any one counts."""
    name = re.escape(repository) or r"[\w.-]{1,100}/[\w.-]{1,100}"
    pattern = (
        rf"(?:(?<![\w&/])#|\bGH-|\b(?:issue|bug) #?|show_bug\.cgi\?id="
        rf"|(?<![\w.-]){name}(?:#|/issues/))(\d{{1,9}})\b"
    )
    return set(map(int, re.findall(pattern, text, re.IGNORECASE)))
