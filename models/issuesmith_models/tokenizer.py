"""Encodes chat prompts as token ids, for training and for every engine."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NoReturn, Self

from jinja2 import TemplateError, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import BaseModel
from tokenizers import Tokenizer, decoders, pre_tokenizers

from issuesmith.errors import IssuesmithError
from issuesmith.extras import require_extra
from issuesmith_models.weights import TOKENIZER_FILES, Weights, read_json_object

CHAT_TEMPLATE_FILE = "layout.json"
# transformers loads tokenizer.json unchanged for these classes, and rebuilds it for the others.
GENERIC_TOKENIZER_CLASSES = ("PreTrainedTokenizer", "TokenizersBackend")

type RenderChat = Callable[[list[dict[str, str]]], str]


@dataclass(frozen=True)
class Prompt:
    """`system` is our own constant text, which engines cache. `user` may come from anyone."""

    user: str
    assistant_prefix: str = ""
    system: str = ""


class ChatTemplate(BaseModel, frozen=True):
    """What a base's chat format puts before, between and after the two messages."""

    head: str
    middle: str
    tail: str
    end_token: str
    seq2seq: bool = False


class ChatTokenizer:
    """A tokenizer and its chat template. It needs neither torch nor transformers."""

    def __init__(self, tokenizer_json: str, chat_template: ChatTemplate) -> None:
        self.chat_template = chat_template
        self._json = tokenizer_json
        self._markup_tokenizer = self._build_tokenizer(specials_are_text=False)
        self._text_tokenizer = self._build_tokenizer(specials_are_text=True)

    def _build_tokenizer(self, *, specials_are_text: bool) -> Tokenizer:
        tokenizer: Tokenizer = Tokenizer.from_str(self._json)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = specials_are_text
        return tokenizer

    @classmethod
    def from_transformers(cls, tokenizer: Any, *, seq2seq: bool) -> Self:
        """Convert a transformers tokenizer, with its chat template if it has one."""
        end_token = tokenizer.eos_token
        if seq2seq:
            chat_template = ChatTemplate(
                head="", middle="", tail=end_token, end_token=end_token, seq2seq=True
            )
        else:
            render = partial(
                tokenizer.apply_chat_template, tokenize=False, add_generation_prompt=True
            )
            chat_template = _build_chat_template(
                render if tokenizer.chat_template else None, tokenizer.bos_token or "", end_token
            )
        return cls(tokenizer.backend_tokenizer.to_str(), chat_template)

    @classmethod
    def load(cls, directory: Path) -> Self:
        chat_template = ChatTemplate.model_validate_json(
            (directory / CHAT_TEMPLATE_FILE).read_bytes()
        )
        return cls((directory / "tokenizer.json").read_text(encoding="utf-8"), chat_template)

    def save(self, directory: Path) -> None:
        (directory / CHAT_TEMPLATE_FILE).write_text(
            self.chat_template.model_dump_json(), encoding="utf-8"
        )
        (directory / "tokenizer.json").write_text(self._json, encoding="utf-8")

    @property
    def eos_token_id(self) -> int:
        return self._encode_markup(self.chat_template.end_token)[-1]

    @cached_property
    def newline_ids(self) -> list[int]:
        size = self._text_tokenizer.get_vocab_size()
        token_texts = self._text_tokenizer.decode_batch([[index] for index in range(size)])
        return [
            index for index, token_text in enumerate(token_texts) if token_text.startswith("\n")
        ]

    def _encode_markup(self, text: str) -> list[int]:
        return list(self._markup_tokenizer.encode(text, add_special_tokens=False).ids)

    def encode(self, text: str) -> list[int]:
        """Encode untrusted `text`. Special tokens in it are encoded as plain text."""
        return list(self._text_tokenizer.encode(text, add_special_tokens=False).ids)

    def decode(self, ids: list[int]) -> str:
        return str(self._text_tokenizer.decode(ids))

    def convert_ids_to_tokens(self, ids: list[int]) -> list[str]:
        return [str(self._text_tokenizer.id_to_token(index)) for index in ids]

    def convert_tokens_to_ids(self, tokens: list[str]) -> list[int]:
        return [
            index
            for token in tokens
            if (index := self._text_tokenizer.token_to_id(token)) is not None
        ]

    def encode_prefix(self, system: str) -> list[int]:
        """Encode the prefix that all prompts with the message `system` share."""
        return self._encode_markup(self.chat_template.head + system + self.chat_template.middle)

    def encode_prompt(self, prompt: Prompt) -> list[int]:
        """Encode `prompt` up to the assistant's turn, without `assistant_prefix`."""
        tail = self._encode_markup(self.chat_template.tail)
        return self.encode_prefix(prompt.system) + self.encode(prompt.user) + tail

    def encode_with_prefill(self, prompt: Prompt) -> list[int]:
        """Encode `prompt`, followed by its `assistant_prefix`."""
        return self.encode_prompt(prompt) + self.encode(prompt.assistant_prefix)


