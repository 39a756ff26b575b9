"""Shares one process's models among its concurrent jobs."""

import logging
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from issuesmith.issues.schema import ParsedIssue
from issuesmith_models.embedding import Embedder
from issuesmith_models.engines.base import Completion, Engine, GenerationParams
from issuesmith_models.engines.openai.client import ModelServerUnavailableError
from issuesmith_models.registry import ModelRegistry
from issuesmith_models.selection import Selector
from issuesmith_models.summary.prompt import Tags
from issuesmith_models.template.writer import TemplateWriter
from issuesmith_models.tokenizer import ChatTokenizer, Prompt

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Request:
    tags: Tags
    report: ParsedIssue
    summary: Future[str | None] = field(default_factory=Future)


class Batcher:
    """A thread-safe summarizer. When the model is idle, it runs the pending requests as a batch."""

    def __init__(self, models: ModelRegistry) -> None:
        self.model_thread = ThreadPoolExecutor(1, thread_name_prefix="model")
        self._models = models
        self._pending: deque[_Request] = deque()

    def summarize_all(self, reports: Sequence[tuple[Tags, ParsedIssue]]) -> list[str | None]:
        max_batch_size = self._models.summarizer.batch_size
        requests = [_Request(tags, report) for tags, report in reports]
        for request in requests:
            self._pending.append(request)
            self.model_thread.submit(self._run_next_batch, max_batch_size)
        return [request.summary.result() for request in requests]

    def _run_next_batch(self, max_batch_size: int) -> None:
        if batch_size := min(max_batch_size, len(self._pending)):
            self._run_batch([self._pending.popleft() for _ in range(batch_size)])

    def _run_batch(self, batch: Sequence[_Request]) -> None:
        """Run `batch`. After an error, retry each request alone so that only the cause fails."""
        start_time = time.monotonic()
        try:
            summaries = self._models.summarizer.summarize_all([(r.tags, r.report) for r in batch])
            results = list(zip(batch, summaries, strict=True))
        except Exception as error:
            if len(batch) == 1 or isinstance(error, ModelServerUnavailableError):
                for request in batch:
                    request.summary.set_exception(error)
                return
            log.warning("a batch failed (%s); retrying its reports singly", type(error).__name__)
        else:
            log.debug(
                "the model read a batch of %d in %.4f s", len(batch), time.monotonic() - start_time
            )
            for request, summary in results:
                request.summary.set_result(summary)
            return
        for request in batch:
            self._run_batch([request])


@dataclass(frozen=True)
class _ExecutorEngine:
    """An `Engine` that runs `engine` on `executor`."""

    engine: Engine
    executor: ThreadPoolExecutor

    @property
    def chat_tokenizer(self) -> ChatTokenizer:
        return self.engine.chat_tokenizer

    @property
    def batch_size(self) -> int:
        return self.engine.batch_size

    def generate(
        self, prompts: Sequence[Prompt], params: GenerationParams
    ) -> list[list[Completion]]:
        return self.executor.submit(self.engine.generate, prompts, params).result()


class SharedModels:
    """Thread-safe `Models`, which run both generative models on one thread."""

    def __init__(self, models: ModelRegistry) -> None:
        self._models = models
        self.summarizer = Batcher(models)

    @property
    def selector(self) -> Selector:
        return self._models.selector

    @property
    def template_writer(self) -> TemplateWriter:
        engine = self._models.template_writer.engine
        return TemplateWriter(_ExecutorEngine(engine, self.summarizer.model_thread))

    @property
    def embedder(self) -> Embedder:
        return self._models.embedder

    def summarize_non_english(self, report: ParsedIssue) -> str | None:
        return self._models.summarize_non_english(report)
