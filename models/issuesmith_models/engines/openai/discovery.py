"""Determines whether a server runs our adapter or a general model, and refuses the bare base."""

import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from pydantic import BaseModel, RootModel

from issuesmith.errors import IssuesmithError
from issuesmith_models.engines.openai.client import ModelServerClient


@dataclass(frozen=True)
class ServedModel:
    kind: Literal["vLLM adapter", "llama.cpp adapter", "general model"]
    name: str
    lora_id: int | None = None

    @property
    def is_general(self) -> bool:
        return self.kind == "general model"


class _ModelEntry(BaseModel):
    id: str
    root: str | None = None
    parent: str | None = None
    """On vLLM, the `id` of a LoRA adapter's base."""

    def is_named(self, base: str) -> bool:
        """Match `base` however servers spell it, as in `smollm2:1.7b` or a GGUF file's path."""
        base_name = _normalize_name(PurePath(base).name).removesuffix("instruct")
        return any(base_name in _normalize_name(name or "") for name in (self.id, self.root))


class _ModelList(BaseModel):
    data: list[_ModelEntry]


class _LoraEntry(BaseModel):
    id: int
    path: str


def discover_model(client: ModelServerClient, name: str | None, base: str) -> ServedModel:
    """Resolve the model `name` or, without one, the server's only adapter for `base`."""
    model_list = client.get_optional("/v1/models", _ModelList)
    entries = {entry.id: entry for entry in model_list.data} if model_list else {}
    adapters = [
        ServedModel("vLLM adapter", entry.id)
        for entry in entries.values()
        if entry.parent in entries and entries[entry.parent].is_named(base)
    ]
    if loras := client.get_optional("/lora-adapters", RootModel[list[_LoraEntry]]):
        adapters += [
            ServedModel("llama.cpp adapter", PurePath(lora.path).stem, lora.id)
            for lora in loras.root
        ]
        if len(loras.root) == 1:  # llama.cpp applies it whatever the request's model name.
            return adapters[-1]
    matches = [adapter for adapter in adapters if name in (None, adapter.name)]
    if len(matches) == 1:
        return matches[0]

    entry = entries.get(name or "") or _ModelEntry(id=name or "")
    if matches:
        problem = "has several adapters"
    elif name is None:
        problem = f"has no adapter for {base}"
    elif entry.parent:
        problem = f"serves {name} on {entry.parent}, but the summary adapter's base is {base}"
    # llama.cpp answers to any name with its only model.
    elif entry.is_named(base) or (
        name not in entries and loras and any(e.is_named(base) for e in entries.values())
    ):
        problem = f"would answer for {name} with the bare base {base}, without the adapter"
    else:
        return ServedModel("general model", name)
    names = ", ".join(dict.fromkeys([*(adapter.name for adapter in adapters), *entries])) or "none"
    raise IssuesmithError(
        f"The model server at {client.url} {problem}. Set ISSUESMITH_ENGINE_MODEL to a loaded "
        f"adapter or to a general model. Available: {names}."
    )


def _normalize_name(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())
