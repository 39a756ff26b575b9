"""The hidden first line by which we know our comment. Anyone can copy it: check the author too."""

import re
from dataclasses import dataclass

VERSION = 1
_MARKER = re.compile(r"\s*<!-- issuesmith:summary v\d+((?: [\w=,]+)*) -->")


@dataclass(frozen=True)
class CommentMarker:
    """`own_words` are the model's: they never stood in the issue, so no edit can remove them."""

    shows_thread: bool = False
    own_words: tuple[str, ...] = ()

    def __str__(self) -> str:
        thread = " thread" if self.shows_thread else ""
        own = f" own={','.join(self.own_words)}" if self.own_words else ""
        return f"<!-- issuesmith:summary v{VERSION}{thread}{own} -->"


def parse_marker(body: str) -> CommentMarker | None:
    """A marker of any version counts, so that an upgrade never posts a second comment."""
    match = _MARKER.match(body)
    if not match:
        return None
    fields = dict(field.partition("=")[::2] for field in match[1].split())
    return CommentMarker("thread" in fields, tuple(filter(None, fields.get("own", "").split(","))))


def has_marker(body: str) -> bool:
    return parse_marker(body) is not None
