"""Memory estimation, to reject a run before its weights are downloaded."""

from typing import Any

import torch
from accelerate.utils import get_cpu_distributed_information

from issuesmith.errors import IssuesmithError
from issuesmith.system import get_memory_bytes
from issuesmith_models.loading import get_model_class
from issuesmith_training.config import TrainConfig

# Activations stored for the backward pass, per token and layer, in multiples of the hidden size.
ACTIVATIONS_PER_LAYER = 20
# A float32 weight, its gradient and Adam's two moments.
BYTES_PER_TRAINED_PARAMETER = 16
MEMORY_ADVICE = (
    "Use LoRA, gradient_checkpointing, smaller batches, a smaller base, or a larger machine."
)


def estimate_required_bytes(
    architecture: Any, config: TrainConfig, dtype: torch.dtype, token_count: int
) -> int:
    """Return a lower bound for one process with `token_count` tokens in a forward pass."""
    with torch.device("meta"):
        parameter_count = get_model_class(architecture).from_config(architecture).num_parameters()
    weight_bytes = parameter_count * (
        dtype.itemsize if config.lora else BYTES_PER_TRAINED_PARAMETER
    )
    layer_count = architecture.num_hidden_layers - (config.lora.first_layer if config.lora else 0)
    activation_count = (
        layer_count + ACTIVATIONS_PER_LAYER
        if config.gradient_checkpointing
        else layer_count * ACTIVATIONS_PER_LAYER
    )
    return int(
        weight_bytes + token_count * activation_count * architecture.hidden_size * dtype.itemsize
    )


def get_available_bytes(device: torch.device) -> int:
    """Return the GPU's memory, or the host's divided by the number of local processes."""
    if device.type == "cuda":
        return int(torch.cuda.get_device_properties(device).total_memory)
    return get_memory_bytes() // int(get_cpu_distributed_information().local_world_size)


def check_memory(base: str, required_bytes: int, available_bytes: int) -> None:
    if required_bytes > available_bytes:
        raise IssuesmithError(
            f"Training {base} with this config needs at least {required_bytes / 1e9:.1f} GB "
            f"per process, and there are {available_bytes / 1e9:.1f} GB. {MEMORY_ADVICE}"
        )
