"""The engine protocol and its parameter and result types."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from issuesmith_models.tokenizer import ChatTokenizer, Prompt


@dataclass(frozen=True, kw_only=True)
class GenerationParams:
    """Beam search (greedy at one beam), or sampling where the temperature is above zero."""

    max_tokens: int
    num_beams: int = 1
    length_penalty: float = 1.0
    temperature: float = 0.0
    top_p: float = 1.0
    top_k: int = 0
    seed: int = 0
    stop_at_newline: bool = False
    max_forward_passes: int | None = None
    """After this many forward passes, return the finished hypotheses, if there are any."""

    def get_stop_token_ids(self, chat_tokenizer: ChatTokenizer) -> list[int]:
        return [
            chat_tokenizer.eos_token_id,
            *(chat_tokenizer.newline_ids if self.stop_at_newline else []),
        ]


@dataclass(frozen=True)
class Completion:
    """The text after the prompt's `assistant_prefix`. It is complete if a stop token ended it.

    The score is the log probability, divided by the length to the power of the length penalty.
    """

    text: str
    score: float
    is_complete: bool


class Engine(Protocol):
    @property
    def chat_tokenizer(self) -> ChatTokenizer: ...

    @property
    def batch_size(self) -> int:
        """The preferred number of prompts per `generate` call."""

    def generate(
        self, prompts: Sequence[Prompt], params: GenerationParams
    ) -> list[list[Completion]]:
        """Return each prompt's completions, in descending order of score."""


def build_completion(
    chat_tokenizer: ChatTokenizer, ids: list[int], score: float, stop_token_ids: list[int]
) -> Completion:
    end = next(
        (position for position, token_id in enumerate(ids) if token_id in stop_token_ids), None
    )
    return Completion(chat_tokenizer.decode(ids[:end]), score, is_complete=end is not None)
