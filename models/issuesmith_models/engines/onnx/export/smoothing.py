"""SmoothQuant (Xiao et al., 2023): rescales a Llama's channels to reduce quantization error.

A few outlier channels of a layer's input are about 30 times the rest, and use nearly all of int8's
range. Dividing a channel in the module that produces it, and multiplying the weights that consume
it, preserves the model's function and moves part of that range from activations to weights.
"""

import numpy as np

from issuesmith_models.engines.onnx.export.checkpoint import (
    DecoderLayer,
    LlamaConfig,
    Module,
    Tensor,
)
from issuesmith_models.tokenizer import Prompt

# Which channels are outliers depends on the model, and hardly on the text.
CALIBRATION_PROMPT = Prompt(
    "Product: ledger-sync\nDescription: Since v2.14.0, `ledger push --all` hangs on Windows 11 "
    "when a file name has an umlaut. It worked in 2.13, and macOS is fine. Could you add an option "
    "to skip such files? Thanks!\n\n### Steps to reproduce\n\n1. Create `März.csv`\n2. Run:\n\n"
    '```python\nclient = Client(url="http://localhost:8080", timeout=30)\n'
    "client.push_all(paths)\n```\n\nExpected: All 1,200 rows are uploaded.\n"
    "Error: UnicodeDecodeError: 'utf-8' codec can't decode byte 0xe4 in position 1",
    assistant_prefix="`ledger push --all` hangs on Windows when a file name has an umlaut",
    system="Summarize this issue.",
)
MAX_SCALE = 64
# After a norm, a channel's maximum is reduced to this multiple of the median maximum. On a few
# tokens, such as the chat template's newlines, one channel is over 1,000 times the others, and the
# others determine the attention that the token receives.
MAX_OUTLIER_RATIO = 3


class Smoother:
    """Runs the calibration tokens through each layer in order, then rescales that layer."""

    def __init__(self, config: LlamaConfig, embeddings: Tensor) -> None:
        self._config = config
        self._hidden = embeddings.astype("f4")
        positions = np.arange(len(embeddings), dtype="f4")
        angles = np.outer(positions, config.compute_rope_frequencies())
        self._cos, self._sin = np.cos(angles), np.sin(angles)

    def smooth_layer(self, layer: DecoderLayer) -> None:
        """Rescale the weights of `layer` in place."""
        attention_input = self._apply_norm(layer.input_layernorm)
        attended = self._apply_attention(layer, attention_input)
        self._hidden += _apply_linear(layer.o_proj, attended)
        mlp_input = self._apply_norm(layer.post_attention_layernorm)
        gate = _apply_linear(layer.gate_proj, mlp_input)
        sigmoid = (1 + np.tanh(gate / 2)) / 2  # This form cannot overflow.
        gated = gate * sigmoid * _apply_linear(layer.up_proj, mlp_input)
        self._hidden += _apply_linear(layer.down_proj, gated)

        qkv = [layer.q_proj, layer.k_proj, layer.v_proj]
        self._rescale_channels(layer.input_layernorm, qkv, attention_input)
        self._rescale_channels(layer.v_proj, [layer.o_proj], attended, self._config.group_size)
        gate_up = [layer.gate_proj, layer.up_proj]
        self._rescale_channels(layer.post_attention_layernorm, gate_up, mlp_input)
        self._rescale_channels(layer.up_proj, [layer.down_proj], gated)

    def smooth_head(self, norm: Module, lm_head: Module) -> None:
        """Rescale the final `norm` and `lm_head` in place, after the last layer."""
        self._rescale_channels(norm, [lm_head], self._apply_norm(norm))

    def _apply_norm(self, norm: Module) -> Tensor:
        variance = np.square(self._hidden).mean(1, keepdims=True)
        normalized: Tensor = self._hidden / np.sqrt(variance + self._config.rms_norm_eps)
        return norm.weight * normalized

    def _apply_attention(self, layer: DecoderLayer, x: Tensor) -> Tensor:
        length, dim = len(x), self._config.head_dim
        # Each is indexed by key-value head, head within the group, token and channel.
        q, k, v = (
            _apply_linear(linear, x)
            .reshape(length, self._config.num_key_value_heads, -1, dim)
            .transpose(1, 2, 0, 3)
            for linear in (layer.q_proj, layer.k_proj, layer.v_proj)
        )
        scores = self._apply_rope(q) @ self._apply_rope(k).mT * dim**-0.5
        scores = np.where(np.tri(length, dtype=bool), scores, -np.inf)
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        context: Tensor = weights / weights.sum(-1, keepdims=True) @ v
        return context.transpose(2, 0, 1, 3).reshape(length, -1)

    def _apply_rope(self, x: Tensor) -> Tensor:
        real, imaginary = np.split(x, 2, axis=-1)
        cos, sin = self._cos, self._sin
        return np.concat([real * cos - imaginary * sin, imaginary * cos + real * sin], axis=-1)

    def _rescale_channels(
        self, producer: Module, consumers: list[Module], activations: Tensor, group_size: int = 1
    ) -> None:
        """Each output channel of `producer` is the input of `group_size` heads of `consumers`."""
        is_norm = producer.weight.ndim == 1
        scale = divisor = _compute_scale(activations, consumers, limit_outliers=is_norm)
        if group_size > 1:  # Query heads that share a value head must share its scale.
            by_head = scale.reshape(-1, group_size, self._config.head_dim).max(1)
            divisor, scale = by_head.ravel(), by_head.repeat(group_size, 0).ravel()
        producer.weight /= divisor if is_norm else divisor[:, None]
        if producer.bias is not None:
            producer.bias /= divisor
        for consumer in consumers:
            consumer.weight *= scale


def _apply_linear(linear: Module, x: Tensor) -> Tensor:
    y: Tensor = x @ linear.weight.astype("f4").T
    return y if linear.bias is None else y + linear.bias


def _compute_scale(activations: Tensor, consumers: list[Module], *, limit_outliers: bool) -> Tensor:
    # Relative to each token's norm, because activations are quantized per token.
    normalized = activations / np.linalg.norm(activations, axis=1, keepdims=True).clip(1e-12)
    magnitudes = np.linalg.norm(normalized, ord=4, axis=0)
    weight_maxima = np.max([abs(consumer.weight).max(0) for consumer in consumers], axis=0)
    scale: Tensor = np.sqrt(magnitudes / weight_maxima.astype("f4").clip(1e-5))
    scale = (scale / _compute_median(scale)).clip(1 / MAX_SCALE, MAX_SCALE)
    if limit_outliers:
        maxima = abs(activations).max(0) / scale
        scale *= (maxima / (MAX_OUTLIER_RATIO * _compute_median(maxima))).clip(1, MAX_SCALE)
    return scale


def _compute_median(values: Tensor) -> float:
    return float(np.quantile(values, 0.5, method="lower"))
