"""The CPU backend: a merged Llama in int8 on ONNX Runtime."""

import math
import mmap
import os
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from issuesmith_models.engines.decoding.model_runner import FloatArray, ForwardBatch, IntArray

GRAPH_FILE, EMBEDDINGS_FILE, FREQUENCIES_FILE = "model.onnx", "embeddings.npy", "frequencies.npy"
MAX_KV_CACHE_BYTES = 450_000_000
MAX_KV_CACHE_TOKENS = 4096
# A search with no finished hypothesis exceeds its pass limit.
BUFFER_HEADROOM = 1.15
MASK_BIAS = np.float32(-1e30)


class OnnxModelRunner:
    batch_size = 4
    max_num_batched_tokens = 256

    def __init__(self, directory: Path, *, threads: int) -> None:
        self.session = _open_session(directory / GRAPH_FILE, threads)
        self.embeddings = np.load(directory / EMBEDDINGS_FILE, mmap_mode="r")
        self.frequencies = np.load(directory / FREQUENCIES_FILE)
        past = [
            graph_input
            for graph_input in self.session.get_inputs()
            if graph_input.name.startswith("past")
        ]
        self.past_names = [graph_input.name for graph_input in past]
        self._head_shape = past[0].shape[2:]
        token_bytes = 4 * len(past) * math.prod(self._head_shape)
        self.max_kv_cache_tokens = min(MAX_KV_CACHE_BYTES // token_bytes, MAX_KV_CACHE_TOKENS)
        self._pooled_slots = int(self.max_kv_cache_tokens * BUFFER_HEADROOM)
        self._buffer_pool = [self._allocate_buffer(self._pooled_slots, 1)]

    def embed(self, ids: IntArray) -> FloatArray:
        """Look up `ids`, then release the mapped pages so that resident memory stays flat."""
        rows: FloatArray = self.embeddings[ids].astype("f4")
        self.embeddings.base.madvise(mmap.MADV_DONTNEED)
        return rows

    def create_kv_cache(self) -> OnnxKVCache:
        return OnnxKVCache(self, self._allocate_buffer(0, 1), 0)

    def acquire_buffer(self, slots: int, rows: int) -> FloatArray:
        """Return a buffer with at least `slots` per row, pooled to avoid page faults."""
        slots_per_row = self._pooled_slots // rows
        if slots > slots_per_row or not self._buffer_pool:
            return self._allocate_buffer(2 * slots, rows)
        pooled_buffer = self._buffer_pool.pop()
        view: FloatArray = pooled_buffer[:, : slots_per_row * rows].reshape(
            -1, slots_per_row, rows, *self._head_shape
        )
        weakref.finalize(view, self._buffer_pool.append, pooled_buffer)
        return view

    def _allocate_buffer(self, slots: int, rows: int) -> FloatArray:
        """Allocate a buffer whose pages are committed on first write."""
        return np.empty((len(self.past_names), slots, rows, *self._head_shape), "f4")


@dataclass
class OnnxKVCache:
    """`past` is indexed by tensor, slot, row and head, so the graph reads it without a copy."""

    runner: OnnxModelRunner
    past: FloatArray
    length: int

    def select_rows(self, rows: Sequence[int]) -> Self:
        selected = [self.past[:, : self.length, row] for row in rows]
        return replace(self, past=np.stack(selected, axis=2))

    def forward(self, batch: ForwardBatch, num_logprobs: int) -> tuple[IntArray, FloatArray]:
        runner, (rows, width) = self.runner, batch.input_ids.shape
        token_mask = batch.token_mask
        angles = batch.position_ids[token_mask][None, :, None].astype("f4") * runner.frequencies
        inputs = {
            "embedded": runner.embed(batch.input_ids[token_mask]),
            "cos": np.cos(angles),
            "sin": np.sin(angles),
            "padded": (token_mask.cumsum() - 1).clip(min=0).reshape(rows, width).T.copy(),
            "packed": np.flatnonzero(token_mask),
            "asked": np.flatnonzero(batch.logits_mask[token_mask]),
            "bias": np.where(batch.attention_mask, np.float32(0), MASK_BIAS),
            "widths": np.array([self.length, width]),
            "top": np.array([min(num_logprobs, len(runner.embeddings))]),
            **dict(zip(runner.past_names, self.past[:, : self.length], strict=True)),
        }
        ids, scores, *new_key_values = runner.session.run(None, inputs)
        if self.length + width > self.past.shape[1]:
            past, self.past = self.past, runner.acquire_buffer(self.length + width, rows)
            self.past[:, : self.length] = past[:, : self.length]
        for tensor, added in zip(self.past, new_key_values, strict=True):
            tensor[self.length : self.length + width] = added
        self.length += width
        return ids, scores


def _open_session(path: Path, threads: int) -> Any:
    # Unless this is set before its import, ONNX Runtime sends telemetry.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # The graph is written in its final form, and no two passes have the same shapes.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
