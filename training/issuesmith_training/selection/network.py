"""The selector's heads in torch, and their loss. `selection.heads` serves the same computation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from issuesmith_models.selection.heads import ISSUE_TYPES, IssueOutput, TokenOutput, UnitOutput
from issuesmith_models.selection.inputs import FEATURE_COUNT, ModelInput
from issuesmith_training.selection.targets import Example

HEAD_SIZE = 256
HEAD_DROPOUT = 0.1
MASKED_LOGIT = -1e4
# In the order of `TokenOutput` and `UnitOutput`.
_TOKEN_LOSS_WEIGHTS = (0.01, 0.08, 0.08)
_UNIT_LOSS_WEIGHTS = (0.4, 0.4, 0.5, 0.5, 1.5)
_TYPE_LOSS_WEIGHT = 0.7
_ISSUE_LOSS_WEIGHT = 0.4


class _Mlp(nn.Module):
    def __init__(self, input_size: int, output_size: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(input_size, HEAD_SIZE)
        self.dropout = nn.Dropout(HEAD_DROPOUT)
        self.output = nn.Linear(HEAD_SIZE, output_size)

    def forward(self, inputs: torch.Tensor) -> Any:
        return self.output(self.dropout(self.hidden(inputs).relu()))


class Heads(nn.Module):
    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.token = _Mlp(hidden_size, len(TokenOutput))
        self.unit = _Mlp(3 * hidden_size + FEATURE_COUNT, len(UnitOutput))
        self.issue = _Mlp(2 * hidden_size, len(IssueOutput) + len(ISSUE_TYPES))
        # Most tokens and units are negatives, so training starts from a low prior.
        nn.init.constant_(self.token.output.bias, -3)
        nn.init.constant_(self.unit.output.bias, -2)


@dataclass(frozen=True)
class Logits:
    """`tokens` and `units` are concatenated over the batch. `issues` has one row per input."""

    tokens: torch.Tensor
    units: torch.Tensor
    issues: torch.Tensor


def compute_logits(model: Any, inputs: Sequence[ModelInput]) -> Logits:
    """Run `model`, a BERT encoder with a `heads` attribute, on a batch."""
    device = model.device
    windows = [torch.tensor(window) for each in inputs for window in each.windows]
    token_ids = pad_sequence(windows, batch_first=True, padding_value=-1).to(device)
    mask = token_ids >= 0
    hidden = model(input_ids=token_ids.clamp(min=0), attention_mask=mask).last_hidden_state
    hidden = hidden[mask].float()

    offsets = np.cumsum([0, *(sum(map(len, each.windows)) for each in inputs)])[:-1]
    indices = [each.token_indices + offset for each, offset in zip(inputs, offsets, strict=True)]
    tokens = hidden[_concatenate_arrays(indices, device)]
    token_counts = _concatenate_arrays([np.bincount(each.token_units) for each in inputs], device)
    unit_counts = torch.tensor([len(each.units) for each in inputs], device=device)
    unit_means = torch.segment_reduce(tokens, "mean", lengths=token_counts)
    issue_means = torch.segment_reduce(unit_means, "mean", lengths=unit_counts)
    unit_inputs = [
        unit_means,
        tokens[token_counts.cumsum(0) - token_counts],
        issue_means.repeat_interleave(unit_counts, dim=0),
        _concatenate_arrays([each.features for each in inputs], device),
    ]
    return Logits(
        tokens=model.heads.token(tokens).float(),
        units=model.heads.unit(torch.hstack(unit_inputs)).float(),
        issues=model.heads.issue(torch.hstack([hidden[offsets], issue_means])).float(),
    )


def compute_loss(logits: Logits, examples: Sequence[Example]) -> torch.Tensor:
    """Return the weighted loss of all heads, summed over `examples`."""
    device = logits.tokens.device
    token_targets = _concatenate_arrays([each.token_targets for each in examples], device)
    token_losses = _binary_loss(logits.tokens, token_targets).sum(0)
    issue_targets = _concatenate_arrays([each.issue_targets[None] for each in examples], device)
    type_targets = torch.tensor([each.type_index for each in examples], device=device)
    flag_logits, type_logits = logits.issues.tensor_split([len(IssueOutput)], dim=1)
    return (
        token_losses @ torch.tensor(_TOKEN_LOSS_WEIGHTS, device=device)
        + _compute_unit_losses(logits, examples) @ torch.tensor(_UNIT_LOSS_WEIGHTS, device=device)
        + _ISSUE_LOSS_WEIGHT * _binary_loss(flag_logits, issue_targets).sum()
        + _TYPE_LOSS_WEIGHT * functional.cross_entropy(type_logits, type_targets, reduction="sum")
    )


def _compute_unit_losses(logits: Logits, examples: Sequence[Example]) -> torch.Tensor:
    """Return one loss per `UnitOutput`."""
    device, unit_counts = logits.units.device, [len(each.unit_targets) for each in examples]
    eligibility = _concatenate_arrays([each.eligibility for each in examples], device)
    targets = _concatenate_arrays([each.unit_targets for each in examples], device)
    masked = logits.units.masked_fill(~eligibility, MASKED_LOGIT)
    binary_losses = _binary_loss(masked, targets)[:, : UnitOutput.LEAD].sum(0)

    # [example, unit, output], with a last unit that stands for "none".
    padded = pad_sequence(list(torch.split(masked, unit_counts)), True, MASKED_LOGIT)
    log_probabilities = functional.pad(padded, (0, 0, 0, 1)).log_softmax(1)
    targets = pad_sequence(list(torch.split(targets, unit_counts)), True)
    targets = torch.cat([targets, (1 - targets.sum(1, keepdim=True)).clamp(min=0)], dim=1)
    choice_losses = -(targets * log_probabilities).sum((0, 1))[UnitOutput.LEAD : UnitOutput.ERROR]
    # An error may be quoted more than once, and any of its quotations is right.
    matches = log_probabilities.masked_fill(targets == 0, MASKED_LOGIT)[..., UnitOutput.ERROR]
    return torch.cat([binary_losses, choice_losses, -matches.logsumexp(1).sum()[None]])


def _binary_loss(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")


def _concatenate_arrays(arrays: Sequence[Any], device: torch.device) -> torch.Tensor:
    return torch.from_numpy(np.concatenate(arrays)).to(device)
