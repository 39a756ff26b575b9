"""Readers and writers of training rows: JSON Lines and CSV exports."""

import csv
import gzip
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from issuesmith.errors import IssuesmithError
from issuesmith.files import open_text, read_rows

SEPARATORS = ",;\t|"
MAX_HEADER_LINE = 20
MAX_CELL_CHARACTERS = 10_000_000


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    return list(read_rows(path))


def write_jsonl(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with gzip.open(path, "wt", encoding="utf-8", compresslevel=1) as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def normalize_column_name(text: str) -> str:
    return " ".join(text.replace("_", " ").lower().split())


def read_numbered_csv(
    path: Path, *, required_columns: Iterable[Collection[str]], hint: str
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield line numbers and rows. The header is the first line with all `required_columns`.

    Jira writes a column once for each of its values; these are joined with commas.
    """
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    with open_text(path) as file:
        header_line, separator, names = _find_header(path, file, list(required_columns), hint)
        reader = csv.reader(file, delimiter=separator, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                if any(cell.strip() for cell in cells[len(names) :]):
                    raise csv.Error(
                        f"more cells than columns; quote text that contains {separator!r}"
                    )
                row: dict[str, list[str]] = {name: [] for name in names}
                for name, cell in zip(names, cells, strict=False):
                    row[name].extend([cell] if cell.strip() else [])
                if any(row.values()):
                    yield (
                        header_line + reader.line_num,
                        {name: ", ".join(cell_values) for name, cell_values in row.items()},
                    )
        except csv.Error as error:
            raise IssuesmithError(f"{path}:{header_line + reader.line_num}: {error}.") from None


def _find_header(
    path: Path, file: TextIO, required_columns: list[Collection[str]], hint: str
) -> tuple[int, str, list[str]]:
    for number, line in enumerate(islice(file, MAX_HEADER_LINE), 1):
        for separator in SEPARATORS:
            line_prefix = line[:MAX_CELL_CHARACTERS]
            cells = next(csv.reader([line_prefix], delimiter=separator, skipinitialspace=True), [])
            names = [normalize_column_name(cell) for cell in cells]
            if all(any(name in aliases for name in names) for aliases in required_columns):
                return number, separator, names
    expected = " and ".join(f"one of ({', '.join(aliases)})" for aliases in required_columns)
    raise IssuesmithError(
        f"{path}: no header in the first {MAX_HEADER_LINE} lines has {expected}. {hint}"
    )
