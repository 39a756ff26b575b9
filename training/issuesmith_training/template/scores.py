"""Scores of written templates: overlap with the real one, validity, and obedience."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from nltk.corpus import wordnet
from nltk.tokenize import wordpunct_tokenize
from nltk.translate.meteor_score import single_meteor_score

from issuesmith.errors import IssuesmithError
from issuesmith.safe_yaml import YamlError
from issuesmith.templates.files import TEMPLATE_DIRECTORY
from issuesmith.templates.markdown import read_markdown, split_front_matter
from issuesmith.templates.validation.validator import validate_files
from issuesmith_models.template.prompt import Instruction
from issuesmith_training.evaluation.metrics import (
    bootstrap_estimate,
    compute_bleu,
    compute_rouge_per_row,
)
from issuesmith_training.template.instructions import InstructionKind, Pair

METRICS = ("rouge1", "rougeL", "bleu", "meteor")
FRONT_MATTER = ("name", "about", "title", "labels", "assignees")
INSTRUCTED_FIELDS = (*FRONT_MATTER, "headlines", "headline_style")


def require_wordnet() -> None:
    try:
        wordnet.ensure_loaded()
    except LookupError:
        raise IssuesmithError(
            "METEOR needs WordNet. Run `python -m nltk.downloader wordnet`, or set NLTK_DATA to "
            "a copy of conda-forge's nltk_data that only its owner can write to."
        ) from None


def score_outputs(outputs: Sequence[str], pairs: Sequence[Pair]) -> dict[str, Any]:
    """Score `outputs` against `pairs`, which has the same templates for each kind."""
    references = [pair.sample.text for pair in pairs]
    rows = compute_rouge_per_row(outputs, references)
    rows["meteor"] = [compute_meteor(*texts) for texts in zip(outputs, references, strict=True)]
    indexes_by_kind = {
        kind: [indexes for indexes, pair in enumerate(pairs) if pair.kind == kind]
        for kind in InstructionKind
    }
    kinds = {
        kind.value: {name: round(fmean(rows[name][i] for i in indexes), 2) for name in rows}
        | {
            "bleu": compute_bleu([outputs[i] for i in indexes], [references[i] for i in indexes])[
                "value"
            ]
        }
        for kind, indexes in indexes_by_kind.items()
    }
    # A template's four outputs are alike, so the interval resamples templates.
    by_template = [
        fmean(rows["rougeL"][i] for i in indexes)
        for indexes in zip(*indexes_by_kind.values(), strict=True)
    ]
    checks = [
        check_instructed_fields(output, pair.instruction)
        for output, pair in zip(outputs, pairs, strict=True)
    ]
    return {
        "kinds": {
            kind: {name: kind_scores[name] for name in METRICS}
            for kind, kind_scores in kinds.items()
        },
        "mean": {name: round(fmean(k[name] for k in kinds.values()), 2) for name in METRICS},
        "mean_rougeL": bootstrap_estimate(by_template),
        "valid": _compute_percentage([is_valid(output) for output in outputs]),
        "obeys": {
            name: _compute_percentage([c[name] for c in checks if name in c])
            for name in INSTRUCTED_FIELDS
        },
    }


def compute_meteor(output: str, reference: str) -> float:
    words = wordpunct_tokenize(reference), wordpunct_tokenize(output)
    return 100 * float(single_meteor_score(*words))


def is_valid(output: str) -> bool:
    return not any(validate_files({f"{TEMPLATE_DIRECTORY}/template.md": output}).values())


def check_instructed_fields(output: str, instruction: Instruction) -> dict[str, bool]:
    """Return, for each field that `instruction` sets, whether `output` has that value."""
    expected = {
        name: value
        for name in INSTRUCTED_FIELDS
        if (value := getattr(instruction, name)) is not None
    }
    try:
        template = read_markdown(output)
    except YamlError:
        return dict.fromkeys(expected, False)
    actual = {name: getattr(template, name) for name in INSTRUCTED_FIELDS}
    if split_front_matter(output)[0] is None:
        actual |= dict.fromkeys(FRONT_MATTER)
    if not template.headlines:
        actual["headline_style"] = ""
    if expected.get("headline_style") == "form":
        expected["headline_style"] = "###"
    return {name: actual[name] == value for name, value in expected.items()}


def _compute_percentage(passed: Sequence[bool]) -> float | None:
    return round(100 * fmean(passed), 1) if passed else None


def format_score_tables(
    scores: Mapping[str, Any], template_count: int, *, adapter_systems: Collection[str]
) -> str:
    overlap = [
        [
            system,
            *(_format_metrics(system_scores["kinds"][kind]) for kind in InstructionKind),
            _format_metrics(system_scores["mean"]),
        ]
        for system, system_scores in scores.items()
    ]
    best_baseline = max(
        system_scores["mean"]["rougeL"]
        for system, system_scores in scores.items()
        if system not in adapter_systems
    )
    rouge = [
        [
            system,
            "{value:.1f} ({low:.1f} to {high:.1f})".format(**system_scores["mean_rougeL"]),
            f"{system_scores['mean']['rougeL'] / best_baseline:.2f}" if best_baseline else "-",
        ]
        for system, system_scores in scores.items()
    ]
    percentages = [
        [
            system,
            *map(
                _format_percentage,
                (
                    system_scores["valid"],
                    *(system_scores["obeys"][name] for name in INSTRUCTED_FIELDS),
                ),
            ),
        ]
        for system, system_scores in scores.items()
    ]
    parts = [
        f"ROUGE-1 / ROUGE-L / BLEU / METEOR, on {template_count} test templates for each kind:",
        _format_table(["System", *InstructionKind, "Mean"], overlap),
        _format_table(["System", "Mean ROUGE-L (95% interval)", "Times the best baseline"], rouge),
        "Outputs that are valid, and that obey a field where it is given:",
        _format_table(["System", "valid", *INSTRUCTED_FIELDS], percentages),
    ]
    return "\n\n".join(parts) + "\n"


def _format_metrics(system_scores: Mapping[str, float]) -> str:
    return " / ".join(f"{system_scores[name]:.1f}" for name in METRICS)


def _format_percentage(percentage: float | None) -> str:
    return "-" if percentage is None else f"{percentage:.0f}%"


def _format_table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
