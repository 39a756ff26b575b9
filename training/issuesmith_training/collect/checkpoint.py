"""The checkpoint file of fetched pages, from which an interrupted collection resumes."""

import gzip
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from issuesmith.errors import IssuesmithError

FORMAT_VERSION = 1
# Rows are not redacted, and may come from a private tracker.
_FILE_MODE = 0o600


@dataclass(frozen=True)
class Page:
    """A page of rows. `cursor` identifies the next page, and is None on the last one."""

    rows: list[dict[str, Any]]
    cursor: str | None


@dataclass(frozen=True)
class Progress:
    row_count: int = 0
    cursor: str | None = None
    is_complete: bool = False


class CollectionCheckpoint:
    """A JSON Lines file: a header with the request's arguments, then one line for each page."""

    def __init__(self, path: Path, request: Mapping[str, Any]) -> None:
        self._path = path
        self._progress: dict[str, Progress] = {}
        self._row_keys: set[tuple[str, int]] = set()
        header = json.dumps({"format": FORMAT_VERSION, **request}).encode() + b"\n"
        path.touch(_FILE_MODE)
        if self._truncate_partial_line():
            self._replay(header)
        else:
            path.write_bytes(header)

    @property
    def row_count(self) -> int:
        return len(self._row_keys)

    def get_progress(self, project: str) -> Progress:
        return self._progress.get(project, Progress())

    def add_page(self, project: str, page: Page, limit: int | None) -> None:
        """Append the new rows of `page`. A new issue shifts the pages, so rows can repeat."""
        rows = [row for row in page.rows if (row["repo"], row["number"]) not in self._row_keys]
        remaining_count = None if limit is None else limit - self.get_progress(project).row_count
        is_full = remaining_count is not None and len(rows) >= remaining_count
        page = Page(rows[:remaining_count], None if is_full else page.cursor)
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"project": project, **asdict(page)}) + "\n")
        self._record_page(project, page)

    def write_output(self, output_path: Path) -> None:
        """Write all rows to `output_path` atomically."""
        temporary_path = output_path.with_name(f"{output_path.name}.writing")
        temporary_path.touch(_FILE_MODE)
        opener = gzip.open if output_path.suffix.lower() == ".gz" else open
        with opener(temporary_path, "wt", encoding="utf-8") as file:
            for _, page in self._iter_pages():
                file.writelines(json.dumps(row) + "\n" for row in page.rows)
        temporary_path.replace(output_path)

    def _record_page(self, project: str, page: Page) -> None:
        self._row_keys.update((row["repo"], row["number"]) for row in page.rows)
        row_count = self.get_progress(project).row_count + len(page.rows)
        self._progress[project] = Progress(row_count, page.cursor, is_complete=page.cursor is None)

    def _truncate_partial_line(self) -> int:
        """Remove an incomplete last line, and return the remaining size in bytes."""
        with self._path.open("a+b") as file:
            file.seek(0)
            return file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))

    def _replay(self, header: bytes) -> None:
        with self._path.open("rb") as file:
            if file.readline() != header:
                raise IssuesmithError(
                    f"{self._path} is from a collection with other arguments. Repeat that "
                    "command, delete the file, or choose another --out."
                )
        for project, page in self._iter_pages():
            self._record_page(project, page)

    def _iter_pages(self) -> Iterator[tuple[str, Page]]:
        with self._path.open("rb") as file:
            next(file)
            for line in file:
                try:
                    entry = json.loads(line)
                except ValueError:
                    raise IssuesmithError(f"{self._path} is corrupt. Delete it.") from None
                yield entry["project"], Page(entry["rows"], entry["cursor"])
