"""A process's models, each loaded once and only when first needed."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

from pydantic import ValidationError

from issuesmith.errors import IssuesmithError
from issuesmith.issues.schema import ParsedIssue
from issuesmith.settings import Settings
from issuesmith_models.adapter import Adapter, find_adapter
from issuesmith_models.embedding import ENCODER_WEIGHTS, Embedder, load_embedder
from issuesmith_models.encoder import export_cached
from issuesmith_models.encoder.cache import get_encoder_entry
from issuesmith_models.encoder.runtime import resolve_local_base
from issuesmith_models.engines.factory import (
    create_engine,
    prefers_onnx,
    select_engine_device,
    select_local_engine,
)
from issuesmith_models.engines.onnx.cache import find_damaged_cache_files, get_cache_entry
from issuesmith_models.engines.openai.client import ModelServerUnavailableError
from issuesmith_models.engines.openai.engine import OpenAIEngine
from issuesmith_models.selection import Selection, Selector, load_selector
from issuesmith_models.selection import inputs as selection_inputs
from issuesmith_models.summary import general_model, prompt
from issuesmith_models.summary.summarizer import InferenceConfig, Summarizer
from issuesmith_models.template import prompt as instruction
from issuesmith_models.template.writer import TemplateWriter
from issuesmith_models.tokenizer import load_chat_tokenizer
from issuesmith_models.weights import Weights

log = logging.getLogger(__name__)


class BatchSummarizer(Protocol):
    def summarize_all(
        self, reports: Sequence[tuple[prompt.Tags, ParsedIssue]]
    ) -> list[str | None]: ...


class IssueSelector(Protocol):
    def select(self, title: str, report: ParsedIssue, *, repo: str = "") -> Selection: ...


class Models(Protocol):
    """The models that jobs use: a `ModelRegistry`, or the `SharedModels` of a worker."""

    @property
    def selector(self) -> IssueSelector: ...

    @property
    def summarizer(self) -> BatchSummarizer: ...

    @property
    def template_writer(self) -> TemplateWriter: ...

    @property
    def embedder(self) -> Embedder: ...

    def summarize_non_english(self, report: ParsedIssue) -> str | None: ...


class ModelRegistry:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def selection_adapter(self) -> Adapter:
        return find_adapter(
            self._settings.selection_adapter,
            task="selection",
            prompt_version=selection_inputs.PROMPT_VERSION,
            bases_dir=self._settings.bases_dir,
        )

    @cached_property
    def summary_adapter(self) -> Adapter:
        return find_adapter(
            self._settings.summary_adapter,
            task="summary",
            prompt_version=prompt.PROMPT_VERSION,
            bases_dir=self._settings.bases_dir,
        )

    @cached_property
    def template_adapter(self) -> Adapter:
        return find_adapter(
            self._settings.template_adapter,
            task="template",
            prompt_version=instruction.PROMPT_VERSION,
            bases_dir=self._settings.bases_dir,
        )

    @cached_property
    def inference_config(self) -> InferenceConfig:
        try:
            return InferenceConfig.model_validate(self.summary_adapter.card.serving)
        except ValidationError as error:
            first_error, directory = error.errors()[0], self.summary_adapter.directory
            raise IssuesmithError(
                f"The card in {directory}: serving.{first_error['loc'][0]}: {first_error['msg']}"
            ) from None

    @cached_property
    def remote_engine(self) -> OpenAIEngine | None:
        """The model server's engine, which replaces the summary adapter's local one."""
        if self._settings.engine != "openai":
            return None
        adapter = self.summary_adapter
        chat_tokenizer = load_chat_tokenizer(adapter.weights)
        return OpenAIEngine(
            self._settings, adapter.card.base, chat_tokenizer, general_model.FEW_SHOT_PROMPTS
        )

    @cached_property
    def selector(self) -> Selector:
        return load_selector(self.selection_adapter, cache_dir=self._settings.cache_dir)

    @cached_property
    def summarizer(self) -> Summarizer:
        engine = self.remote_engine or create_engine(self.summary_adapter.weights, self._settings)
        return Summarizer(engine, self.inference_config)

    def summarize_non_english(self, report: ParsedIssue) -> str | None:
        """Return a validated summary in the report's language; None without a general model."""
        engine = self.remote_engine
        if engine and engine.discover_model().is_general:
            return general_model.summarize_non_english(engine, report)
        return None

    @cached_property
    def template_writer(self) -> TemplateWriter:
        return TemplateWriter(create_engine(self.template_adapter.weights, self._settings))

    @cached_property
    def embedder(self) -> Embedder:
        return load_embedder(self._settings)

    def check(self) -> None:
        """Raise on a bad adapter or device, without downloading or loading anything."""
        _ = self.selection_adapter, self.inference_config, self.describe()

    def find_damage(self) -> list[str]:
        """Describe the damaged model files that a worker would read. Changes nothing."""
        uses_onnx = prefers_onnx(self._settings)
        cache_dir = self._settings.cache_dir
        embedder_weights = resolve_local_base(ENCODER_WEIGHTS, self._settings.bases_dir)
        entries: dict[Weights, Path | None] = {
            weights: get_encoder_entry(weights, cache_dir)
            for weights in (self.selection_adapter.weights, embedder_weights)
        }
        for adapter in self._get_local_adapters():
            entry = get_cache_entry(adapter.weights, cache_dir)
            entries[adapter.weights] = entry if uses_onnx else None
        problems = []
        for weights, directory in entries.items():
            if not (directory and directory.is_dir()):
                problems.append(weights.find_damage())
            elif damaged := find_damaged_cache_files(directory):
                problems.append(
                    f"{directory} has missing or damaged files ({', '.join(damaged)}). "
                    "Restart the model worker to rebuild it."
                )
        return [problem for problem in dict.fromkeys(problems) if problem]

    def prepare(self) -> None:
        """Download and convert the models, and validate the model server if it is available."""
        try:
            if self.remote_engine:
                self.remote_engine.discover_model()
        except ModelServerUnavailableError as error:
            log.warning("%s; jobs that need it are delayed", error)
        export_cached(self.selection_adapter.weights, self._settings.cache_dir)
        for adapter in self._get_local_adapters():
            if select_local_engine(adapter.weights, self._settings) != "onnx":
                adapter.weights.resolve_directory()
        try:
            load_embedder(self._settings)
        except IssuesmithError as error:
            log.warning("%s; comments have no duplicates or labels until this is fixed", error)

    def describe(self) -> dict[str, str]:
        """Return the device, the adapters and any model server, for logs and the status page."""
        settings = self._settings
        description = {"device": select_engine_device(settings)} | {
            f"{adapter.card.task}_adapter": f"{adapter.directory.name} on {adapter.card.base}"
            for adapter in self._get_local_adapters()
        }
        if settings.engine == "openai":
            model = settings.engine_model or "the summary adapter"
            description["issue_text_is_sent_to"] = f"{settings.engine_url} ({model})"
        return description

    def _get_local_adapters(self) -> list[Adapter]:
        is_remote = self._settings.engine == "openai"
        return [*([] if is_remote else [self.summary_adapter]), self.template_adapter]
