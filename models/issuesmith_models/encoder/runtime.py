"""Runs an exported encoder on batches of similar length."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from issuesmith.system import get_cpu_count
from issuesmith_models.encoder.cache import CONFIG_FILE, GRAPH_FILE, TOKENIZER_FILE, export_cached
from issuesmith_models.encoder.checkpoint import read_bert_config
from issuesmith_models.engines.onnx.runner import _open_session
from issuesmith_models.weights import Weights

# Including padding. Larger batches fall out of the CPU cache and are no faster.
MAX_BATCH_TOKENS = 1024
PADDING_BIAS = np.float32(-1e30)


class Encoder:
    """Maps token ids to the last layer's hidden states. It is safe to share between threads."""

    def __init__(self, directory: Path, *, thread_count: int) -> None:
        self.tokenizer = load_tokenizer(directory)
        self.max_tokens = read_bert_config(directory / CONFIG_FILE).max_position_embeddings
        self._session = _open_session(directory / GRAPH_FILE, thread_count)

    def tokenize(self, texts: Sequence[str], max_tokens: int) -> list[list[int]]:
        """Return each text's ids with the special tokens, truncated to `max_tokens`."""
        limit = min(max_tokens, self.max_tokens)
        encodings = self.tokenizer.encode_batch_fast(list(texts))
        return [[*encoding.ids[:-1][: limit - 1], encoding.ids[-1]] for encoding in encodings]

    def encode(self, sequences: Sequence[Sequence[int]]) -> list[NDArray[np.float32]]:
        """Return one [length, hidden] array per sequence, in the order of `sequences`."""
        states = dict(self.encode_unordered(sequences))
        return [states[index] for index in range(len(sequences))]

    def encode_unordered(
        self, sequences: Sequence[Sequence[int]]
    ) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """Yield (index, hidden states), so that a caller that pools holds one batch at a time."""
        for indices in _plan_batches([len(sequence) for sequence in sequences]):
            width = len(sequences[indices[0]])
            if width > self.max_tokens:
                raise ValueError(f"A sequence has {width} tokens; max_tokens is {self.max_tokens}.")
            token_ids = np.zeros((len(indices), width), np.int64)
            attention_bias = np.full((len(indices), 1, 1, width), PADDING_BIAS)
            for row, index in enumerate(indices):
                token_ids[row, : len(sequences[index])] = sequences[index]
                attention_bias[row, ..., : len(sequences[index])] = 0
            inputs = {
                "token_ids": token_ids,
                "positions": np.arange(width, dtype=np.int64),
                "attention_bias": attention_bias,
            }
            [hidden] = self._session.run(None, inputs)
            for row, index in enumerate(indices):
                yield index, hidden[row, : len(sequences[index])]


def resolve_local_base(weights: Weights, bases_dir: Path | None) -> Weights:
    """Return `weights` with its base in `bases_dir`, if that has a directory of the base's name."""
    if bases_dir and (local_base := bases_dir / Path(weights.base).name).is_dir():
        return weights.model_copy(update={"base": str(local_base)})
    return weights


def load_encoder(weights: Weights, *, cache_dir: Path, bases_dir: Path | None = None) -> Encoder:
    """Load `weights`, exporting them on first use."""
    directory = export_cached(resolve_local_base(weights, bases_dir), cache_dir)
    return Encoder(directory, thread_count=get_cpu_count())


def load_tokenizer(directory: Path) -> Tokenizer:
    """Load a tokenizer that neither pads nor truncates, and reads "[SEP]" in a text as text."""
    tokenizer: Tokenizer = Tokenizer.from_file(str(directory / TOKENIZER_FILE))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer


def _plan_batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Group indices, longest first, into batches of at most `MAX_BATCH_TOKENS` padded tokens."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        row_count = max(1, MAX_BATCH_TOKENS // max(1, lengths[order[start]]))
        yield order[start : start + row_count]
        start += row_count
