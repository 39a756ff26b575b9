"""One training run: its model, its processes, and its output directory."""

import hashlib
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import peft
import torch
from accelerate import PartialState
from safetensors.torch import save_file
from tokenizers import AddedToken

from issuesmith.errors import IssuesmithError
from issuesmith_models.adapter import Card
from issuesmith_models.engines.gpu import find_gpu_problem
from issuesmith_models.loading import load_config, load_model, load_tokenizer, select_dtype
from issuesmith_models.tokenizer import ChatTokenizer, derive_chat_tokenizer
from issuesmith_models.weights import Weights
from issuesmith_training.config import Lora, TrainConfig
from issuesmith_training.trainer.memory import (
    check_memory,
    estimate_required_bytes,
    get_available_bytes,
)


@dataclass(kw_only=True)
class Run:
    config: TrainConfig
    output_directory: Path
    weights: Weights
    model: Any
    tokenizer: Any
    chat_tokenizer: ChatTokenizer
    dtype: torch.dtype
    device: torch.device
    processes: Any
    losses: dict[str, list[float]] = field(default_factory=dict)

    @property
    def checkpoint_directory(self) -> Path:
        return self.output_directory / "checkpoints"

    @property
    def network(self) -> Any:
        """The transformers model, with any LoRA layers inside it."""
        return self.model.get_base_model() if self.config.lora else self.model

    def log_on_main_process(self, line: str) -> None:
        if self.processes.is_main_process:
            print(line, file=sys.stderr, flush=True)

    def shard_batch[T](self, batch: Sequence[T]) -> Sequence[T]:
        return batch[self.processes.process_index :: self.processes.num_processes]

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)

    def pad(self, rows: Sequence[list[int]], value: int = 0) -> torch.Tensor:
        """Pad on the right, where causal attention never looks, so that it needs no mask."""
        width = max(map(len, rows))
        return torch.tensor([row + [value] * (width - len(row)) for row in rows]).to(self.device)

    def verify_run_fingerprint(self, data: Iterable[object]) -> None:
        """Record a hash of the config and `data`, and refuse to resume a different run."""
        digest = hashlib.sha256(
            self.config.model_dump_json(exclude={"checkpoint_seconds", "sources"}).encode()
        )
        for item in data:
            digest.update(repr(item).encode())
        fingerprint_path = self.checkpoint_directory / "run.sha256"
        is_same_run = (
            fingerprint_path.exists() and fingerprint_path.read_text() == digest.hexdigest()
        )
        if not is_same_run and any(self.output_directory.rglob("*.safetensors")):
            raise IssuesmithError(
                f"{self.output_directory} contains a run with another config or other data. "
                "Choose a new --out."
            )
        self.processes.wait_for_everyone()
        if self.processes.is_main_process and not is_same_run:
            self.checkpoint_directory.mkdir(parents=True, exist_ok=True)
            fingerprint_path.write_text(digest.hexdigest())

    def finish(
        self, *, prompt_version: int, command: str, serving: dict[str, Any], data: dict[str, Any]
    ) -> None:
        """Write the weights, then the card, so that an incomplete adapter never loads."""
        if self.processes.is_main_process:
            self._save_weights()
            # safetensors writes for the owner alone, and a worker may run as another user.
            for path in self.output_directory.glob("*.safetensors"):
                path.chmod(self.output_directory.stat().st_mode & 0o666)
            Card(
                task=self.config.task,
                base=self.weights.base,
                base_revision=self.weights.revision,
                prompt_version=prompt_version,
                serving=serving,
                data={"sources": self.config.sources, **data},
                command=command,
                seed=self.config.seed,
                config=self.config.model_dump(mode="json", exclude={"sources"}),
                losses={name: [round(x, 3) for x in steps] for name, steps in self.losses.items()},
            ).save(self.output_directory)
        self.processes.wait_for_everyone()
        self.processes.destroy_process_group()

    def _save_weights(self) -> None:
        if not derive_chat_tokenizer(self.weights):  # Otherwise serving would need transformers.
            self.chat_tokenizer.save(self.output_directory)
        if not self.config.lora:
            self.model.save_pretrained(self.output_directory)
            self.tokenizer.save_pretrained(self.output_directory)
            return
        tensors = peft.get_peft_model_state_dict(self.model, save_embedding_layers=False)
        fp16_tensors = {name: tensor.to("cpu", torch.float16) for name, tensor in tensors.items()}
        save_file(fp16_tensors, self.output_directory / "adapter_model.safetensors")
        lora_config = self.model.active_peft_config
        lora_config.base_model_name_or_path = self.weights.base
        lora_config.save_pretrained(self.output_directory)


