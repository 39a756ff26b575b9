"""The training loop that every stage of every recipe runs.

A step depends only on the seed, its number and the weights, so a resumed run equals an
uninterrupted one. Each process takes a shard of the batch, and the gradients are summed.
"""

import json
import math
import os
import random
import time
from collections.abc import Callable, Sequence, Sized
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file

from issuesmith.errors import IssuesmithError
from issuesmith_training.config import Stage
from issuesmith_training.progress import track
from issuesmith_training.trainer.memory import MEMORY_ADVICE
from issuesmith_training.trainer.run import Run

BATCHES_PER_BUCKET = 32


type Objective[T] = Callable[[list[T], random.Random], float]
"""Runs the backward pass on this process's shard of a batch and returns the shard's loss."""


def plan_batches[T: Sized](examples: Sequence[T], stage: Stage, seed: int) -> list[list[T]]:
    """Return shuffled batches, bucketed by length to minimize padding."""
    rng = random.Random(seed)
    size, bucket_size = stage.batch_size, stage.batch_size * BATCHES_PER_BUCKET
    plan = []
    for _ in range(stage.epochs):
        shuffled = rng.sample(examples, len(examples))
        buckets = [
            sorted(shuffled[start : start + bucket_size], key=len)
            for start in range(0, len(shuffled), bucket_size)
        ]
        batches = [
            bucket[start : start + size]
            for bucket in buckets
            for start in range(0, len(bucket), size)
        ]
        plan += rng.sample(batches, len(batches))
    return plan


def compute_learning_rate(stage: Stage, step: int, step_count: int) -> float:
    if step < stage.warmup_steps:
        return stage.learning_rate * (step + 1) / stage.warmup_steps
    progress = (step - stage.warmup_steps) / (step_count - stage.warmup_steps)
    decay = {
        "cosine": (1 + math.cos(math.pi * progress)) / 2,
        "linear": 1 - progress,
        "constant": 1,
    }
    return stage.learning_rate * decay[stage.schedule]


def train_stage[T: Sized](
    run: Run, name: str, stage: Stage, batches: list[list[T]], objective: Objective[T]
) -> None:
    parameters = {key: p for key, p in run.model.named_parameters() if p.requires_grad}
    optimizer = torch.optim.AdamW(
        parameters.values(),
        betas=stage.betas,
        eps=stage.epsilon,
        weight_decay=stage.weight_decay,
        fused=True,
    )
    path = run.checkpoint_directory / f"{name}.safetensors"
    losses = run.losses[name] = restore_checkpoint(path, parameters, optimizer)
    if losses:
        run.log_on_main_process(f"{name}: resuming after step {len(losses)} of {len(batches)}")
    elif len(batches) <= stage.warmup_steps:
        run.log_on_main_process(
            f"{name}: all {len(batches)} steps are warm-up. Lower warmup_steps, or add epochs."
        )
    run.model.train()
    is_main = run.processes.is_main_process
    last_save_time = time.monotonic()
    start = len(losses)
    for batch in track(batches, name, start=start) if is_main else batches[start:]:
        step = len(losses)
        rng = random.Random(f"{run.config.seed} {name} {step}")
        torch.manual_seed(rng.getrandbits(32) + run.processes.process_index)
        try:
            loss = _all_reduce_gradients(run, objective(batch, rng), list(parameters.values()))
        except torch.OutOfMemoryError:
            raise IssuesmithError(f"{name} ran out of GPU memory. {MEMORY_ADVICE}") from None
        if not math.isfinite(loss):
            raise IssuesmithError(f"{name} diverged at step {step + 1}. Lower its learning_rate.")
        torch.nn.utils.clip_grad_norm_(parameters.values(), stage.max_grad_norm)
        optimizer.param_groups[0]["lr"] = compute_learning_rate(stage, step, len(batches))
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss)
        is_checkpoint_due = time.monotonic() - last_save_time >= run.config.checkpoint_seconds
        if is_main and (is_checkpoint_due or len(losses) == len(batches)):
            save_checkpoint(path, parameters, optimizer, losses)
            last_save_time = time.monotonic()


def _all_reduce_gradients(run: Run, loss: float, parameters: list[torch.Tensor]) -> float:
    if run.processes.num_processes == 1:
        return loss
    total = torch.tensor(loss, device=run.device)
    torch.distributed.all_reduce(total)
    for parameter in parameters:
        if parameter.grad is None:  # This process's shard of a short batch was empty.
            parameter.grad = torch.zeros_like(parameter)
        torch.distributed.all_reduce(parameter.grad)
    return total.item()


def save_checkpoint(
    path: Path,
    parameters: dict[str, torch.Tensor],
    optimizer: torch.optim.Optimizer,
    losses: list[float],
) -> None:
    tensors = {}
    for name, parameter in parameters.items():
        for state_key, value in {"weight": parameter, **optimizer.state[parameter]}.items():
            tensors[f"{name}/{state_key}"] = value.detach().cpu().contiguous()
    temporary_path = path.with_suffix(".partial")
    save_file(tensors, temporary_path, metadata={"losses": json.dumps(losses)})
    with temporary_path.open("rb") as file:
        os.fsync(file.fileno())
    temporary_path.replace(path)


def restore_checkpoint(
    path: Path, parameters: dict[str, torch.Tensor], optimizer: torch.optim.Optimizer
) -> list[float]:
    """Restore the state in `path`, if it exists, and return the loss of each completed step."""
    if not path.exists():
        return []
    with safe_open(path, framework="pt") as file, torch.no_grad():
        for key in file.keys():  # noqa: SIM118 - not a dict
            name, state_key = key.split("/")
            parameter, value = parameters[name], file.get_tensor(key)
            if state_key == "weight":
                parameter.copy_(value)
            else:
                optimizer.state[parameter][state_key] = value.to(parameter.device, copy=True)
        losses: list[float] = json.loads(file.metadata()["losses"])
    return losses
