"""Runs the selection adapter on an issue, and returns its choices as data."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from issuesmith.issues.language import is_english
from issuesmith.issues.schema import ParsedIssue
from issuesmith_models.adapter import Adapter
from issuesmith_models.encoder import Encoder, load_encoder
from issuesmith_models.encoder.checkpoint import Tensors, read_tensors
from issuesmith_models.selection.error_line import choose_error_line
from issuesmith_models.selection.heads import (
    HEADS_FILE,
    ISSUE_TYPES,
    IssueOutput,
    IssueType,
    Scores,
    UnitOutput,
    apply_heads,
)
from issuesmith_models.selection.inputs import ModelInput, build_input
from issuesmith_models.selection.summary import Summary, choose_leading_sentences, choose_summary
from issuesmith_models.selection.units import build_units
from issuesmith_models.selection.versions import choose_versions

# Chosen by reading comments on validation reports.
MIN_NEW_INFORMATION = 3.5
MIN_SENTENCE_PROBABILITY = 0.33
MIN_DETAIL_PROBABILITY = 0.45


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Every text is the reporter's, with secrets redacted but not escaped for Markdown."""

    sentences: tuple[str, ...]
    """The summary, in the report's order. It is empty if every sentence restates the title."""
    adds_to_title: bool
    """Whether `sentences` alone tell a reader of the title enough to justify a comment."""
    error_line: str | None
    error_probability: float
    issue_type: IssueType
    type_confidence: float
    failing_versions: tuple[str, ...]
    last_working_version: str | None
    missing_version_probability: float

    @property
    def summary(self) -> str:
        return " ".join(self.sentences)

    @property
    def is_worth_comment(self) -> bool:
        return self.adds_to_title or bool(self.error_line or self.last_working_version)


class Selector:
    """It is safe to share between threads."""

    def __init__(self, encoder: Encoder, heads: Tensors) -> None:
        self._encoder = encoder
        self._heads = heads

    def select(self, title: str, report: ParsedIssue, *, repo: str = "") -> Selection:
        """Choose what to show of `report` to a reader who knows `title`.

        `repo` is "owner/name". Its version is preferred among the failing ones.
        """
        model_input = build_input(build_units(title, report.sections), self._encoder.tokenizer)
        scores = self.score_input(model_input)
        return decode_selection(model_input, scores, repo=repo, in_english=is_english(report))

    def score_input(self, model_input: ModelInput) -> Scores:
        """Run the encoder and the heads."""
        hidden_states = np.concatenate(self._encoder.encode(model_input.windows))
        return apply_heads(self._heads, model_input, hidden_states)


def load_selector(adapter: Adapter, *, cache_dir: Path) -> Selector:
    """Load `adapter`. The first call exports its encoder."""
    heads = read_tensors(adapter.directory / HEADS_FILE)
    return Selector(load_encoder(adapter.weights, cache_dir=cache_dir), heads)


def decode_selection(
    model_input: ModelInput, scores: Scores, *, repo: str = "", in_english: bool = True
) -> Selection:
    """Turn the heads' probabilities into texts."""
    error = choose_error_line(model_input.units, scores)
    if in_english:
        summary = choose_summary(model_input, scores, error)
    else:
        summary = choose_leading_sentences(model_input.units, error)
    versions = choose_versions(model_input, scores, repo.rpartition("/")[2])
    return Selection(
        sentences=summary.sentences,
        adds_to_title=_adds_to_title(summary, float(scores.issue[IssueOutput.ADDS_TO_TITLE])),
        error_line=error.text if error else None,
        error_probability=float(scores.units[:, UnitOutput.ERROR].max()),
        issue_type=ISSUE_TYPES[scores.types.argmax()],
        type_confidence=float(scores.types.max()),
        failing_versions=versions.failing,
        last_working_version=versions.last_working,
        missing_version_probability=float(scores.issue[IssueOutput.MISSING_VERSION]),
    )


def _adds_to_title(summary: Summary, probability: float) -> bool:
    """A summary needs a decisive fact, or enough new words in a confidently chosen sentence."""
    is_informative = summary.new_information * probability >= MIN_NEW_INFORMATION
    is_confident = summary.sentence_probability >= MIN_SENTENCE_PROBABILITY
    return (is_informative and is_confident) or summary.detail_probability >= MIN_DETAIL_PROBABILITY
