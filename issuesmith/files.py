"""Reads rows from JSON or JSON Lines files, plain or gzipped."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from issuesmith.errors import IssuesmithError

MAX_CHARACTERS = 200_000_000

_SPACE = re.compile(r"\s*")

Row = dict[str, Any]


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise IssuesmithError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise IssuesmithError(
            f"{path} is a truncated or invalid gzip file; download it again"
        ) from None


def read_rows(path: Path) -> Iterator[Row]:
    return (row for _, row in read_numbered_rows(path))


def parse_json_rows(text: str, source: str) -> Iterator[Row]:
    return (row for _, row in _parse_numbered_rows(text, source, 1))


def read_numbered_rows(path: Path) -> Iterator[tuple[int, Row]]:
    """Yield each row with the line number on which it, or its list, starts.

    JSON Lines are read one by one, so only a value that spans lines is limited in size.
    """
    with open_text(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_CHARACTERS + 1), ""), 1):
            text = line + file.read(MAX_CHARACTERS) if _is_multiline_value(line) else line
            if len(text) > MAX_CHARACTERS:
                raise IssuesmithError(
                    f"{path}:{number}: over {MAX_CHARACTERS:,} characters from here on; "
                    "write one whole object on each line"
                )
            yield from _parse_numbered_rows(text.rstrip(), str(path), number)


def _is_multiline_value(line: str) -> bool:
    end = line.rstrip()
    return bool(end) and not end.endswith("]" if line.lstrip().startswith("[") else "}")


def _parse_numbered_rows(text: str, source: str, line: int) -> Iterator[tuple[int, Row]]:
    """Parse concatenated objects and lists of objects, as `gh api --paginate` prints them."""
    decoder, first_line, start, end = json.JSONDecoder(), line, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            line = (
                first_line + error.lineno - 1 if isinstance(error, json.JSONDecodeError) else line
            )
            raise IssuesmithError(f"{source}:{line}: not JSON; give JSON or JSON Lines") from None
        for row in value if isinstance(value, list) else [value]:
            if not isinstance(row, dict):
                raise IssuesmithError(f"{source}:{line}: each row must be a JSON object")
            yield line, row
