"""Builds the model's input from units. Training and serving both use this module."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from issuesmith.text.tokenization import get_content_stems
from issuesmith_models.selection.units import Unit

# Raise this when a change here or in `units` makes trained adapters read another input.
PROMPT_VERSION = 1

WINDOW_TOKENS = 512
MAX_UNIT_TOKENS = 80
MAX_TITLE_TOKENS = 48
MAX_UNIT_CHARACTERS = 600

_KINDS = ("title", "heading", "prose", "item", "quote", "code")
_TOPICS = ("description", "observed", "expected", "steps", "proposal", "environment", "logs")
FEATURE_COUNT = len(_KINDS) + len(_TOPICS) + 13

_MARKERS = {"title": "*", "heading": "#", "prose": "¶", "item": "•", "quote": ">", "code": "§"}
_NEXT_SENTENCE_MARKER, _NEXT_LINE_MARKER = "|", "†"
# Of a long URL or path, only the first and the last characters are worth their tokens.
_PATH_MIDDLE = re.compile(r"(?<!\S)(?=\S*[/\\])\S{5}(\S{12,})\S{24}")


@dataclass(frozen=True)
class ModelInput:
    """`windows` are token ids. The `token_*` arrays describe the tokens that belong to a unit."""

    units: Sequence[Unit]
    windows: list[list[int]]
    token_indices: NDArray[np.int64]
    """Indices into the concatenated windows."""
    token_units: NDArray[np.int64]
    """Ascending indices into `units`."""
    token_spans: NDArray[np.int64]
    """Start and end in the unit's text. A unit's marker token has the empty span (0, 0)."""
    features: NDArray[np.float32]
    """One row of `FEATURE_COUNT` values per unit."""


def build_input(units: Sequence[Unit], tokenizer: Tokenizer) -> ModelInput:
    """Pack `units` into windows of about equal length, each of which starts with the title."""
    start_id, separator_id = tokenizer.encode("").ids
    tokenized = [_tokenize_unit(unit, tokenizer) for unit in units]
    prefix = [start_id, *(token_id for token_id, _ in tokenized[0]), separator_id]
    capacity = WINDOW_TOKENS - len(prefix) - 1
    body_length = sum(map(len, tokenized[1:]))
    window_count = math.ceil(body_length / (capacity - MAX_UNIT_TOKENS // 2))
    target_length = body_length / window_count if body_length > capacity else capacity

    windows, offset = [list(prefix)], 0
    token_indices = list(range(1, len(prefix) - 1))
    for tokens in tokenized[1:]:
        used_token_count = len(windows[-1]) - len(prefix)
        if used_token_count >= target_length or used_token_count + len(tokens) > capacity:
            offset += len(windows[-1]) + 1
            windows.append(list(prefix))
        token_indices += range(offset + len(windows[-1]), offset + len(windows[-1]) + len(tokens))
        windows[-1] += [token_id for token_id, _ in tokens]
    return ModelInput(
        units=units,
        windows=[[*window, separator_id] for window in windows],
        token_indices=np.array(token_indices),
        token_units=np.repeat(np.arange(len(units)), [len(tokens) for tokens in tokenized]),
        token_spans=np.array([span for tokens in tokenized for _, span in tokens]),
        features=_compute_features(units),
    )


def _tokenize_unit(unit: Unit, tokenizer: Tokenizer) -> list[tuple[int, tuple[int, int]]]:
    """Return (token id, character span) pairs, after a marker for the unit's kind."""
    marker = _MARKERS[unit.kind]
    if unit.index_in_block:
        marker = _NEXT_LINE_MARKER if unit.kind == "code" else _NEXT_SENTENCE_MARKER
    text = unit.text[:MAX_UNIT_CHARACTERS]
    skipped = [match.span(1) for match in _PATH_MIDDLE.finditer(text)]
    encoding = tokenizer.encode(text, add_special_tokens=False)
    tokens = [
        (token_id, span)
        for token_id, span in zip(encoding.ids, encoding.offsets, strict=True)
        if not any(start <= span[0] < end for start, end in skipped)
    ]
    marker_id = tokenizer.encode(marker, add_special_tokens=False).ids[0]
    limit = MAX_TITLE_TOKENS if unit.kind == "title" else MAX_UNIT_TOKENS
    return [(marker_id, (0, 0)), *tokens][:limit]


def _compute_features(units: Sequence[Unit]) -> NDArray[np.float32]:
    """Describe what one window cannot show: position, and overlap with the rest of the report."""
    stems = [get_content_stems(unit.text[:MAX_UNIT_CHARACTERS]) for unit in units]
    unit_counts = Counter(stem for unit_stems in stems[1:] for stem in unit_stems)
    sentence_count = sum(unit.is_sentence for unit in units)
    rows, sentence_index = [], 0
    for index, (unit, unit_stems) in enumerate(zip(units, stems, strict=True)):
        is_last = index + 1 == len(units)
        stem_count = max(len(unit_stems), 1)
        rows.append(
            [
                *(unit.kind == kind for kind in _KINDS),
                *(unit.topic == topic for topic in _TOPICS),
                index / len(units),
                1 / (1 + sentence_index),
                math.log1p(sentence_index) / 3,
                math.log1p(sentence_count) / 3,
                math.log1p(len(unit.text)) / 5,
                unit.index_in_block == 0,
                is_last or units[index + 1].block_index != unit.block_index,
                unit.text.endswith(":"),
                unit.text.endswith("?"),
                len(unit_stems & stems[0]) / stem_count,
                len(unit_stems & stems[0]) / max(len(stems[0]), 1),
                math.log1p(len(unit_stems - stems[0])) / 3,
                sum(unit_counts[stem] > 1 for stem in unit_stems) / stem_count,
            ]
        )
        sentence_index += unit.is_sentence
    return np.array(rows, np.float32)
