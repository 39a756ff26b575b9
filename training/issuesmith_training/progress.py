"""Progress reporting: a bar on a terminal, periodic log lines otherwise."""

import sys
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

LOG_INTERVAL_SECONDS = 30


def track[T](items: Sequence[T], label: str, *, start: int = 0) -> Iterator[T]:
    """Yield `items[start:]` and report progress under `label`."""
    if sys.stderr.isatty():
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), speed_estimate_period=600) as bar:
            yield from bar.track(items[start:], len(items), completed=start, description=label)
        return
    start_time = last_log_time = time.monotonic()
    for done_count, item in enumerate(items[start:], start + 1):
        yield item
        now = time.monotonic()
        if now - last_log_time >= LOG_INTERVAL_SECONDS or done_count == len(items):
            remaining_time = timedelta(
                seconds=round((now - start_time) / (done_count - start) * (len(items) - done_count))
            )
            print(
                f"{label}: {done_count}/{len(items)}, {remaining_time} left",
                file=sys.stderr,
                flush=True,
            )
            last_log_time = now
