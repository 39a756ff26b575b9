"""Exports a BERT encoder as an ONNX graph with int8 matrix products."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from issuesmith_models.encoder.checkpoint import BertConfig, Tensors
from issuesmith_models.engines.onnx.export.graph import FLOAT, INT, Graph

INT8_MAX = 127
# x86 multiplies unsigned activations by signed weights fastest.
ZERO_POINT = np.uint8(128)


def export_bert(config: BertConfig, tensors: Tensors, path: Path) -> None:
    """Write the graph to `path`, and its weights to the same directory.

    Inputs: `token_ids` [batch, length], `positions` [length], and `attention_bias`
    [batch, 1, 1, length], which is very negative at padding. Output: [batch, length, hidden].
    """
    graph = Graph(path.parent)
    graph.add_output(_BertBuilder(graph, config, tensors).build_encoder(), FLOAT)
    graph.save(path.name)


def quantize_weight(weight: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Return the int8 matrix as [input, output], and one scale per output.

    A CPU without VNNI adds the products of two adjacent inputs in 16 bits. The sum of two
    adjacent weights must therefore fit in int8 too.
    """
    pair_sums = weight[:, 1::2] + weight[:, :-1:2]
    peak = np.maximum(np.abs(weight).max(axis=1), np.abs(pair_sums).max(axis=1))
    scale = np.maximum(peak, 1e-12) / INT8_MAX
    return np.ascontiguousarray((weight / scale[:, None]).round().astype(np.int8).T), scale


class _BertBuilder:
    def __init__(self, graph: Graph, config: BertConfig, tensors: Tensors) -> None:
        self._graph = graph
        self._config = config
        self._tensors = tensors
        self._token_ids = graph.add_input("token_ids", INT, [None, None])
        self._positions = graph.add_input("positions", INT, [None])
        self._attention_bias = graph.add_input("attention_bias", FLOAT, [None, 1, 1, None])

    def build_encoder(self) -> str:
        hidden = self._build_embeddings()
        for index in range(self._config.num_hidden_layers):
            layer = f"encoder.layer.{index}"
            context = self._build_attention(hidden, f"{layer}.attention.self")
            hidden = self._build_residual(hidden, context, f"{layer}.attention.output")
            [intermediate] = self._build_linears(hidden, f"{layer}.intermediate.dense")
            hidden = self._build_residual(
                hidden, self._graph("Gelu", intermediate), f"{layer}.output"
            )
        return hidden

    def _build_embeddings(self) -> str:
        graph, tensors = self._graph, self._tensors
        word_table = tensors["embeddings.word_embeddings.weight"].astype(np.float16)
        words = graph("Cast", graph("Gather", word_table, self._token_ids), to=FLOAT)
        # Every token has token type 0, so that embedding is folded into the position table.
        position_table = (
            tensors["embeddings.position_embeddings.weight"]
            + tensors["embeddings.token_type_embeddings.weight"][0]
        )
        summed = graph("Add", words, graph("Gather", position_table, self._positions))
        return self._build_layer_norm(summed, "embeddings.LayerNorm")

    def _build_attention(self, hidden: str, module: str) -> str:
        graph, head_count = self._graph, self._config.num_attention_heads
        head_size = len(self._tensors[f"{module}.query.bias"]) // head_count
        projections = [f"{module}.{name}" for name in ("query", "key", "value")]
        query, key, value = (
            graph("Transpose", graph("Reshape", x, [0, 0, head_count, -1]), perm=[0, 2, 1, 3])
            for x in self._build_linears(hidden, *projections)
        )
        scores = graph("FusedMatMul", query, key, transB=1, alpha=head_size**-0.5)
        probabilities = graph("Softmax", graph("Add", scores, self._attention_bias))
        context = graph("Transpose", graph("MatMul", probabilities, value), perm=[0, 2, 1, 3])
        return graph("Reshape", context, [0, 0, -1])

    def _build_residual(self, residual: str, x: str, module: str) -> str:
        [projected] = self._build_linears(x, f"{module}.dense")
        summed = self._graph("Add", residual, projected)
        return self._build_layer_norm(summed, f"{module}.LayerNorm")

    def _build_layer_norm(self, x: str, module: str) -> str:
        weight, bias = self._tensors[f"{module}.weight"], self._tensors[f"{module}.bias"]
        epsilon = self._config.layer_norm_eps
        return self._graph("LayerNormalization", x, weight, bias, epsilon=epsilon)

    def _build_linears(self, x: str, *modules: str) -> list[str]:
        """Quantize `x` per token, so that a sequence's output does not depend on its batch."""
        graph, step = self._graph, np.float32(1 / INT8_MAX)
        peak = graph("Add", graph("ReduceMax", graph("Abs", x), [2]), np.float32(1e-12))
        quantized = graph("QuantizeLinear", graph("Div", x, peak), step, ZERO_POINT)
        outputs = []
        for module in modules:
            matrix, scale = quantize_weight(self._tensors[f"{module}.weight"])
            product = graph("MatMulIntegerToFloat", quantized, matrix, step, scale, ZERO_POINT)
            bias = self._tensors[f"{module}.bias"]
            outputs.append(graph("Add", graph("Mul", product, peak), bias))
        return outputs