def join_processes() -> Any:
    """Return the distributed state of `accelerate launch`. Only the first call blocks."""
    return PartialState(cpu=find_gpu_problem() is not None)


def start_run(config: TrainConfig, output_directory: Path, *, max_batch_tokens: int) -> Run:
    """Load the base model. Raise if a forward pass of `max_batch_tokens` exceeds the memory."""
    processes = join_processes()
    device = processes.device
    dtype = {"auto": select_dtype(device.type), "bf16": torch.bfloat16, "fp32": torch.float32}[
        config.precision
    ]
    weights = _pin_revision(config.base)
    architecture = load_config(weights)
    if config.lora and config.lora.first_layer >= architecture.num_hidden_layers:
        raise IssuesmithError(
            f"lora.first_layer must be under {architecture.num_hidden_layers}, "
            f"the number of layers in {config.base}."
        )
    required_bytes = estimate_required_bytes(architecture, config, dtype, max_batch_tokens)
    check_memory(config.base, required_bytes, get_available_bytes(device))

    torch.manual_seed(config.seed)
    tokenizer = load_tokenizer(weights)
    model = load_model(weights, dtype if config.lora else torch.float32)
    if device.type == "cpu":  # On short inputs the fused kernel's backward pass is slower there.
        model.set_attn_implementation("eager")
    # T5's normalizer would turn a line end into a space, and so make every space that token.
    tokenizer.add_tokens([AddedToken(text, normalized=False) for text in config.added_tokens])
    if len(tokenizer) > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(len(tokenizer))
    if config.gradient_checkpointing:
        model.activation_checkpointing_enable({"use_reentrant": False})
    if config.lora:
        model = _apply_lora(model, config.lora)
    return Run(
        config=config,
        output_directory=output_directory,
        weights=weights,
        model=model.to(device),
        tokenizer=tokenizer,
        chat_tokenizer=ChatTokenizer.from_transformers(
            tokenizer, seq2seq=architecture.is_encoder_decoder
        ),
        dtype=dtype,
        device=device,
        processes=processes,
    )


def _pin_revision(base: str) -> Weights:
    if Path(base).is_dir():
        return Weights(base=str(Path(base).resolve()))
    # The hub names a snapshot's directory after its commit.
    return Weights(base=base, revision=Weights(base=base).resolve_directory(["config.json"]).name)


def _apply_lora(model: Any, lora: Lora) -> Any:
    layers = list(range(lora.first_layer, model.config.num_hidden_layers))
    lora_config = peft.LoraConfig(
        r=lora.rank,
        lora_alpha=lora.alpha,
        lora_dropout=lora.dropout,
        target_modules=list(lora.modules),
        layers_to_transform=layers if lora.first_layer else None,
    )
    try:
        peft_model = peft.get_peft_model(model, lora_config)
    except ValueError as error:
        raise IssuesmithError(f"lora: {error}") from None
    for module in peft_model.modules():
        # Autocast chooses the precision; peft would first copy each input to float32.
        if hasattr(module, "cast_input_dtype_enabled"):
            module.cast_input_dtype_enabled = False
    return peft_model
