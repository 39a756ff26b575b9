"""Generates one validated title per parsed report."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel, ConfigDict, PositiveInt

from issuesmith.issues.schema import ParsedIssue
from issuesmith_models.engines.base import Engine, GenerationParams
from issuesmith_models.summary.excerpt import SummaryInput, build_excerpt
from issuesmith_models.summary.prompt import Tags, build_prompt
from issuesmith_models.summary.reranking import (
    compute_penalty,
    find_copied_background,
    select_best_title,
)


class InferenceConfig(BaseModel):
    """An adapter's inference settings, copied from its training config to its card."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    input_tokens: PositiveInt = 192
    output_tokens: PositiveInt = 30
    beams: PositiveInt = 6
    passes: PositiveInt | None = 8
    length_penalty: float = 1.0

    @property
    def generation_params(self) -> GenerationParams:
        return GenerationParams(
            max_tokens=self.output_tokens,
            num_beams=self.beams,
            length_penalty=self.length_penalty,
            max_forward_passes=self.passes,
        )


class Summarizer:
    """Generates titles from the body alone: the issue's own title is never an input."""

    def __init__(self, engine: Engine, config: InferenceConfig) -> None:
        self._engine = engine
        self._config = config

    @property
    def batch_size(self) -> int:
        """The preferred number of reports per `summarize_all` call."""
        return self._engine.batch_size

    def summarize_all(self, reports: Sequence[tuple[Tags, ParsedIssue]]) -> list[str | None]:
        max_tokens, chat_tokenizer = self._config.input_tokens, self._engine.chat_tokenizer
        sources = [
            SummaryInput(tags, report, build_excerpt(report, chat_tokenizer, max_tokens))
            for tags, report in reports
        ]
        titles = self._generate_with_fallback([source for source in sources if source.excerpt])
        titles |= self._regenerate_without_background(titles)
        return [titles.get(source) for source in sources]

    def _generate_with_fallback(self, sources: Sequence[SummaryInput]) -> dict[SummaryInput, str]:
        """Generate titles, retrying without the pass limit where no candidate is valid."""
        titles: dict[SummaryInput, str] = {}
        limited_params = self._config.generation_params
        for params in dict.fromkeys(
            [limited_params, replace(limited_params, max_forward_passes=None)]
        ):
            titles |= self._generate_titles(
                [source for source in sources if source not in titles], params
            )
        return titles

    def _regenerate_without_background(
        self, titles: dict[SummaryInput, str]
    ) -> dict[SummaryInput, str]:
        """Regenerate each title that copies a background sentence, without that sentence."""
        originals = {
            source.remove_sentence(sentence): source
            for source, title in titles.items()
            if (sentence := find_copied_background(title, source))
        }
        return {
            originals[reduced]: title
            for reduced, title in self._generate_titles(
                list(originals), self._config.generation_params
            ).items()
            if not compute_penalty(title, originals[reduced])
        }

    def _generate_titles(
        self, sources: Sequence[SummaryInput], params: GenerationParams
    ) -> dict[SummaryInput, str]:
        prompts = [build_prompt(source.tags, source.excerpt) for source in sources]
        results = zip(sources, self._engine.generate(prompts, params), strict=True)
        return {
            source: title
            for source, completions in results
            if (title := select_best_title(completions, source))
        }
