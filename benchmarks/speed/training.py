"""Fine-tuning beside transformers' Trainer: the same LoRA, examples, batches and precision."""

import shutil
from pathlib import Path
from typing import Any

import torch
import transformers

from benchmarks.speed.alternating import time_alternating
from benchmarks.speed.schema import BenchmarkConfig, Measurement, compare_durations
from issuesmith_models.summary.prompt import build_prompt
from issuesmith_training.config import read_config
from issuesmith_training.summary.config import SummaryConfig
from issuesmith_training.summary.sampling import select_samples
from issuesmith_training.trainer.finetune import IGNORE_INDEX, Example, encode_pairs, finetune
from issuesmith_training.trainer.run import Run, start_run

EXAMPLES = 48


def run_suite(bench: BenchmarkConfig) -> list[Measurement]:
    config, output_directory = (
        read_config("small", SummaryConfig),
        bench.output_directory / "training",
    )
    tokens = config.finetune.micro_batch_size * config.serving.input_tokens
    run, baseline_run = (
        start_run(config, output_directory, max_batch_tokens=tokens) for _ in range(2)
    )
    baseline_run.network.set_attn_implementation("sdpa")  # transformers' own choice.
    count = bench.scale_count(EXAMPLES)
    samples, _ = select_samples(
        bench.read_rows(4 * count), config, run.chat_tokenizer, max_count=count
    )
    pairs = [(build_prompt(sample.tags, sample.description), sample.summary) for sample in samples]
    examples = encode_pairs(run.chat_tokenizer, pairs)

    def run_finetune(examples: list[Example]) -> None:
        shutil.rmtree(output_directory, ignore_errors=True)
        run.checkpoint_directory.mkdir(parents=True)
        finetune(run, examples)

    systems = {
        "ours": run_finetune,
        "trainer": lambda examples: _run_trainer(baseline_run, examples, output_directory),
    }
    seconds = time_alternating(systems, [examples])
    name = f"Training on {len(examples)} examples (`small`), beside transformers' Trainer"
    return [compare_durations(name, *seconds["ours"], *seconds["trainer"])]


def _run_trainer(run: Run, examples: list[Example], output_directory: Path) -> Any:
    stage = run.config.finetune
    arguments = transformers.TrainingArguments(
        output_dir=str(output_directory),
        per_device_train_batch_size=stage.micro_batch_size,
        gradient_accumulation_steps=stage.batch_size // stage.micro_batch_size,
        num_train_epochs=1,
        learning_rate=stage.learning_rate,
        bf16=run.dtype == torch.bfloat16,
        use_cpu=run.device.type == "cpu",
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    rows = [
        {
            "input_ids": e.prompt_ids + e.target_ids,
            "labels": [IGNORE_INDEX] * len(e.prompt_ids) + e.target_ids,
        }
        for e in examples
    ]
    collator = transformers.DataCollatorForSeq2Seq(run.tokenizer)
    return transformers.Trainer(
        model=run.model, args=arguments, train_dataset=rows, data_collator=collator
    ).train()
