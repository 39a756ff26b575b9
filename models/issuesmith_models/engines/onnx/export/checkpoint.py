"""Reads a Llama's safetensors one module at a time, with its LoRA adapter merged."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import ml_dtypes  # noqa: F401  Registers bfloat16 with NumPy.
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from issuesmith.errors import IssuesmithError
from issuesmith_models.engines.onnx.support import get_rope_parameters, read_lora_config
from issuesmith_models.weights import Weights, read_json_object

type Tensor = NDArray[np.floating[Any]]

EMBEDDING_MODULE = "model.embed_tokens"


@dataclass(frozen=True, kw_only=True)
class LlamaConfig:
    hidden_size: int
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int
    head_dim: int
    rms_norm_eps: float
    tie_word_embeddings: bool
    rope: dict[str, Any]

    @classmethod
    def from_dict(cls, config: dict[str, Any]) -> Self:
        """Read the contents of config.json, with the defaults of transformers."""
        head_count = config["num_attention_heads"]
        return cls(
            hidden_size=config["hidden_size"],
            num_hidden_layers=config["num_hidden_layers"],
            num_attention_heads=head_count,
            num_key_value_heads=config.get("num_key_value_heads") or head_count,
            head_dim=config.get("head_dim") or config["hidden_size"] // head_count,
            rms_norm_eps=config.get("rms_norm_eps", 1e-6),
            tie_word_embeddings=config.get("tie_word_embeddings", False),
            rope=get_rope_parameters(config),
        )

    @property
    def group_size(self) -> int:
        """The number of query heads per key-value head."""
        return self.num_attention_heads // self.num_key_value_heads

    def compute_rope_frequencies(self) -> Tensor:
        rope = self.rope
        frequencies = rope["rope_theta"] ** -(np.arange(0, self.head_dim, 2) / self.head_dim)
        if rope["rope_type"] == "linear":
            frequencies /= rope["factor"]
        elif rope["rope_type"] == "llama3":  # Scales low frequencies only.
            rotations = rope["original_max_position_embeddings"] * frequencies / math.tau
            bounds = [rope["low_freq_factor"], rope["high_freq_factor"]]
            frequencies *= np.interp(rotations, bounds, [1 / rope["factor"], 1])
        return np.asarray(frequencies, "f4")


@dataclass
class Module:
    """Parameters in float16, which unlike bfloat16 preserves LoRA's small updates."""

    weight: Tensor
    bias: Tensor | None = None


@dataclass(frozen=True)
class DecoderLayer:
    input_layernorm: Module
    q_proj: Module
    k_proj: Module
    v_proj: Module
    o_proj: Module
    post_attention_layernorm: Module
    gate_proj: Module
    up_proj: Module
    down_proj: Module


_LAYER_MODULES = (
    "input_layernorm",
    *(f"self_attn.{name}_proj" for name in "qkvo"),
    "post_attention_layernorm",
    *(f"mlp.{name}_proj" for name in ("gate", "up", "down")),
)


class Checkpoint:
    def __init__(self, weights: Weights) -> None:
        self.config = LlamaConfig.from_dict(read_json_object(weights.get_config_path()))
        self._weights = weights
        self._paths = _index_tensors(weights.resolve_directory() / "model.safetensors")
        if self.config.tie_word_embeddings and "lm_head.weight" not in self._paths:
            self._aliases = {"lm_head.weight": f"{EMBEDDING_MODULE}.weight"}
        else:
            self._aliases = {}
        self._lora_config = read_lora_config(weights)
        if weights.trained and weights.is_lora:
            self._paths |= _index_tensors(weights.trained / "adapter_model.safetensors")
            extra_layer = f".layers.{self.config.num_hidden_layers}."
            if any(extra_layer in name and ".lora_" in name for name in self._paths):
                raise self._build_mismatch_error("it has more layers")

    def load_layer(self, index: int) -> DecoderLayer:
        return DecoderLayer(
            *(self.load_module(f"model.layers.{index}.{name}") for name in _LAYER_MODULES)
        )

    def load_module(self, name: str) -> Module:
        module = Module(self._load_tensor(f"{name}.weight", "f2"))
        if f"{name}.bias" in self._paths:
            module.bias = self._load_tensor(f"{name}.bias", "f2")
        if self._is_lora_target(name):
            self._merge_lora(name, module)
        return module

    def _load_tensor(self, name: str, dtype: str) -> Tensor:
        name = self._aliases.get(name, name)
        if name not in self._paths:
            raise IssuesmithError(f"{self._weights.base} has no tensor {name}.")
        # Closing the file unmaps its pages, so resident memory does not grow with the model.
        with safe_open(self._paths[name], "numpy") as file:
            tensor: Tensor = file.get_tensor(name)
        return tensor.astype(dtype)

    def _is_lora_target(self, name: str) -> bool:
        """Match the module `name` as PEFT does."""
        targets = self._lora_config.get("target_modules") or []
        if isinstance(targets, str):
            return bool(re.fullmatch(targets, name))
        if name in targets:
            return True
        layers = np.ravel(self._lora_config.get("layers_to_transform", []))
        prefixes = tuple(f"model.layers.{index}." for index in layers if index is not None)
        has_target_suffix = any(name.endswith(f".{target}") for target in targets)
        return has_target_suffix and name.startswith(prefixes or "")

    def _merge_lora(self, name: str, module: Module) -> None:
        config, is_embedding = self._lora_config, name == EMBEDDING_MODULE
        suffix = "lora_embedding_{}" if is_embedding else "lora_{}.weight"
        names = [f"base_model.model.{name}.{suffix.format(factor)}" for factor in "AB"]
        weight, rank = module.weight.T if is_embedding else module.weight, config["r"]
        factors = [self._load_tensor(key, "f4") for key in names if key in self._paths]
        if [factor.shape for factor in factors] != [(rank, weight.shape[1]), (len(weight), rank)]:
            raise self._build_mismatch_error(f"its {name} is missing or has another shape")
        scaling = config["lora_alpha"] / (math.sqrt(rank) if config.get("use_rslora") else rank)
        weight += factors[1] * scaling @ factors[0]

    def _build_mismatch_error(self, cause: str) -> IssuesmithError:
        return IssuesmithError(
            f"The adapter in {self._weights.trained} is incompatible with the base "
            f"{self._weights.base}: {cause}."
        )


def _index_tensors(path: Path) -> dict[str, Path]:
    """Map each tensor of the checkpoint `path`, which may be sharded, to its file."""
    index_path = path.with_suffix(".safetensors.index.json")
    if not path.exists() and index_path.exists():
        weight_map = read_json_object(index_path)["weight_map"]
        return {name: path.with_name(shard) for name, shard in weight_map.items()}
    with safe_open(path, "numpy") as file:
        return dict.fromkeys(file.keys(), path)
