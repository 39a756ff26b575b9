"""From raw reports to clean train, validation and test sets that share no report."""

import hashlib
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal

from issuesmith.errors import IssuesmithError
from issuesmith.text.redaction import redact_secrets
from issuesmith_training.summary.reports import ReportRow, read_reports

Split = Literal["auto", "project", "random"]

HELD_OUT = ("validation", "test")
HELD_OUT_FRACTION = 0.1
MIN_PROJECTS_TO_SPLIT = 10
# With `split: auto`, the maximum ratio between a by-project split's size and its target size.
MAX_IMBALANCE = 2.5
MAX_BODY_CHARACTERS = 65_536

_WORD = re.compile(r"\w+")
_LEADING_TAGS = re.compile(
    r"(?:[\W_]*?\[[^\[\]]{0,40}\]\s*[:-]?\s*|[^\w\[]*(?:bug|bug report|feat|feature|"
    r"feature request|question|enhancement|request|proposal|suggestion|issue|rfc|fr)"
    r"\s*(?::|- )\s*)+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class PreparedData:
    sets: dict[str, list[ReportRow]]
    dropped: Counter[str]


def strip_title_tags(title: str) -> str:
    tags = _LEADING_TAGS.match(title[:200])
    return " ".join(title[tags.end() if tags else 0 :].split())


def get_itape_rejection_reason(summary: str, body: str) -> str | None:
    """Return why iTAPE's filter rejects the title `summary`, or None."""
    title, text = _WORD.findall(summary.lower()), _WORD.findall(body.lower())
    if not text:
        return "no description"
    if not 5 <= len(summary.split()) <= 15:
        return "title not of 5 to 15 words"
    body_words = set(text)
    if sum(word in body_words for word in title) <= 0.3 * len(title):
        return "30% or less of the title is in the description"
    if SequenceMatcher(None, title, text, autojunk=False).find_longest_match().size > 0.7 * len(
        title
    ):
        return "over 70% of the title is copied from the description"
    return None


def prepare_data(paths: Sequence[Path], *, split: Split, seed: int) -> PreparedData:
    """Read, filter and split `paths`. Files named `validation.*` or `test.*` are held out."""
    rows_by_split: dict[str, list[ReportRow]] = {name: [] for name in (*HELD_OUT, "train")}
    for path in _expand_paths(paths):
        rows_by_split[_get_split_name(path)] += map(_normalize_row, read_reports(path))
    held_out = {
        key
        for name in HELD_OUT
        for row in rows_by_split[name]
        for key in _compute_identity_hashes(row)
    }
    if held_out and not rows_by_split["train"]:
        raise IssuesmithError(
            "There is no report to train on: files named validation.* or test.* are held out. "
            "Rename the file, or add another --data."
        )
    drop_counts: Counter[str] = Counter()
    training_rows = list(_filter_rows(rows_by_split["train"], held_out, drop_counts))
    if not training_rows:
        reasons = ", ".join(f"{count} {reason}" for reason, count in drop_counts.most_common())
        raise IssuesmithError(f"No report is left to train on ({reasons or 'the data is empty'}).")
    return PreparedData(
        rows_by_split | {"train": training_rows}
        if held_out
        else _split_rows(training_rows, split, seed),
        drop_counts,
    )


def count_training_overlap(rows: Iterable[ReportRow], training_rows: Iterable[ReportRow]) -> int:
    """Count the `rows` whose number, title or body occurs in `training_rows`."""
    seen_hashes = {key for row in training_rows for key in _compute_identity_hashes(row)}
    return sum(
        not seen_hashes.isdisjoint(_compute_identity_hashes(_normalize_row(row))) for row in rows
    )


def _get_split_name(path: Path) -> str:
    stem = path.name.lower().partition(".")[0]
    return stem if stem in HELD_OUT else "train"


def _expand_paths(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        training_files = [p for p in sorted(path.iterdir()) if p.name.lower().startswith("train.")]
        if not training_files:
            raise IssuesmithError(
                f"{path} has no file named train.*. Pass the file paths to --data."
            )
        yield from training_files
        yield from (p for p in sorted(path.iterdir()) if _get_split_name(p) in HELD_OUT)


def _normalize_row(row: ReportRow) -> ReportRow:
    summary = strip_title_tags(row.summary or row.title)
    return replace(row, summary=summary, body=row.body[:MAX_BODY_CHARACTERS])


def _compute_identity_hashes(row: ReportRow) -> list[bytes]:
    """Hash the body, title and number. Rows with a hash in common are the same report."""
    texts = [" ".join(_WORD.findall(text.lower())) for text in (row.body, row.summary)]
    texts += [f"{row.repo.lower()}#{row.number}"] if row.repo and row.number else []
    return [
        hashlib.blake2b(text.encode(errors="replace"), digest_size=12).digest() for text in texts
    ]


def _filter_rows(
    rows: list[ReportRow], held_out: set[bytes], dropped: Counter[str]
) -> Iterator[ReportRow]:
    seen_hashes: set[bytes] = set()
    for row in rows:
        if reason := get_itape_rejection_reason(row.summary, row.body):
            dropped[reason] += 1
            continue
        identities = _compute_identity_hashes(row)
        if held_out.intersection(identities):
            dropped["also in validation or test"] += 1
        elif seen_hashes.intersection(identities):
            dropped["duplicate"] += 1
        elif redact_secrets(row.title) != row.title:
            dropped["a secret or e-mail address in the title"] += 1
        else:
            seen_hashes.update(identities)
            yield replace(row, body=redact_secrets(row.body))


def _split_rows(rows: list[ReportRow], split: Split, seed: int) -> dict[str, list[ReportRow]]:
    projects = defaultdict(list)
    for row in rows:
        projects[row.repo.lower()].append(row)
    if split == "project" and len(projects) < 3:
        raise IssuesmithError("A split by project needs 3 projects or more. Use `split: random`.")
    if split == "project" or (split == "auto" and len(projects) >= MIN_PROJECTS_TO_SPLIT):
        sets = _hold_out_groups(list(projects.values()), seed)
        size_ratios = (len(sets[name]) / (HELD_OUT_FRACTION * len(rows)) for name in HELD_OUT)
        if split == "project" or all(1 / MAX_IMBALANCE <= s <= MAX_IMBALANCE for s in size_ratios):
            return sets
    return _hold_out_groups([[row] for row in rows], seed)


def _hold_out_groups(groups: list[list[ReportRow]], seed: int) -> dict[str, list[ReportRow]]:
    rng = random.Random(seed)
    rng.shuffle(groups)
    target_size = HELD_OUT_FRACTION * sum(map(len, groups))
    # Projects far over the target size come first, so they are the last to be held out.
    groups.sort(key=lambda group: -len(group) if len(group) > 2 * target_size else 0)
    sets: dict[str, list[ReportRow]] = {name: [] for name in HELD_OUT}
    for reserved_group_count, name in zip((2, 1), HELD_OUT, strict=True):
        while len(sets[name]) < target_size and len(groups) > reserved_group_count:
            sets[name] += groups.pop()
        rng.shuffle(sets[name])
    return sets | {"train": [row for group in groups for row in group]}
