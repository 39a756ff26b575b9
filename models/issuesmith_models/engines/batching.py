"""Batches prompts by length, and halves a batch that runs out of memory."""

import gc
import logging
from collections.abc import Callable, Iterator, Sequence

from issuesmith_models.engines.base import Completion

log = logging.getLogger(__name__)

BatchItem = tuple[str, list[int]]
"""A key that all prompts of a batch share, and one prompt's token ids."""


def generate_in_batches(
    rows: Sequence[BatchItem],
    generate_batch: Callable[[str, list[list[int]]], list[list[Completion]]],
    *,
    max_batch_tokens: int,
    reserved_output_tokens: int,
) -> list[list[Completion]]:
    """Run `rows` in batches of at most `max_batch_tokens`, reserved output included."""
    order = sorted(range(len(rows)), key=lambda index: (rows[index][0], len(rows[index][1])))
    completions: list[list[Completion]] = []
    while len(completions) < len(rows):
        batch = list(
            _take_batch(
                (rows[index] for index in order[len(completions) :]),
                max_batch_tokens,
                reserved_output_tokens,
            )
        )
        try:
            completions += generate_batch(batch[0][0], [ids for _, ids in batch])
            continue
        except MemoryError:
            if len(batch) == 1:
                raise
        log.warning("a batch of %d ran out of memory; trying half of it", len(batch))
        max_batch_tokens = len(batch) * (len(batch[-1][1]) + reserved_output_tokens) // 2
        gc.collect()  # The error's traceback still holds the failed batch's tensors.
    completions_by_index = dict(zip(order, completions, strict=True))
    return [completions_by_index[index] for index in range(len(rows))]


def _take_batch(
    rows: Iterator[BatchItem], max_batch_tokens: int, reserved_output_tokens: int
) -> Iterator[BatchItem]:
    yield (first_row := next(rows))
    for count, (batch_key, ids) in enumerate(rows, start=2):
        if (
            batch_key != first_row[0]
            or count * (len(ids) + reserved_output_tokens) > max_batch_tokens
        ):
            return
        yield batch_key, ids
