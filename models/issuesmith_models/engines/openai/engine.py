"""Generates on an OpenAI-compatible server, with our adapter or with a general model."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import batched, chain
from statistics import fmean
from typing import Any

from pydantic import BaseModel, Field

from issuesmith.errors import IssuesmithError
from issuesmith.settings import Settings
from issuesmith.text.redaction import redact_secrets
from issuesmith_models.engines.base import Completion, GenerationParams
from issuesmith_models.engines.openai.client import MAX_CONNECTIONS, ModelServerClient
from issuesmith_models.engines.openai.discovery import ServedModel, discover_model
from issuesmith_models.tokenizer import ChatTokenizer, Prompt

# Without beam search, the candidates are the greedy completion and samples, one request each.
MAX_SAMPLED_CANDIDATES = 3
SAMPLING_TEMPERATURE = 0.7
# Only vLLM batches many requests. The others queue them, and queueing counts toward the timeout.
DEFAULT_CONCURRENCY = 4

# A server that tokenizes text would read these as control tokens.
_CONTROL_TOKEN_START = re.compile(
    r"<(?=[|｜]|/?(?:s|think|[be]os)>|(?:start|end)_of_|\w+\|>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])"
)


@dataclass(frozen=True)
class FewShotPrompt:
    """The instruction and the (input, output) examples that a general model gets."""

    instruction: str
    examples: tuple[tuple[str, str], ...]

    def build_messages(self, text: str) -> list[dict[str, str]]:
        turns = [("system", self.instruction)]
        for example_input, example_output in self.examples:
            turns += [("user", example_input), ("assistant", example_output)]
        turns.append(("user", _CONTROL_TOKEN_START.sub(r"\g<0> ", text)))
        return [{"role": role, "content": content} for role, content in turns]


class _TokenLogprob(BaseModel):
    logprob: float | None


class _Logprobs(BaseModel):
    token_logprobs: list[float | None] | None = None  # vLLM
    content: list[_TokenLogprob] | None = None  # llama.cpp


class _Message(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(BaseModel):
    text: str = ""
    message: _Message = _Message()
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    def compute_score(self, default: float) -> float:
        """Return the mean log probability of the tokens, or `default` if there is none."""
        logprobs = self.logprobs or _Logprobs()
        values = logprobs.token_logprobs or [token.logprob for token in logprobs.content or []]
        return fmean([value for value in values if value is not None] or [default])


class _Response(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class OpenAIEngine:
    batch_size = 8

    def __init__(
        self,
        settings: Settings,
        base: str,
        chat_tokenizer: ChatTokenizer,
        few_shot_prompts: Mapping[str, FewShotPrompt],
    ) -> None:
        """`few_shot_prompts` maps each system message to its replacement for a general model."""
        self.chat_tokenizer = chat_tokenizer
        self._client = ModelServerClient(settings)
        self._model_name = settings.engine_model
        self._base = base
        self._few_shot_prompts = few_shot_prompts

    def discover_model(self) -> ServedModel:
        """Query the server. Never cached, because it may restart without the adapter."""
        return discover_model(self._client, self._model_name, self._base)

    def generate(
        self, prompts: Sequence[Prompt], params: GenerationParams
    ) -> list[list[Completion]]:
        if not prompts:
            return []
        model = self.discover_model()
        is_vllm = model.kind == "vLLM adapter"
        request_count = 1 if is_vllm else min(params.num_beams, MAX_SAMPLED_CANDIDATES)
        requests = [
            (replace(prompt, user=redact_secrets(prompt.user)), index)
            for prompt in prompts
            for index in range(request_count)
        ]
        with ThreadPoolExecutor(MAX_CONNECTIONS if is_vllm else DEFAULT_CONCURRENCY) as executor:
            results = executor.map(
                lambda item: self._complete_prompt(model, params, *item), requests
            )
            return [
                sorted(chain(*group), key=lambda completion: -completion.score)
                for group in batched(results, request_count, strict=True)
            ]

    def _complete_prompt(
        self, model: ServedModel, params: GenerationParams, prompt: Prompt, sample_index: int
    ) -> list[Completion]:
        body: dict[str, Any] = {
            "model": model.name,
            "max_tokens": params.max_tokens,
            "temperature": params.temperature or (SAMPLING_TEMPERATURE if sample_index else 0),
            "top_p": params.top_p,
            "seed": params.seed + sample_index,
        }
        if model.is_general:
            return [self._complete_chat(body, prompt, score=-sample_index)]
        # Token ids keep a control token in the report as plain text.
        body |= {"prompt": self.chat_tokenizer.encode_with_prefill(prompt), "logprobs": 1}
        body |= {"top_k": params.top_k, "min_p": 0}
        if model.lora_id is not None:
            body["lora"] = [{"id": model.lora_id, "scale": 1}]
        elif params.num_beams > 1:
            body |= {"use_beam_search": True, "n": params.num_beams}
            body["length_penalty"] = params.length_penalty
        choices = self._client.post("/v1/completions", body, _Response).choices
        return [
            Completion(
                choice.text.partition(self.chat_tokenizer.chat_template.end_token)[0],
                choice.compute_score(default=-sample_index - rank),
                is_complete=choice.finish_reason == "stop",
            )
            for rank, choice in enumerate(choices)
        ]

    def _complete_chat(self, body: dict[str, Any], prompt: Prompt, *, score: float) -> Completion:
        messages = self._few_shot_prompts[prompt.system].build_messages(prompt.user)
        response = self._client.post(
            "/v1/chat/completions", body | {"messages": messages}, _Response
        )
        choice = response.choices[0]
        message = choice.message
        if not message.content and (message.reasoning or message.reasoning_content):
            raise IssuesmithError(
                f"The model {body['model']} used all {body['max_tokens']} tokens for reasoning. "
                "Turn reasoning off on the server, or choose another ISSUESMITH_ENGINE_MODEL."
            )
        line, newline, _ = (message.content or "").strip().partition("\n")
        return Completion(line, score, is_complete=bool(newline) or choice.finish_reason == "stop")