def load_chat_tokenizer(weights: Weights) -> ChatTokenizer:
    """Load the tokenizer that `weights` were trained with, without transformers if possible."""
    if weights.trained and (weights.trained / CHAT_TEMPLATE_FILE).exists():
        return ChatTokenizer.load(weights.trained)
    if chat_tokenizer := derive_chat_tokenizer(weights):
        return chat_tokenizer
    require_extra("cuda", f"The tokenizer of {weights.base}")
    from issuesmith_models.loading import load_config, load_tokenizer

    seq2seq = load_config(weights).is_encoder_decoder
    return ChatTokenizer.from_transformers(load_tokenizer(weights), seq2seq=seq2seq)


def derive_chat_tokenizer(weights: Weights) -> ChatTokenizer | None:
    """Reproduce the tokenizer that transformers would load, or return None if that needs it."""
    directory = weights.resolve_directory(TOKENIZER_FILES)
    config_path, tokenizer_path = directory / "tokenizer_config.json", directory / "tokenizer.json"
    is_llama = read_json_object(weights.get_config_path()).get("model_type") == "llama"
    if not (is_llama and config_path.exists() and tokenizer_path.exists()):
        return None
    config, tokenizer = read_json_object(config_path), Tokenizer.from_file(str(tokenizer_path))
    class_name = str(config.get("tokenizer_class")).removesuffix("Fast")
    if class_name == "GPT2Tokenizer":  # This drops SmolLM2's pre-tokenizer for digits.
        add_prefix_space = bool(config.get("add_prefix_space"))
        tokenizer.normalizer = None
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=add_prefix_space)
        tokenizer.decoder = decoders.ByteLevel()
    elif class_name not in GENERIC_TOKENIZER_CLASSES:
        return None

    special_tokens = {
        name: token["content"] if isinstance(token, dict) else token
        for name in ("bos_token", "eos_token", "unk_token", "pad_token")
        if (token := config.get(name))
    }
    defined = {t.content for t in tokenizer.get_added_tokens_decoder().values() if t.special}
    if "eos_token" not in special_tokens or not defined.issuperset(special_tokens.values()):
        return None
    source = config.get("chat_template") or ""
    if (template_path := directory / "chat_template.jinja").exists():
        source = template_path.read_text(encoding="utf-8")
    if not isinstance(source, str):  # A list of named templates.
        return None
    try:
        render = _compile_chat_template(source, special_tokens) if source else None
    except TemplateSyntaxError:  # transformers has tags of its own.
        return None
    bos_token, eos_token = special_tokens.get("bos_token", ""), special_tokens["eos_token"]
    return ChatTokenizer(tokenizer.to_str(), _build_chat_template(render, bos_token, eos_token))


def _compile_chat_template(source: str, special_tokens: dict[str, str]) -> RenderChat:
    def raise_exception(message: str) -> NoReturn:
        raise TemplateError(message)

    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    functions = {"raise_exception": raise_exception, "strftime_now": time.strftime}
    template = environment.from_string(source, globals=functions | special_tokens)
    return lambda messages: template.render(
        messages=messages, add_generation_prompt=True, tools=None, documents=None
    )


def _build_chat_template(render: RenderChat | None, bos_token: str, eos_token: str) -> ChatTemplate:
    plain_parts = [bos_token, "\n\n", "\n\nAnswer:\n"]
    head, middle, tail = _split_chat_template(render) if render else plain_parts
    return ChatTemplate(head=head, middle=middle, tail=tail, end_token=eos_token)


def _split_chat_template(render: RenderChat) -> list[str]:
    """Split the template around both messages. Without a system role, both are the user's."""
    placeholder = "\ue000"
    for turns in (
        {"system": placeholder, "user": placeholder},
        {"user": f"{placeholder}\n\n{placeholder}"},
    ):
        with suppress(TemplateError):
            chat = render([{"role": role, "content": text} for role, text in turns.items()])
            if chat.count(placeholder) == 2:
                return chat.split(placeholder)
    raise IssuesmithError("The base's chat template accepts no user message. Choose another base.")
