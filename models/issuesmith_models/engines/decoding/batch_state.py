"""Builds the forward passes for prefill and for tree-structured decoding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from issuesmith_models.engines.decoding.beam_search import Node
from issuesmith_models.engines.decoding.model_runner import (
    BoolArray,
    FloatArray,
    ForwardBatch,
    IntArray,
    KVCache,
    ModelRunner,
)


@dataclass
class BatchState:
    """A batch's KV cache. `prompt_mask` has one column per cache slot."""

    kv_cache: KVCache
    prompt_mask: BoolArray
    max_num_batched_tokens: int

    @classmethod
    def create(cls, runner: ModelRunner) -> Self:
        return cls(runner.create_kv_cache(), np.zeros((1, 0), bool), runner.max_num_batched_tokens)

    def select_rows(self, rows: list[int]) -> Self:
        return replace(
            self, kv_cache=self.kv_cache.select_rows(rows), prompt_mask=self.prompt_mask[rows]
        )

    def prefill(
        self, prompts: Sequence[list[int]], num_logprobs: int = 1
    ) -> tuple[IntArray, FloatArray]:
        """Append `prompts` in left-padded chunks, and return each row's top next tokens."""
        width, chunk_size = (
            max(map(len, prompts)),
            max(1, self.max_num_batched_tokens // len(prompts)),
        )
        ids = np.array([[-1] * (width - len(prompt)) + prompt for prompt in prompts], np.int64)
        top_tokens = np.zeros((0, num_logprobs), np.int64), np.zeros((0, num_logprobs), np.float32)
        for start in range(0, width, chunk_size):
            chunk = ids[:, start : start + chunk_size]
            batch = self._build_batch(chunk)
            batch.position_ids[:] += (batch.token_mask.cumsum(1) - 1).clip(min=0)
            causal_mask = np.tri(chunk.shape[1], dtype=bool) & batch.token_mask[:, None]
            batch.attention_mask[:, :, self.prompt_mask.shape[1] :] |= causal_mask
            batch.logits_mask[:, -1] = batch.token_mask[:, -1]
            top_tokens = self.kv_cache.forward(batch, num_logprobs)
            self.prompt_mask = np.hstack([self.prompt_mask, batch.token_mask])
        return top_tokens

    def decode_tree(
        self, plans: Sequence[list[Node]], num_logprobs: int
    ) -> tuple[IntArray, FloatArray]:
        """Return each node's top next tokens. A node attends to its prompt and its ancestors."""
        width, cache_length = max(map(len, plans)), self.prompt_mask.shape[1]
        ids = [[node.ids[-1] for node in plan] + [-1] * (width - len(plan)) for plan in plans]
        batch = self._build_batch(np.array(ids, np.int64))
        for row, plan in enumerate(plans):
            for column, node in enumerate(plan):
                node.slots = [*(node.parent.slots if node.parent else ()), cache_length + column]
                batch.attention_mask[row, column, node.slots] = True
                batch.position_ids[row, column] += len(node.ids) - 1
        self.prompt_mask = np.hstack([self.prompt_mask, np.zeros_like(batch.token_mask)])
        return self.kv_cache.forward(replace(batch, logits_mask=batch.token_mask), num_logprobs)

    def _build_batch(self, ids: IntArray) -> ForwardBatch:
        """Build a batch in which each token attends to its prompt and itself. -1 is padding."""
        (rows, width), cache_length = ids.shape, self.prompt_mask.shape[1]
        attention_mask = np.empty((rows, width, cache_length + width), bool)
        attention_mask[:, :, :cache_length] = self.prompt_mask[:, None]
        attention_mask[:, :, cache_length:] = np.eye(width, dtype=bool)
        position_ids = self.prompt_mask.sum(1, keepdims=True).repeat(width, 1)
        return ForwardBatch(
            ids.clip(min=0), position_ids, attention_mask, ids >= 0, np.zeros(ids.shape, bool)
        )
