"""GIRT's preprocessing: filter, anonymise, normalise, remove duplicates and non-Latin text."""

import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from issuesmith.errors import IssuesmithError
from issuesmith.files import read_numbered_rows
from issuesmith.safe_yaml import YamlError
from issuesmith.templates.files import get_format, is_config, read_template
from issuesmith.templates.markdown import write_markdown
from issuesmith.templates.schema import Field, Template
from issuesmith_training.template.anonymization import anonymize_template

Row = Mapping[str, Any]

# A template that occurs in two splits stays in the earlier one, to prevent test leakage.
SPLITS = ("test", "validation", "train")


@dataclass(frozen=True)
class Sample:
    """A preprocessed template. `text` is what the model learns to write."""

    repo: str
    template: Template
    is_form: bool

    @cached_property
    def text(self) -> str:
        return write_markdown(self.template).rstrip()


@dataclass(frozen=True)
class Corpus:
    splits: dict[str, list[Sample]]
    dropped: Counter[str]

    def describe(self) -> str:
        split_sizes = ", ".join(f"{len(self.splits[split])} {split}" for split in reversed(SPLITS))
        dropped = ", ".join(f"{count} {reason}" for reason, count in self.dropped.most_common())
        return f"Templates: {split_sizes}. Dropped: {dropped or 'none'}."


def preprocess_templates(rows: Mapping[str, Iterable[Row]]) -> Corpus:
    """Build the corpus from each split's `rows`, which have `repo`, `path` and `text`."""
    corpus = Corpus({split: [] for split in SPLITS}, Counter())
    seen_keys: set[str] = set()
    for split in SPLITS:
        for row in rows.get(split, ()):
            sample = _parse_sample(row)
            if isinstance(sample, str):
                corpus.dropped[sample] += 1
            elif sample.text in seen_keys:
                corpus.dropped["a duplicate"] += 1
            elif not _is_latin(sample.text):
                corpus.dropped["not in Latin script"] += 1
            else:
                seen_keys.add(sample.text)
                corpus.splits[split].append(sample)
    return corpus


def split_at_random(corpus: Corpus, seed: int) -> Corpus:
    """Split by template, as the paper does: a tenth each for test and validation."""
    samples = [sample for split in SPLITS for sample in corpus.splits[split]]
    random.Random(seed).shuffle(samples)
    tenth = len(samples) // 10
    parts = (samples[:tenth], samples[tenth : 2 * tenth], samples[2 * tenth :])
    return Corpus(dict(zip(SPLITS, parts, strict=True)), corpus.dropped)


def _parse_sample(row: Row) -> Sample | str:
    """Return the row's sample, or the reason to drop it."""
    if is_config(row["path"]):
        return "a config.yml"
    try:
        template = read_template(row["path"], row["text"])
    except YamlError:
        return "unreadable"
    if not (template.name and template.about):
        return "no name or about"
    template = _normalize_template(anonymize_template(template, row["repo"]))
    if not template.fields:
        return "no body"
    return Sample(row["repo"], template, get_format(row["path"]) == "form")


def _normalize_template(template: Template) -> Template:
    fields = (
        Field(
            kind="textarea" if field.label else "markdown",
            label=" ".join(field.label.split()),
            description=re.sub(r"\n{3,}", "\n\n", _trim_lines(field.description)).strip("\n"),
        )
        for field in template.fields
    )
    return replace(
        template,
        name=" ".join(template.name.split()),
        about=" ".join(template.about.split()),
        title=" ".join(template.title.split()),
        fields=tuple(field for field in fields if field.label or field.description),
    )


def _trim_lines(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.splitlines())


def _is_latin(text: str) -> bool:
    """Emoji and signs belong to no script; a stray letter, as in `¯\\_(ツ)_/¯`, is tolerated."""
    letters = [character for character in text if character.isalpha()]
    non_latin_count = sum(
        not unicodedata.name(letter, "").startswith("LATIN") for letter in letters
    )
    return non_latin_count <= len(letters) // 100


REQUIRED_KEYS = ("repo", "path", "text")


def load_corpus(data: Sequence[Path], seed: int) -> Corpus:
    """Load `data`. Files not named `train`, `validation` or `test` are split at random."""
    files = [
        file for path in data for file in (_list_split_files(path) if path.is_dir() else [path])
    ]
    split_files = [file for file in files if _get_split_name(file) in SPLITS]
    rows: defaultdict[str, list[Row]] = defaultdict(list)
    for file in files:
        rows[_get_split_name(file) if file in split_files else "train"] += _read_template_rows(file)
    corpus = preprocess_templates(rows)
    return corpus if split_files else split_at_random(corpus, seed)


def _get_split_name(file: Path) -> str:
    return file.name.lower().partition(".")[0]


def _list_split_files(directory: Path) -> list[Path]:
    files = [file for file in sorted(directory.iterdir()) if _get_split_name(file) in SPLITS]
    if not files:
        raise IssuesmithError(
            f"{directory} has no train.jsonl[.gz] or test.jsonl[.gz]. Pass the file to --data."
        )
    return files


def _read_template_rows(file: Path) -> Iterator[Row]:
    for number, row in read_numbered_rows(file):
        if missing_keys := [key for key in REQUIRED_KEYS if not isinstance(row.get(key), str)]:
            raise IssuesmithError(
                f"{file}:{number}: the row has no `{missing_keys[0]}`. "
                "A template's row has the strings repo, path and text."
            )
        yield row
