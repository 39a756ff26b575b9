"""Builds the ONNX graph of a Llama, for `OnnxModelRunner`.

Standard exports copy the whole KV cache at each step, once per beam. This graph reads the cache
in place and returns only the new entries. Tokens are packed without padding, except in attention.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from issuesmith_models.engines.onnx.export.checkpoint import (
    Checkpoint,
    DecoderLayer,
    LlamaConfig,
    Module,
    Tensor,
)
from issuesmith_models.engines.onnx.export.graph import FLOAT, INT, Graph
from issuesmith_models.engines.onnx.export.smoothing import Smoother
from issuesmith_models.engines.onnx.runner import EMBEDDINGS_FILE, FREQUENCIES_FILE, GRAPH_FILE

# x86 is fastest with unsigned activations and signed weights.
ZERO_POINT = np.uint8(128)
INT8_MAX = 127
QUANTIZATION_BLOCK_ROWS = 1024


def export_llama(checkpoint: Checkpoint, calibration_ids: list[int], directory: Path) -> None:
    """Smooth, quantize and write `checkpoint`, with one layer in memory at a time."""
    config = checkpoint.config
    np.save(directory / EMBEDDINGS_FILE, checkpoint.load_module("model.embed_tokens").weight)
    np.save(directory / FREQUENCIES_FILE, config.compute_rope_frequencies())
    smoother = Smoother(config, np.load(directory / EMBEDDINGS_FILE, "r")[calibration_ids])
    graph = Graph(directory)
    builder = _LlamaBuilder(graph, config)
    for index in range(config.num_hidden_layers):
        layer = checkpoint.load_layer(index)
        smoother.smooth_layer(layer)
        builder.add_layer(layer, is_last=index == config.num_hidden_layers - 1)
    norm, lm_head = checkpoint.load_module("model.norm"), checkpoint.load_module("lm_head")
    smoother.smooth_head(norm, lm_head)
    builder.add_head(norm, lm_head)
    graph.save(GRAPH_FILE)


class _LlamaBuilder:
    def __init__(self, graph: Graph, config: LlamaConfig) -> None:
        self._graph = graph
        self._config = config
        self._new_key_values: list[str] = []
        self._hidden = graph.add_input("embedded", FLOAT, [None, config.hidden_size])
        for name in ("cos", "sin", "bias"):
            graph.add_input(name, FLOAT, [None] * 3)
        graph.add_input("padded", INT, [None] * 2)
        for name in ("packed", "asked", "widths", "top"):
            graph.add_input(name, INT, [None])
        # The query heads of a group are treated as additional queries to their key-value head.
        self._bias = graph("Unsqueeze", graph("Tile", "bias", [1, config.group_size, 1]), [1])

    def add_layer(self, layer: DecoderLayer, *, is_last: bool) -> None:
        node, hidden = self._graph, self._hidden
        attended = self._add_attention(self._add_norm(hidden, layer.input_layernorm), layer)
        if is_last:  # Tokens without requested logits contribute only keys and values.
            hidden, attended = node("Gather", hidden, "asked"), node("Gather", attended, "asked")
        hidden = node("Add", hidden, *self._add_linears(attended, layer.o_proj))
        normalized = self._add_norm(hidden, layer.post_attention_layernorm)
        gate, up = self._add_linears(normalized, layer.gate_proj, layer.up_proj)
        gated = node("Mul", node("QuickGelu", gate, alpha=1.0), up)
        self._hidden = node("Add", hidden, *self._add_linears(gated, layer.down_proj))

    def add_head(self, norm: Module, lm_head: Module) -> None:
        graph = self._graph
        [logits] = self._add_linears(self._add_norm(self._hidden, norm), lm_head)
        scores, ids = graph.add_node(2, "TopK", graph("LogSoftmax", logits), "top")
        graph.add_output(ids, INT)
        for name in (scores, *self._new_key_values):
            graph.add_output(name, FLOAT)

    def _add_norm(self, x: str, norm: Module) -> str:
        epsilon = self._config.rms_norm_eps
        return self._graph("RMSNormalization", x, norm.weight.astype("f4"), epsilon=epsilon)

    def _add_linears(self, x: str, *linears: Module) -> list[str]:
        """Activations are quantized per token, so that no output depends on its batch."""
        node = self._graph
        abs_max = node("Add", node("ReduceMax", node("Abs", x), [1]), np.float32(1e-12))
        step = np.float32(1 / INT8_MAX)
        quantized = node("QuantizeLinear", node("Div", x, abs_max), step, ZERO_POINT)
        outputs = []
        for linear in linears:
            matrix, scale = quantize_weight(linear.weight)
            product = node("MatMulIntegerToFloat", quantized, matrix, step, scale, ZERO_POINT)
            y = node("Mul", product, abs_max)
            outputs.append(y if linear.bias is None else node("Add", y, linear.bias.astype("f4")))
        return outputs

    def _add_attention(self, x: str, layer: DecoderLayer) -> str:
        node, config = self._graph, self._config
        heads, kv_heads, dim = (
            config.num_attention_heads,
            config.num_key_value_heads,
            config.head_dim,
        )
        q, k, v = self._add_linears(x, layer.q_proj, layer.k_proj, layer.v_proj)
        q = self._add_padding(self._add_rope(q, heads), [kv_heads, config.group_size, dim])
        q = node("Reshape", node("Transpose", q, perm=[1, 2, 3, 0, 4]), [0, 0, -1, dim])
        keys = self._add_past(self._add_padding(self._add_rope(k, kv_heads), [kv_heads, dim]))
        values = self._add_past(self._add_padding(v, [kv_heads, dim]))
        scores = [
            node("FusedMatMul", q, part, transBatchB=1, transB=1, alpha=dim**-0.5) for part in keys
        ]
        weights = node("Softmax", node("Add", node("Concat", *scores, axis=3), self._bias))
        parts = zip(node.add_node(2, "Split", weights, "widths", axis=3), values, strict=True)
        context = node("Add", *(node("FusedMatMul", *part, transBatchB=1) for part in parts))
        by_head = node("Reshape", context, [0, heads, -1, dim])
        by_token = node("Transpose", by_head, perm=[0, 2, 1, 3])
        return node("Gather", node("Reshape", by_token, [-1, heads * dim]), "packed")

    def _add_rope(self, x: str, heads: int) -> str:
        node = self._graph
        return node("RotaryEmbedding", node("Unsqueeze", x, [0]), "cos", "sin", num_heads=heads)

    def _add_padding(self, x: str, shape: list[int]) -> str:
        """Index the packed tokens `x` by slot and row."""
        return self._graph("Gather", self._graph("Reshape", x, [-1, *shape]), "padded")

    def _add_past(self, new: str) -> tuple[str, str]:
        shape = [None, None, self._config.num_key_value_heads, self._config.head_dim]
        self._new_key_values.append(new)
        return self._graph.add_input(f"past{len(self._new_key_values)}", FLOAT, shape), new


def quantize_weight(weight: Tensor) -> tuple[NDArray[np.int8], Tensor]:
    """Return `weight` transposed in int8, and the scale of each output channel.

    A CPU without VNNI sums the products of two adjacent inputs in 16 bits. To prevent overflow,
    the sum of two adjacent weights must fit in int8 too.
    """
    matrix, scale = np.empty(weight.shape[::-1], np.int8), np.empty(len(weight), "f4")
    for start in range(0, len(weight), QUANTIZATION_BLOCK_ROWS):
        rows = slice(start, start + QUANTIZATION_BLOCK_ROWS)
        block = weight[rows].astype("f4")
        pair_sums = block[:, 1::2] + block[:, :-1:2]
        scale[rows] = np.maximum(abs(block).max(1), abs(pair_sums).max(1)).clip(1e-12) / INT8_MAX
        matrix[:, rows] = (block / scale[rows, None]).round().astype(np.int8).T
    return matrix, scale
