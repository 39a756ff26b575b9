"""Scores a template adapter on the four kinds of instruction, beside models that were not tuned."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from issuesmith.errors import IssuesmithError
from issuesmith.settings import Settings
from issuesmith.templates.markdown import write_body, write_markdown
from issuesmith_models.adapter import Adapter, find_adapter
from issuesmith_models.engines.base import Completion, GenerationParams
from issuesmith_models.template.postprocessing import get_raw_output
from issuesmith_models.template.prompt import PROMPT_VERSION, REPO_NAME
from issuesmith_models.template.writer import TemplateWriter
from issuesmith_models.tokenizer import Prompt
from issuesmith_models.weights import Weights
from issuesmith_training.evaluation.generation_cache import CachedEngine
from issuesmith_training.evaluation.score_files import save_scores
from issuesmith_training.rows import write_jsonl
from issuesmith_training.template.corpus import Sample, load_corpus
from issuesmith_training.template.dataset import build_evaluation_pairs
from issuesmith_training.template.instructions import Pair
from issuesmith_training.template.recipe import GirtConfig
from issuesmith_training.template.scores import format_score_tables, require_wordnet, score_outputs

BASELINE = "google/flan-t5-base"
DEFAULT_TEMPLATE_COUNT = 30
GENERATION_PARAMS = GenerationParams(max_tokens=384)
PLACEHOLDER_NAME = "Projectname"
RAW_SYSTEM = "adapter, own text"
POSTPROCESSED_SYSTEM = "adapter, finished file"


def evaluate_adapter(
    adapter_name: str,
    *,
    data: list[Path],
    rows: int | None,
    output_directory: Path,
    settings: Settings,
    baseline: str = BASELINE,
    update_card: bool | None = None,
) -> str:
    """Write the scores and outputs to `output_directory`, and return the Markdown tables."""
    adapter = find_adapter(
        adapter_name, task="template", prompt_version=PROMPT_VERSION, bases_dir=settings.bases_dir
    )
    require_wordnet()
    pairs, examples = load_pairs(adapter, data, rows or DEFAULT_TEMPLATE_COUNT, settings)
    engine = CachedEngine(adapter.weights, settings, "adapter")
    prompts = [Prompt(pair.instruction.text()) for pair in pairs]
    drafts = [draft for [draft] in engine.generate(prompts, GENERATION_PARAMS)]
    writer = TemplateWriter(engine)
    outputs = {
        RAW_SYSTEM: list(map(get_raw_output, drafts)),
        POSTPROCESSED_SYSTEM: _postprocess_drafts(drafts, pairs, writer),
    }
    untuned = Weights(base=adapter.weights.base, revision=adapter.weights.revision)
    for name, weights in {adapter.card.base: untuned, baseline: Weights(base=baseline)}.items():
        outputs |= generate_baseline_outputs(Path(name).name, weights, pairs, examples, settings)

    scores = {system: score_outputs(texts, pairs) for system, texts in outputs.items()}
    templates = len({pair.sample.text for pair in pairs})
    report = format_score_tables(
        scores, templates, adapter_systems=(RAW_SYSTEM, POSTPROCESSED_SYSTEM)
    )
    write_jsonl(output_directory / "outputs.jsonl.gz", _build_output_rows(pairs, outputs))
    (output_directory / "scores.md").write_text(report, encoding="utf-8")
    summary = {"templates": templates, "systems": scores}
    save_scores(adapter, "test", summary, output_directory, update_card=update_card)
    return report


def load_pairs(
    adapter: Adapter, data: list[Path], count: int, settings: Settings
) -> tuple[list[Pair], list[Pair]]:
    """Return the test pairs, and the one-shot example for each kind of instruction."""
    config = GirtConfig.model_validate(adapter.card.config)
    splits = load_corpus(data, config.seed).splits
    if not (splits["test"] and splits["train"]):
        raise IssuesmithError(
            "Evaluation needs test templates, and training templates to take its example from. "
            "Pass the --data used for training: a directory with both, or one file to split."
        )
    summaries = config.instruct.summaries
    if summaries.model == adapter.card.base and not summaries.revision:
        # The copy that the adapter runs on, so that the instructions do not change with the hub.
        adapter_base = {"model": adapter.weights.base, "revision": adapter.weights.revision}
        summaries = summaries.model_copy(update=adapter_base)
    return (
        build_evaluation_pairs(splits["test"], count, summaries, settings),
        build_evaluation_pairs([find_most_common_sample(splits["train"])], 1, summaries, settings),
    )


def generate_baseline_outputs(
    name: str, weights: Weights, pairs: list[Pair], examples: list[Pair], settings: Settings
) -> dict[str, list[str]]:
    engine = CachedEngine(weights, settings, name)
    shots = {f"{name}, zero-shot": {}, f"{name}, one-shot": {e.kind: e for e in examples}}
    return {
        system: [
            get_raw_output(completion).strip()
            for [completion] in engine.generate(
                [build_baseline_prompt(pair, demonstrations.get(pair.kind)) for pair in pairs],
                GENERATION_PARAMS,
            )
        ]
        for system, demonstrations in shots.items()
    }


def _postprocess_drafts(
    drafts: list[Completion], pairs: list[Pair], writer: TemplateWriter
) -> list[str]:
    """Post-process as `TemplateWriter.write` does, with the project name as a token."""
    instructed_drafts = [
        (draft, pair.instruction) for draft, pair in zip(drafts, pairs, strict=True)
    ]
    templates = writer.postprocess_drafts(instructed_drafts, PLACEHOLDER_NAME, GENERATION_PARAMS)
    return [write_markdown(template).replace(PLACEHOLDER_NAME, REPO_NAME) for template in templates]


def _build_output_rows(
    pairs: Sequence[Pair], outputs: dict[str, list[str]]
) -> Iterator[dict[str, Any]]:
    for index, pair in enumerate(pairs):
        yield {
            "repo": pair.sample.repo,
            "kind": pair.kind,
            "instruction": pair.instruction.text(),
            "reference": pair.sample.text,
            "outputs": {system: texts[index] for system, texts in outputs.items()},
        }


REQUEST = (
    "Write a GitHub issue template, in Markdown with YAML front matter, that follows the "
    "instruction. Choose a value for each <|MASK|>, and leave each <|EMPTY|> empty."
)


def find_most_common_sample(samples: Sequence[Sample]) -> Sample:
    """Return the most frequent template, by headlines and then by body."""
    headline_counts = Counter(
        sample.template.headlines for sample in samples if sample.template.headlines
    )
    body_counts = Counter(write_body(sample.template) for sample in samples)
    return max(
        samples,
        key=lambda s: (headline_counts[s.template.headlines], body_counts[write_body(s.template)]),
    )


def build_baseline_prompt(pair: Pair, example: Pair | None) -> Prompt:
    demonstration = f"{_format_instruction(example)}\n{example.sample.text}\n\n" if example else ""
    return Prompt(f"{REQUEST}\n\n{demonstration}{_format_instruction(pair)}")


def _format_instruction(pair: Pair) -> str:
    return f"Instruction:\n{pair.instruction.text()}\nTemplate:"
