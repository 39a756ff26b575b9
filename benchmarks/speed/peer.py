"""The peer: llama.cpp with the untuned base, in its fastest form on this machine."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from itertools import islice, product
from pathlib import Path

from benchmarks.speed.schema import BenchmarkConfig
from issuesmith.settings import Settings
from issuesmith.system import get_cpu_count
from issuesmith_models.engines.base import Completion, GenerationParams, build_completion
from issuesmith_models.registry import ModelRegistry
from issuesmith_models.tokenizer import Prompt, load_chat_tokenizer
from issuesmith_training.summary.baselines import WHOLE_ISSUE_TOKENS, generate_untuned_titles

CONTEXT = WHOLE_ISSUE_TOKENS + 304
TRIAL_REPORTS = 8

titles: dict[str, str] = {}
"""What the peer wrote in this run, by body, so that scoring need not ask it again."""


class Peer:
    """An engine. llama.cpp reuses whatever a prompt shares with the one before it."""

    batch_size = 1

    def __init__(self, path: Path, flash_attention: bool) -> None:
        from llama_cpp import Llama

        models = ModelRegistry(Settings())
        self.chat_tokenizer = load_chat_tokenizer(models.summary_adapter.weights)
        self.name = f"llama.cpp {path.stem.rpartition('-')[2]}"
        self._max_tokens = models.inference_config.output_tokens
        self._model = Llama(
            str(path),
            n_ctx=CONTEXT,
            n_threads=get_cpu_count(),
            n_threads_batch=get_cpu_count(),
            flash_attn=flash_attention,
            verbose=False,
        )
        self.generate_title("This reads the instruction, and brings the weights into memory.")

    def generate_title(self, body: str) -> str:
        [titles[body]] = generate_untuned_titles(self, [body], max_tokens=self._max_tokens)
        return titles[body]

    def generate(
        self, prompts: Sequence[Prompt], params: GenerationParams
    ) -> list[list[Completion]]:
        return [[self._decode_greedy(prompt, params)] for prompt in prompts]

    def close(self) -> None:
        self._model.close()

    def _decode_greedy(self, prompt: Prompt, params: GenerationParams) -> Completion:
        chat_tokenizer, end_ids = (
            self.chat_tokenizer,
            params.get_stop_token_ids(self.chat_tokenizer),
        )
        ids: list[int] = []
        prompt_ids = chat_tokenizer.encode_prompt(prompt) + chat_tokenizer.encode(
            prompt.assistant_prefix
        )
        for token in islice(self._model.generate(prompt_ids, temp=0), params.max_tokens):
            ids.append(token)
            if token in end_ids or "\n" in chat_tokenizer.decode(ids).lstrip():
                break
        return build_completion(chat_tokenizer, ids, 0, end_ids)


@contextmanager
def open_peer(bench: BenchmarkConfig) -> Iterator[Peer]:
    with closing(Peer(*_select_fastest_variant(bench))) as peer:
        yield peer


@cache
def _select_fastest_variant(bench: BenchmarkConfig) -> tuple[Path, bool]:
    """Tried on one report of about the mean length."""
    from benchmarks.speed.peer_model import quantize_base

    base = ModelRegistry(Settings()).summary_adapter.weights.model_copy(update={"trained": None})
    bodies = [row.body for row in bench.read_rows(TRIAL_REPORTS)]
    mean = sum(map(len, bodies)) / len(bodies)
    body = min(bodies, key=lambda body: abs(len(body) - mean))
    seconds = {}
    for variant in product(
        quantize_base(base.resolve_directory(), bench.output_directory / "peer").values(),
        (False, True),
    ):
        with closing(Peer(*variant)) as peer:
            started = time.perf_counter()
            peer.generate_title(body)
            seconds[variant] = time.perf_counter() - started
            print(
                f"{peer.name}, flash attention {variant[1]}: {seconds[variant]:.2f} s", flush=True
            )
    return min(seconds, key=seconds.__getitem__)
