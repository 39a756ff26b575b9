"""The three output heads in NumPy: per token, per unit and per issue. Each is a two-layer MLP."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from issuesmith_models.encoder.checkpoint import Tensors
from issuesmith_models.selection.inputs import ModelInput

HEADS_FILE = "heads.safetensors"

IssueType = Literal["bug", "feature", "question", "other"]
ISSUE_TYPES: tuple[IssueType, ...] = get_args(IssueType)

type Floats = NDArray[np.float32]


class TokenOutput(IntEnum):
    """Independent probabilities that a token is part of each of these."""

    SUMMARY = 0
    FAILING_VERSION = 1
    WORKING_VERSION = 2


class UnitOutput(IntEnum):
    """The first two are independent probabilities.

    Each of the others is a softmax over the units and "none", whose logit is 0.
    """

    SUMMARY = 0
    """The sentence is one of the best one or two."""
    OVERLAP = 1
    """The sentence's expected F-score against a reference summary."""
    LEAD = 2
    """The sentence states what fails or what is requested."""
    DETAIL = 3
    """The sentence is the decisive further fact: solved, regression, cause or workaround."""
    ERROR = 4


class IssueOutput(IntEnum):
    """Independent probabilities. The logits of `ISSUE_TYPES` follow them."""

    ADDS_TO_TITLE = 0
    MISSING_STEPS = 1
    MISSING_VERSION = 2


@dataclass(frozen=True)
class Scores:
    """Probabilities, whose last axis is indexed by the enumerations above."""

    tokens: Floats
    units: Floats
    issue: Floats
    types: Floats


def apply_heads(heads: Tensors, model_input: ModelInput, hidden_states: Floats) -> Scores:
    """Score one issue from the hidden states of its concatenated windows."""
    tokens = hidden_states[model_input.token_indices]
    token_counts = np.bincount(model_input.token_units)
    starts = np.cumsum(token_counts) - token_counts
    unit_means = np.add.reduceat(tokens, starts) / token_counts[:, None].astype(np.float32)
    issue_mean = unit_means.mean(axis=0)
    unit_inputs = [unit_means, tokens[starts], np.broadcast_to(issue_mean, unit_means.shape)]
    unit_logits = _apply_mlp(heads, "unit", np.hstack([*unit_inputs, model_input.features]))
    issue_logits = _apply_mlp(heads, "issue", np.hstack([hidden_states[0], issue_mean]))

    unit_logits[~get_eligibility(model_input)] = -np.inf
    choices = unit_logits[:, UnitOutput.LEAD :]
    choices = _softmax(np.vstack([choices, np.zeros_like(choices[:1])]))[:-1]
    return Scores(
        tokens=_sigmoid(_apply_mlp(heads, "token", tokens)),
        units=np.hstack([_sigmoid(unit_logits[:, : UnitOutput.LEAD]), choices]),
        issue=_sigmoid(issue_logits[: len(IssueOutput)]),
        types=_softmax(issue_logits[len(IssueOutput) :]),
    )


def get_eligibility(model_input: ModelInput) -> NDArray[np.bool]:
    """Return [unit, output]: a sentence is eligible for every output, a log line for `ERROR`."""
    rows = [
        [
            unit.is_sentence or (unit.kind, output) == ("code", UnitOutput.ERROR)
            for output in UnitOutput
        ]
        for unit in model_input.units
    ]
    return np.array(rows)


def get_span_scores(
    model_input: ModelInput, scores: Scores, unit_index: int, spans: Sequence[tuple[int, int]]
) -> Floats:
    """Return [span, output]: the mean over each character span's tokens, or 0 if it has none."""
    in_unit = model_input.token_units == unit_index
    token_starts, token_ends = model_input.token_spans[in_unit].T
    starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
    overlaps = ((token_starts < ends[:, None]) & (token_ends > starts[:, None])).astype(np.float32)
    sums: Floats = overlaps @ scores.tokens[in_unit]
    token_counts: Floats = overlaps.sum(axis=1, keepdims=True)
    return sums / token_counts.clip(min=1)


def _apply_mlp(heads: Tensors, name: str, inputs: Floats) -> Floats:
    hidden = inputs @ heads[f"{name}.hidden.weight"].T + heads[f"{name}.hidden.bias"]
    logits: Floats = np.maximum(hidden, 0) @ heads[f"{name}.output.weight"].T
    return logits + heads[f"{name}.output.bias"]


def _sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = np.exp(-np.logaddexp(0, -logits))
    return probabilities


def _softmax(logits: Floats) -> Floats:
    exponentials: Floats = np.exp(logits - logits.max(axis=0))
    return exponentials / exponentials.sum(axis=0)
