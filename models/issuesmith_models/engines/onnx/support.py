"""Determines whether the NumPy converter supports a base and its adapter."""

from typing import Any

from issuesmith_models.weights import Weights, read_json_object

STATIC_ROPE_TYPES = ("default", "linear", "llama3")
# PEFT options that the converter implements, or that have no effect on the merged weights.
SUPPORTED_LORA_OPTIONS = frozenset(
    "auto_mapping base_model_name_or_path inference_mode layers_to_transform lora_alpha "
    "lora_dropout megatron_core peft_version qalora_group_size r revision target_modules "
    "task_type use_rslora".split()
)
# Any other option must be unset, or have one of these values.
SUPPORTED_LORA_VALUES: dict[str, list[str | bool]] = {
    "peft_type": ["LORA"],
    "bias": ["none"],
    "init_lora_weights": [True, "gaussian"],
}


def find_unsupported_feature(weights: Weights) -> str | None:
    """Return the option of `weights` that the converter does not support, or None."""
    config = read_json_object(weights.get_config_path())
    if config.get("model_type") != "llama":
        return f"model_type={config.get('model_type')}"
    if config.get("hidden_act", "silu") != "silu":
        return f"hidden_act={config['hidden_act']}"
    if config.get("quantization_config"):
        return "quantization_config"
    if (rope_type := get_rope_parameters(config)["rope_type"]) not in STATIC_ROPE_TYPES:
        return f"rope_type={rope_type}"
    for name, value in read_lora_config(weights).items():
        is_supported_value = not value or value in SUPPORTED_LORA_VALUES.get(name, [])
        if name not in SUPPORTED_LORA_OPTIONS and not is_supported_value:
            return f"the PEFT option {name}={value}"
    return None


def get_rope_parameters(config: dict[str, Any]) -> dict[str, Any]:
    """Return the RoPE parameters of a config.json written by transformers 4 or 5."""
    parameters = config.get("rope_scaling") or config.get("rope_parameters") or {}
    defaults = {
        "rope_type": parameters.get("type", "default"),
        "rope_theta": config.get("rope_theta", 10_000),
        "original_max_position_embeddings": config.get("max_position_embeddings"),
    }
    return defaults | parameters


def read_lora_config(weights: Weights) -> dict[str, Any]:
    """Return the contents of adapter_config.json, or an empty dict without a LoRA adapter."""
    if weights.trained and weights.is_lora:
        return read_json_object(weights.trained / "adapter_config.json")
    return {}
