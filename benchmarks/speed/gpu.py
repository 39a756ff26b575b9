"""The CUDA engine beside transformers' `generate`, on a random model of CodeLlama-7B's shape.

Random weights never end a line, so both search to one length, and our drafts gain nothing.
"""

from collections.abc import Sequence
from functools import partial
from itertools import batched
from statistics import mean
from typing import Any

import torch
import transformers

from benchmarks.speed.alternating import time_alternating
from benchmarks.speed.schema import BenchmarkConfig, Measurement, compare_durations
from issuesmith.issues.parser import parse_issue_body
from issuesmith.settings import Settings
from issuesmith_models.engines.base import GenerationParams
from issuesmith_models.engines.decoding.engine import CausalEngine
from issuesmith_models.engines.transformers import TorchModelRunner
from issuesmith_models.loading import load_config
from issuesmith_models.registry import ModelRegistry
from issuesmith_models.summary.excerpt import build_excerpt
from issuesmith_models.summary.prompt import build_prompt
from issuesmith_models.tokenizer import ChatTokenizer, Prompt, load_chat_tokenizer

SHAPE = {
    "hidden_size": 4096,
    "intermediate_size": 11008,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
}
SINGLE_COUNT, BURST_COUNT, TOKENS = 24, 100, 16
# `generate` keeps a copy of the prompt for each beam: about 1 GB for a report.
PEER_BATCH = 16


def run_suite(bench: BenchmarkConfig) -> list[Measurement]:
    if not torch.cuda.is_available():
        return [Measurement("The CUDA engine", "not measured: there is no GPU")]
    models = ModelRegistry(Settings())
    weights, serving = models.summary_adapter.weights, models.inference_config
    chat_tokenizer, model = (
        load_chat_tokenizer(weights),
        build_random_model(load_config(weights).vocab_size),
    )
    burst = [
        build_prompt(
            row.build_tags(labelled=False),
            build_excerpt(parse_issue_body(row.body), chat_tokenizer, serving.input_tokens),
        )
        for row in bench.read_rows(bench.scale_count(BURST_COUNT))
    ]
    params = GenerationParams(max_tokens=TOKENS, num_beams=serving.beams)
    generate_with_engine = partial(
        CausalEngine(TorchModelRunner(model), chat_tokenizer).generate, params=params
    )
    peer = partial(generate_with_transformers, model, chat_tokenizer, serving.beams)
    single_prompts = [[prompt] for prompt in burst[: bench.scale_count(SINGLE_COUNT)]]
    single_seconds = time_alternating(
        {"ours": generate_with_engine, "peer": partial(peer, 1)}, single_prompts
    )
    peers = {"each": partial(peer, 1), "batched": partial(peer, PEER_BATCH)}
    burst_seconds = {
        name: times[0]
        for name, times in time_alternating(
            {"ours": generate_with_engine, **peers}, [burst]
        ).items()
    }
    name = f"One summary ({len(single_prompts)} reports) on an {torch.cuda.get_device_name()}: mean"
    return [
        compare_durations(name, mean(single_seconds["ours"]), mean(single_seconds["peer"])),
        compare_durations(
            f"A burst of {len(burst)}, beside one at a time",
            burst_seconds["ours"],
            burst_seconds["each"],
        ),
        compare_durations(
            f"The same, beside sorted batches of {PEER_BATCH}",
            burst_seconds["ours"],
            burst_seconds["batched"],
        ),
    ]


def build_random_model(vocabulary: int) -> Any:
    torch.manual_seed(0)
    config = transformers.LlamaConfig(vocab_size=vocabulary, **SHAPE)
    with torch.device("cuda"):
        return transformers.AutoModelForCausalLM.from_config(config, dtype=torch.float16).eval()


def generate_with_transformers(
    model: Any,
    chat_tokenizer: ChatTokenizer,
    beams: int,
    batch_size: int,
    prompts: Sequence[Prompt],
) -> list[str]:
    rows, lines = sorted(map(chat_tokenizer.encode_prompt, prompts), key=len), []
    for batch in batched(rows, batch_size, strict=False):
        ids = torch.tensor([[-1] * (len(batch[-1]) - len(row)) + row for row in batch])
        ids = ids.to(model.device)
        output_ids = model.generate(
            input_ids=ids.clamp(min=0),
            attention_mask=(ids >= 0).long(),
            num_beams=beams,
            max_new_tokens=TOKENS,
            eos_token_id=chat_tokenizer.eos_token_id,
            pad_token_id=chat_tokenizer.eos_token_id,
        )
        lines += map(chat_tokenizer.decode, output_ids[:, ids.shape[1] :].tolist())
    return lines
