"""The transformers backend: for GPUs, encoder-decoders, and as the int8 backend's reference."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import torch
from transformers import DynamicCache

from issuesmith_models.engines.base import Completion, GenerationParams, build_completion
from issuesmith_models.engines.batching import generate_in_batches
from issuesmith_models.engines.decoding.model_runner import FloatArray, ForwardBatch, IntArray
from issuesmith_models.tokenizer import ChatTokenizer, Prompt

BATCH_SIZES = {"cuda": 32, "cpu": 8}
TOKENS_PER_REPORT = 300


class TorchModelRunner:
    max_num_batched_tokens = 8192

    def __init__(self, model: Any) -> None:
        self._model = model
        self.batch_size = BATCH_SIZES[model.device.type]
        self.max_kv_cache_tokens = self.batch_size * TOKENS_PER_REPORT

    def create_kv_cache(self) -> TorchKVCache:
        return TorchKVCache(self._model, DynamicCache())


@contextmanager
def inference_context() -> Iterator[None]:
    try:
        with torch.no_grad():
            yield
    except torch.OutOfMemoryError as error:
        raise MemoryError("The GPU is out of memory.") from error


@dataclass
class TorchKVCache:
    model: Any
    cache: Any

    @inference_context()
    def select_rows(self, rows: Sequence[int]) -> Self:
        cache = copy.deepcopy(self.cache)
        cache.batch_select_indices(torch.tensor(rows, device=self.model.device))
        return replace(self, cache=cache)

    @inference_context()
    def forward(self, batch: ForwardBatch, num_logprobs: int) -> tuple[IntArray, FloatArray]:
        model = self.model
        ids, position_ids, attention_mask, logits_mask = (
            torch.from_numpy(array).to(model.device)
            for array in (
                batch.input_ids,
                batch.position_ids,
                batch.attention_mask,
                batch.logits_mask,
            )
        )
        bias = torch.where(attention_mask, 0, torch.finfo(model.dtype).min).to(model.dtype)
        hidden = model.base_model(
            input_ids=ids,
            position_ids=position_ids,
            attention_mask=bias[:, None],
            cache=self.cache,
            use_cache=True,
        ).last_hidden_state
        scores = model.get_output_embeddings()(hidden[logits_mask]).float().log_softmax(-1)
        top_scores = scores.topk(min(num_logprobs, scores.shape[-1]))
        return top_scores.indices.cpu().numpy(), top_scores.values.cpu().numpy()


MAX_SEQ2SEQ_BATCH_TOKENS = 16_384


class Seq2SeqEngine:
    batch_size = 32

    def __init__(self, model: Any, chat_tokenizer: ChatTokenizer) -> None:
        self.chat_tokenizer = chat_tokenizer
        self._model = model

    def generate(
        self, prompts: Sequence[Prompt], params: GenerationParams
    ) -> list[list[Completion]]:
        rows = [
            (prompt.assistant_prefix, self.chat_tokenizer.encode_prompt(prompt))
            for prompt in prompts
        ]
        output_tokens = params.max_tokens * params.num_beams
        return generate_in_batches(
            rows,
            partial(self._generate_batch, params),
            max_batch_tokens=MAX_SEQ2SEQ_BATCH_TOKENS,
            reserved_output_tokens=output_tokens,
        )

    @inference_context()
    def _generate_batch(
        self, params: GenerationParams, assistant_prefix: str, rows: list[list[int]]
    ) -> list[list[Completion]]:
        chat_tokenizer, model = self.chat_tokenizer, self._model
        stop_token_ids = params.get_stop_token_ids(chat_tokenizer)
        options: dict[str, Any] = {"do_sample": params.temperature > 0}
        if options["do_sample"]:
            torch.manual_seed(params.seed)
            options |= {key: getattr(params, key) for key in ("temperature", "top_p", "top_k")}
        if params.num_beams > 1:
            options |= {"length_penalty": params.length_penalty, "early_stopping": True}
        start = [model.config.decoder_start_token_id, *chat_tokenizer.encode(assistant_prefix)]
        width = max(map(len, rows))
        inputs = {
            "input_ids": [row + [chat_tokenizer.eos_token_id] * (width - len(row)) for row in rows],
            "attention_mask": [[1] * len(row) + [0] * (width - len(row)) for row in rows],
            "decoder_input_ids": [start] * len(rows),
        }
        output = model.generate(
            **{name: torch.tensor(values, device=model.device) for name, values in inputs.items()},
            **options,
            max_new_tokens=params.max_tokens,
            num_beams=params.num_beams,
            num_return_sequences=params.num_beams,
            eos_token_id=stop_token_ids,
            pad_token_id=chat_tokenizer.eos_token_id,
            return_dict_in_generate=True,
            output_scores=True,
        )
        output_ids = output.sequences[:, len(start) :]
        if params.num_beams > 1:
            scores = output.sequences_scores
        else:
            steps = model.compute_transition_scores(
                output.sequences, output.scores, normalize_logits=True
            )
            ends = torch.isin(
                output_ids, torch.tensor(stop_token_ids, device=output_ids.device)
            ).int()
            token_mask = ends.cumsum(1) == ends
            scores = steps.where(token_mask, 0).sum(1) / token_mask.sum(1) ** params.length_penalty
        completions = [
            build_completion(chat_tokenizer, ids, score, stop_token_ids)
            for ids, score in zip(output_ids.tolist(), scores.tolist(), strict=True)
        ]
        return [
            completions[start_index : start_index + params.num_beams]
            for start_index in range(0, len(completions), params.num_beams)
        ]
