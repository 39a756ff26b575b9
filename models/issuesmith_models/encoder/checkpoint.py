"""Reads a BERT checkpoint as NumPy arrays, and merges a LoRA adapter into it."""

import math
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, PositiveInt, ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load_file

from issuesmith.errors import IssuesmithError
from issuesmith_models.weights import Weights

type Tensors = dict[str, NDArray[np.float32]]


class BertConfig(BaseModel):
    """The fields of `config.json` that the exported graph depends on."""

    model_type: Literal["bert"]
    hidden_act: Literal["gelu"] = "gelu"
    position_embedding_type: Literal["absolute"] = "absolute"
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    max_position_embeddings: PositiveInt
    layer_norm_eps: float = 1e-12


class _LoraConfig(BaseModel):
    """Plain LoRA. The variants that scale or merge differently are rejected."""

    r: PositiveInt
    lora_alpha: float
    use_rslora: bool = False
    use_dora: Literal[False] = False


def read_bert_config(path: Path) -> BertConfig:
    """Parse `config.json`, and reject an architecture that the graph does not implement."""
    return _read_config(path, BertConfig)


def read_tensors(path: Path) -> Tensors:
    """Load a safetensors file as float32, without PEFT's and BERT's key prefixes."""
    try:
        tensors = load_file(path)
    except (OSError, SafetensorError, TypeError) as error:
        raise IssuesmithError(f"{path} could not be read as safetensors: {error}") from None
    return {
        name.removeprefix("base_model.model.").removeprefix("bert."): tensor.astype(np.float32)
        for name, tensor in tensors.items()
    }


def load_merged_tensors(weights: Weights) -> Tensors:
    """Load the base's tensors, with the LoRA update added where `weights` has an adapter."""
    tensors = read_tensors(weights.resolve_directory() / "model.safetensors")
    if weights.trained is None or not weights.is_lora:
        return tensors
    lora = _read_config(weights.trained / "adapter_config.json", _LoraConfig)
    scale = lora.lora_alpha / (math.sqrt(lora.r) if lora.use_rslora else lora.r)
    adapter = read_tensors(weights.trained / "adapter_model.safetensors")
    try:
        for module in {name.rpartition(".lora_")[0] for name in adapter}:
            update = adapter[f"{module}.lora_B.weight"] @ adapter[f"{module}.lora_A.weight"]
            tensors[f"{module}.weight"] += scale * update
    except (KeyError, ValueError) as error:
        raise IssuesmithError(
            f"The adapter in {weights.trained} does not fit the base {weights.base}."
        ) from error
    return tensors


def _read_config[C: BaseModel](path: Path, model: type[C]) -> C:
    try:
        return model.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except ValidationError as error:
        first_error: Any = error.errors()[0]
        field = ".".join(map(str, first_error["loc"])) or "the file"
        raise IssuesmithError(
            f"{path} is not a supported BERT encoder: {field}: {first_error['msg']}"
        ) from None
