"""Weights as torch models, for training and the transformers engine. No remote code, no pickles."""

import warnings
from typing import Any

import peft
import torch
import transformers

from issuesmith.errors import IssuesmithError
from issuesmith_models.weights import TOKENIZER_FILES, Weights

# Training and beam search assume full attention and unscaled logits, which holds for these.
SUPPORTED_DECODERS = ("llama", "mistral", "qwen2", "qwen3")
MIN_ATTENTION_WINDOW = 4096


def select_dtype(device: str) -> torch.dtype:
    """Return bfloat16 if `device` supports it natively, otherwise float32."""
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def load_config(weights: Weights) -> Any:
    directory = weights.get_config_path().parent
    try:
        config = transformers.AutoConfig.from_pretrained(directory, trust_remote_code=False)
    except ValueError:
        raise IssuesmithError(
            f"{weights.base} has an architecture that transformers does not know, or that needs "
            "its own code. Choose a Llama-architecture base."
        ) from None
    config._attn_implementation = None  # A base could name a kernel, which is code, to download.
    window = getattr(config, "sliding_window", None) or MIN_ATTENTION_WINDOW
    if config.is_encoder_decoder or (
        config.model_type in SUPPORTED_DECODERS and window >= MIN_ATTENTION_WINDOW
    ):
        return config
    raise IssuesmithError(
        f"{weights.base} is a {config.model_type} model, which is not supported. "
        f"Choose a Llama, Mistral or Qwen base whose attention window is at least "
        f"{MIN_ATTENTION_WINDOW:,} tokens."
    )


def get_model_class(config: Any) -> Any:
    if config.is_encoder_decoder:
        return transformers.AutoModelForSeq2SeqLM
    return transformers.AutoModelForCausalLM


def load_tokenizer(weights: Weights) -> Any:
    return transformers.AutoTokenizer.from_pretrained(
        weights.resolve_directory(TOKENIZER_FILES), trust_remote_code=False
    )


def load_model(weights: Weights, dtype: torch.dtype) -> Any:
    """Load the full model, without any LoRA adapter."""
    transformers.logging.disable_progress_bar()
    config = load_config(weights)
    return get_model_class(config).from_pretrained(
        weights.resolve_directory(),
        config=config,
        dtype=dtype,
        use_safetensors=True,
        trust_remote_code=False,
        use_kernels=False,  # Otherwise, on a GPU, transformers downloads layers' code and runs it.
    )


def load_merged(weights: Weights, dtype: torch.dtype) -> Any:
    model = load_model(weights, dtype)
    if not weights.is_lora:
        return model
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", message=".*missing adapter keys")
            return peft.PeftModel.from_pretrained(model, str(weights.trained)).merge_and_unload()
    except (RuntimeError, ValueError, UserWarning) as error:
        raise IssuesmithError(
            f"The adapter in {weights.trained} is incompatible with the base {weights.base}."
        ) from error


def load_for_serving(weights: Weights, device: str) -> Any:
    """Load the merged model, in half precision if `device` supports it."""
    # Merging in float16 keeps small updates that bfloat16 would round away.
    model = load_merged(weights, torch.float16)
    dtype = select_dtype(device)
    if device == "cuda" and not model.config.is_encoder_decoder:  # T5 overflows in float16.
        dtype = torch.float16
    # Buffers keep their dtype: half-precision rotary frequencies are wrong at high positions.
    for parameter in model.parameters():
        parameter.data = parameter.data.to(device, dtype)
    return model.to(device).eval()
