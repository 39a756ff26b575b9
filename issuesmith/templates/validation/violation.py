"""A validation error before its line number is resolved."""

from typing import NamedTuple

Location = tuple[object, ...]


class RuleViolation(NamedTuple):
    """`location` is the sequence of keys and indexes that leads to the invalid value."""

    location: Location
    message: str


def format_value(value: object) -> str:
    """Format `value` as a code span, truncated for a one-line message."""
    text = "".join(filter(str.isprintable, str(value)[:200]))
    return f"`{text[:57]}...`" if len(text) > 60 else f"`{text}`"
