"""The protocols between beam search and a backend that runs a decoder-only model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

IntArray = NDArray[np.int64]
FloatArray = NDArray[np.float32]
BoolArray = NDArray[np.bool_]


@dataclass(frozen=True)
class ForwardBatch:
    """New tokens for each row of a KV cache, padded to one width.

    A row may be a tree: `attention_mask` covers the cached and the new tokens,
    so that all beams and drafts share one copy of their prompt.
    """

    input_ids: IntArray
    position_ids: IntArray
    attention_mask: BoolArray
    token_mask: BoolArray
    logits_mask: BoolArray


class KVCache(Protocol):
    """A model's cached keys and values. Methods raise MemoryError when the GPU is full."""

    def forward(self, batch: ForwardBatch, num_logprobs: int) -> tuple[IntArray, FloatArray]:
        """Run `batch`; return the top token ids and logprobs for each token in `logits_mask`."""

    def select_rows(self, rows: Sequence[int]) -> Self:
        """Return a copy that has only `rows`."""


class ModelRunner(Protocol):
    @property
    def batch_size(self) -> int:
        """The preferred number of prompts per batch."""

    @property
    def max_kv_cache_tokens(self) -> int:
        """The maximum number of tokens in a batch's KV cache."""

    @property
    def max_num_batched_tokens(self) -> int:
        """The maximum number of prompt tokens in one forward pass."""

    def create_kv_cache(self) -> KVCache:
        """Return an empty cache with one row."""
