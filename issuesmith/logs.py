"""Log lines for a terminal or as JSON. Each names the delivery that it is about."""

import io
import json
import logging
import os
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType
from typing import TextIO

from issuesmith.settings import Settings

_fields: ContextVar[Mapping[str, str]] = ContextVar("log_fields", default=MappingProxyType({}))
_PRODUCT_LOGGERS = (
    "issuesmith",
    "issuesmith_bot",
    "issuesmith_cli",
    "issuesmith_features",
    "issuesmith_models",
    "issuesmith_workers",
)


@contextmanager
def log_fields(**fields: str) -> Iterator[None]:
    """Add `fields` to every record that is logged in this context."""
    token = _fields.set({**_fields.get(), **fields})
    try:
        yield
    finally:
        _fields.reset(token)


def configure_logging(settings: Settings, service: str) -> None:
    """Log to stderr. Libraries log only warnings: their debug output quotes requests."""
    stream = sys.stderr.stream if isinstance(sys.stderr, _JsonStderr) else sys.stderr
    formatter = LineFormatter(service, as_json=settings.log_format == "json")
    handler = logging.StreamHandler(stream)
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for name in _PRODUCT_LOGGERS:
        logging.getLogger(name).setLevel(settings.log_level.upper())
    # This library adds a handler of its own on import, so its records would appear twice.
    logging.getLogger("huggingface_hub").propagate = False
    if settings.log_format == "json":
        os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
        sys.stderr = _JsonStderr(stream, formatter)
        sys.excepthook = lambda *exc_info: logging.critical("crashed", exc_info=exc_info)


class _JsonStderr(io.TextIOBase):
    """Formats text that bypasses our handler: library handlers, `print` and exit messages."""

    def __init__(self, stream: TextIO, formatter: logging.Formatter) -> None:
        self.stream = stream
        self._formatter = formatter
        self._partial_line = ""

    def write(self, text: str) -> int:
        *lines, self._partial_line = (self._partial_line + text).split("\n")
        for line in filter(str.strip, lines):
            level = logging.ERROR if line.startswith("issuesmith: ") else logging.WARNING
            record = logging.LogRecord("stderr", level, "", 0, line, None, None)
            print(self._formatter.format(record) + "\n", end="", file=self.stream, flush=True)
        return len(text)

    def fileno(self) -> int:
        return self.stream.fileno()


class LineFormatter(logging.Formatter):
    def __init__(self, service: str, *, as_json: bool) -> None:
        super().__init__()
        self._service = service
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        timestamp = datetime.fromtimestamp(record.created, UTC)
        level, message, fields = record.levelname.lower(), record.getMessage(), _fields.get()
        stack = _format_stack(record.exc_info[1]) if record.exc_info and record.exc_info[1] else ""
        if self._as_json:
            line = {"time": timestamp.isoformat(timespec="milliseconds"), "level": level}
            line |= {"part": self._service, "message": message, **fields}
            return json.dumps(line | ({"stack": stack} if stack else {}))
        text = "".join(character if character.isprintable() else " " for character in message)
        words = [f"{timestamp.astimezone():%Y-%m-%d %H:%M:%S} {level:<7} {self._service:<12}", text]
        words += [f"{name}={value}" for name, value in fields.items()]
        return " ".join(words) + (f"\n{stack}" if stack else "")


def _format_stack(error: BaseException) -> str:
    """Format the traceback and type of `error`. Its message may quote an issue or a token."""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
