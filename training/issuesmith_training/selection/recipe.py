"""Trains the selection adapter: LoRA on a BERT encoder, and the heads."""

import random
from collections.abc import Sequence
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Literal

import torch
import transformers
from pydantic import Field, PositiveInt
from safetensors.torch import save_file
from tokenizers import Tokenizer

from issuesmith_models.encoder import load_tokenizer
from issuesmith_models.encoder.checkpoint import read_bert_config
from issuesmith_models.loading import select_dtype
from issuesmith_models.selection.heads import HEADS_FILE
from issuesmith_models.selection.inputs import PROMPT_VERSION
from issuesmith_models.tokenizer import ChatTemplate, ChatTokenizer
from issuesmith_training.config import Lora, TrainConfig, read_config
from issuesmith_training.progress import track
from issuesmith_training.selection.augmentation import augment_sample
from issuesmith_training.selection.data import ParsedSample, parse_sample, read_training_issues
from issuesmith_training.selection.network import Heads, compute_logits, compute_loss
from issuesmith_training.selection.targets import Example, build_example
from issuesmith_training.trainer.loop import plan_batches, train_stage
from issuesmith_training.trainer.run import Run, _apply_lora, _pin_revision, join_processes


class SelectionConfig(TrainConfig):
    task: Literal["selection"]
    lora: Lora = Lora(modules=("query", "key", "value", "dense"))
    copies: PositiveInt = 1
    """Examples per issue. Each is augmented at random, and about half stay unchanged."""
    encoder_dropout: float = Field(default=0.1, ge=0, lt=1)
    """Dropout slows training on a CPU, and a single pass over the data needs none."""


def train_adapter(
    config_name: str, *, data: Sequence[Path], output_directory: Path, command: str
) -> None:
    """Train on the labelled issues in `data`, or resume the run in `output_directory`."""
    config = read_config(config_name, SelectionConfig)
    issues = read_training_issues(data)[: config.finetune.examples]
    run = start_selection_run(config, output_directory)
    samples = [parse_sample(issue) for issue in track(issues, "parse")]
    run.verify_run_fingerprint(samples)
    tokenizer = load_tokenizer(run.weights.resolve_directory())
    examples = [
        example
        for index in track(range(len(samples)), "targets")
        for example in build_examples(samples, index, tokenizer, config)
    ]
    fit_examples(run, examples, command=command, issue_count=len(issues))
    run.log_on_main_process(f"Done. The selection adapter is in {output_directory.resolve()}")


def build_examples(
    samples: Sequence[ParsedSample], index: int, tokenizer: Tokenizer, config: SelectionConfig
) -> list[Example]:
    """Return `config.copies` randomly augmented examples of `samples[index]`."""
    rng, sample = random.Random(f"{config.seed} {index}"), samples[index]
    copies = [augment_sample(sample, samples, rng) for _ in range(config.copies)]
    return [build_example(issue_copy, tokenizer) for issue_copy in copies]


def start_selection_run(config: SelectionConfig, output_directory: Path) -> Run:
    """Load the base, and add LoRA layers and new heads."""
    processes, weights = join_processes(), _pin_revision(config.base)
    read_bert_config(weights.get_config_path())
    dtypes = {"bf16": torch.bfloat16, "fp32": torch.float32}
    torch.manual_seed(config.seed)
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()  # It reports the unused pooler as unexpected.
    encoder = transformers.BertModel.from_pretrained(
        weights.resolve_directory(),
        add_pooling_layer=False,
        hidden_dropout_prob=config.encoder_dropout,
        attention_probs_dropout_prob=config.encoder_dropout,
        dtype=torch.float32,
        use_safetensors=True,
    )
    model = _apply_lora(encoder, config.lora)
    encoder.heads = Heads(encoder.config.hidden_size)
    tokenizer = load_tokenizer(weights.resolve_directory())
    return Run(
        config=config,
        output_directory=output_directory,
        weights=weights,
        model=model.to(processes.device),
        tokenizer=tokenizer,
        chat_tokenizer=ChatTokenizer(
            tokenizer.to_str(), ChatTemplate(head="", middle="", tail="", end_token="")
        ),
        dtype=dtypes.get(config.precision) or select_dtype(processes.device.type),
        device=processes.device,
        processes=processes,
    )


def fit_examples(run: Run, examples: Sequence[Example], *, command: str, issue_count: int) -> None:
    """Run the training loop, and write the adapter, the heads and the card."""
    stage = run.config.finetune
    batches = plan_batches(examples, stage, run.config.seed)
    train_stage(run, "finetune", stage, batches, partial(_accumulate_gradients, run))
    if run.processes.is_main_process:
        heads = run.network.heads.state_dict()
        save_file(
            {name: t.to("cpu", torch.float16) for name, t in heads.items()},
            run.output_directory / HEADS_FILE,
        )
    run.finish(
        prompt_version=PROMPT_VERSION,
        command=command,
        serving={},
        data={"rows": {"train": issue_count}, "examples": len(examples)},
    )


def _accumulate_gradients(run: Run, batch: list[Example], _: random.Random) -> float:
    total_loss = 0.0
    for examples in batched(
        run.shard_batch(batch), run.config.finetune.micro_batch_size, strict=False
    ):
        with run.autocast():
            logits = compute_logits(run.network, [example.model_input for example in examples])
        loss = compute_loss(logits, examples) / len(batch)
        torch.autograd.backward(loss)
        total_loss += loss.item()
    return total_loss
