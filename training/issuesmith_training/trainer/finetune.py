"""Supervised fine-tuning on prompt and target pairs, with the loss on target tokens only."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch.nn.functional import cross_entropy

from issuesmith_models.tokenizer import ChatTokenizer, Prompt
from issuesmith_training.trainer.loop import plan_batches, train_stage
from issuesmith_training.trainer.run import Run

IGNORE_INDEX = -100


@dataclass(frozen=True)
class Example:
    prompt_ids: list[int]
    target_ids: list[int]

    def __len__(self) -> int:
        return len(self.prompt_ids) + len(self.target_ids)


def encode_pairs(
    chat_tokenizer: ChatTokenizer, pairs: Iterable[tuple[Prompt, str]]
) -> list[Example]:
    return [
        Example(
            chat_tokenizer.encode_prompt(prompt),
            [*chat_tokenizer.encode(target), chat_tokenizer.eos_token_id],
        )
        for prompt, target in pairs
    ]


def finetune(run: Run, examples: Sequence[Example]) -> None:
    stage = run.config.finetune
    compute_loss = (
        _compute_seq2seq_loss if run.chat_tokenizer.chat_template.seq2seq else _compute_causal_loss
    )

    def compute_gradients(batch: list[Example], _rng: random.Random) -> float:
        token_count = sum(len(example.target_ids) for example in batch)
        local_batch, total_loss = run.shard_batch(batch), 0.0
        for start in range(0, len(local_batch), stage.micro_batch_size):
            with run.autocast():
                loss = (
                    compute_loss(run, local_batch[start : start + stage.micro_batch_size])
                    / token_count
                )
            torch.autograd.backward(loss)
            total_loss += loss.item()
        return total_loss

    train_stage(
        run, "finetune", stage, plan_batches(examples, stage, run.config.seed), compute_gradients
    )


def _compute_causal_loss(run: Run, examples: Sequence[Example]) -> torch.Tensor:
    inputs = run.pad([e.prompt_ids + e.target_ids[:-1] for e in examples])
    targets = run.pad(
        [[IGNORE_INDEX] * (len(e.prompt_ids) - 1) + e.target_ids for e in examples], IGNORE_INDEX
    )
    hidden = run.network.base_model(input_ids=inputs, use_cache=False).last_hidden_state
    target_mask = targets != IGNORE_INDEX
    logits = run.network.get_output_embeddings()(hidden[target_mask])
    return cross_entropy(logits.float(), targets[target_mask], reduction="sum")


def _compute_seq2seq_loss(run: Run, examples: Sequence[Example]) -> torch.Tensor:
    output = run.network(
        input_ids=run.pad([e.prompt_ids for e in examples]),
        attention_mask=run.pad([[1] * len(e.prompt_ids) for e in examples]),
        labels=run.pad([e.target_ids for e in examples], IGNORE_INDEX),
        use_cache=False,
    )
    loss: torch.Tensor = output.loss * sum(len(e.target_ids) for e in examples)
    return loss
