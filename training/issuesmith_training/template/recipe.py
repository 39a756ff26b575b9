"""Instruction-tunes a base on GIRT-Instruct."""

from collections import Counter
from pathlib import Path

from pydantic import PositiveInt

from issuesmith.errors import IssuesmithError
from issuesmith.settings import Settings
from issuesmith_models.template.prompt import PROMPT_VERSION, build_field_prompt
from issuesmith_models.tokenizer import Prompt
from issuesmith_training.config import TrainConfig, read_config
from issuesmith_training.template.corpus import load_corpus
from issuesmith_training.template.dataset import InstructConfig, build_training_pairs
from issuesmith_training.template.sampling import sample_field_lines
from issuesmith_training.trainer.finetune import Example, encode_pairs, finetune
from issuesmith_training.trainer.run import start_run


class GirtConfig(TrainConfig):
    instruct: InstructConfig
    max_tokens: PositiveInt = 512
    """An instruction or a template is cut to this length."""


def train_adapter(
    config_name: str, *, data: list[Path], output_directory: Path, command: str, settings: Settings
) -> None:
    config = read_config(config_name, GirtConfig)
    corpus = load_corpus(data, config.seed)
    samples = corpus.splits["train"]
    if not samples:
        raise IssuesmithError(f"--data leaves nothing to train on. {corpus.describe()}")
    run = start_run(
        config,
        output_directory,
        max_batch_tokens=config.finetune.micro_batch_size * 2 * config.max_tokens,
    )
    run.log_on_main_process(corpus.describe())
    with run.processes.main_process_first():  # The others find its summaries in the cache.
        pairs = build_training_pairs(
            samples, config.instruct, config.seed, settings, config.finetune.examples
        )
    if not pairs:
        raise IssuesmithError(
            "Every template is too long. Raise instruct.selection.max_characters."
        )
    lines = sample_field_lines(samples, config.instruct.field_lines, config.seed)

    texts = [(Prompt(pair.instruction.text()), pair.sample.text) for pair in pairs]
    texts += [(Prompt(build_field_prompt(name, headline)), line) for name, headline, line in lines]
    examples = [
        _truncate_example(example, config.max_tokens)
        for example in encode_pairs(run.chat_tokenizer, texts)
    ]
    token_count = sum(map(len, examples))
    run.log_on_main_process(
        f"{len(pairs)} instructions and {len(lines)} field lines, {token_count} tokens"
    )
    run.verify_run_fingerprint(examples)
    finetune(run, examples)
    run.finish(
        prompt_version=PROMPT_VERSION,
        command=command,
        serving={},
        data={
            "summary_field": f"model-written, by {config.instruct.summaries.model}",
            "templates": len({pair.sample.text for pair in pairs}),
            "instructions": Counter(pair.kind.value for pair in pairs),
            "field_lines": len(lines),
            "tokens": token_count,
            "dropped": corpus.dropped,
        },
    )


def _truncate_example(example: Example, limit: int) -> Example:
    """Truncate to `limit` tokens. The prompt keeps its chat suffix; a cut target loses its EOS."""
    prompt_ids = example.prompt_ids
    if len(prompt_ids) > limit:
        prompt_ids = prompt_ids[: limit - limit // 4] + prompt_ids[-(limit // 4) :]
    return Example(prompt_ids, example.target_ids[:limit])
