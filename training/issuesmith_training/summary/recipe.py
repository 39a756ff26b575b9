"""SumLLaMA from raw reports to an adapter: prepare, pre-train, fine-tune."""

import math
from collections.abc import Sequence
from pathlib import Path

from issuesmith.errors import IssuesmithError
from issuesmith_models.summary.prompt import PROMPT_VERSION, build_prompt
from issuesmith_training.config import read_config
from issuesmith_training.summary.config import SummaryConfig
from issuesmith_training.summary.contrastive import count_rows_per_process, pretrain
from issuesmith_training.summary.prepare import prepare_data
from issuesmith_training.summary.sampling import select_samples
from issuesmith_training.summary.splits import describe_splits, format_counts, write_splits
from issuesmith_training.trainer.finetune import encode_pairs, finetune
from issuesmith_training.trainer.run import join_processes, start_run

MIN_RECOMMENDED_EXAMPLES = 500


def train_adapter(
    config_name: str, *, data: Sequence[Path], output_directory: Path, command: str
) -> None:
    config = read_config(config_name, SummaryConfig)
    prepared = prepare_data(data, split=config.split, seed=config.seed)
    run = start_run(config, output_directory, max_batch_tokens=_get_max_batch_tokens(config))
    if run.chat_tokenizer.chat_template.seq2seq:
        raise IssuesmithError(f"{config.base} is an encoder-decoder. SumLLaMA needs a Llama.")
    run.log_on_main_process(describe_splits(prepared))

    sizes = [stage.examples or 0 for stage in (config.pretrain, config.finetune) if stage]
    samples, skipped = select_samples(
        prepared.sets["train"],
        config,
        run.chat_tokenizer,
        max_count=max(sizes) if all(sizes) else None,
    )
    run.log_on_main_process(
        format_counts(f"Selected {len(samples):,} examples, and skipped", skipped)
    )
    if not samples:
        raise IssuesmithError("No report is left to train on: the filters above dropped every row.")
    if len(samples) < MIN_RECOMMENDED_EXAMPLES:
        run.log_on_main_process(
            f"With under {MIN_RECOMMENDED_EXAMPLES} examples a shipped adapter may score higher. "
            "Evaluate both on your validation reports, or add --data from related projects."
        )
    run.verify_run_fingerprint(samples)
    if run.processes.is_main_process:
        write_splits(prepared, output_directory)

    if config.pretrain:
        pretrain(run, config.pretrain, samples[: config.pretrain.examples])
    finetune_samples = samples[: config.finetune.examples]
    pairs = [
        (build_prompt(sample.tags, sample.description), sample.summary)
        for sample in finetune_samples
    ]
    finetune(run, encode_pairs(run.chat_tokenizer, pairs))

    run.finish(
        prompt_version=PROMPT_VERSION,
        command=command,
        serving=config.serving.model_dump(),
        data={
            "rows": {name: len(row_count) for name, row_count in prepared.sets.items()},
            "dropped": dict(prepared.dropped + skipped),
            "examples": len(finetune_samples),
        },
    )
    run.log_on_main_process(
        f"Done. To serve this adapter, set ISSUESMITH_SUMMARY_ADAPTER={output_directory.resolve()}"
    )


def _get_max_batch_tokens(config: SummaryConfig) -> int:
    process_count = join_processes().num_processes
    local_batch_size = math.ceil(config.finetune.batch_size / process_count)
    row_count = min(config.finetune.micro_batch_size, local_batch_size)
    if config.pretrain:
        row_count = max(row_count, count_rows_per_process(config.pretrain, process_count))
    return row_count * config.serving.input_tokens
