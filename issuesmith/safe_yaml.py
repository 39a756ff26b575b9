"""Parses untrusted YAML with size and depth limits, and maps values to line numbers."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import yaml

from issuesmith.errors import IssuesmithError

MAX_CHARACTERS = 256_000
MAX_DEPTH = 20
MAX_VALUES = 20_000

# YAML reads these as text. They come from web pages, word processors and CJK input methods.
_UNICODE_SPACES = "\u00a0\u2000-\u200b\u202f\u3000"
_TAB_INDENTATION = re.compile(r" *\t\s*[^\s#]")
_UNICODE_SEPARATOR = re.compile(rf"[ -]*+(?:[\w-]+: *)?([{_UNICODE_SPACES}])")


@dataclass(frozen=True, order=True)
class Diagnostic:
    """An error in a file. The message gives the cause, then the fix."""

    line: int
    message: str


class YamlError(IssuesmithError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(line, message)
        self.diagnostic = Diagnostic(line, message)

    def __str__(self) -> str:
        return f"line {self.diagnostic.line}: {self.diagnostic.message}"


@dataclass(frozen=True)
class Document:
    """A parsed YAML document and its node tree. `data` is None for an empty one."""

    data: Any
    root: yaml.Node | None

    def find_line(self, path: Iterable[object] = ()) -> int:
        """Return the line of the key or item at `path`, or of its nearest parent that exists."""
        steps = tuple(map(str, path))
        parents = (steps[:length] for length in range(len(steps), 0, -1))
        return next((self._lines[parent] for parent in parents if parent in self._lines), 1)

    @cached_property
    def _lines(self) -> dict[tuple[str, ...], int]:
        return dict(_iter_node_lines((), self.root))


def load_yaml(text: str) -> Document:
    """Parse one YAML document, or raise YamlError."""
    if len(text) > MAX_CHARACTERS:
        raise YamlError(1, f"the file has over {MAX_CHARACTERS:,} characters; shorten it")
    try:
        _check_limits(yaml.parse(text, yaml.CSafeLoader))
        root = next(yaml.compose_all(text, yaml.CSafeLoader), None)
        data = root and yaml.CSafeLoader("").construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if error.problem_mark and text.startswith("```", error.problem_mark.index):
            raise YamlError(line, "not valid YAML: remove the Markdown code fence") from None
        first_line = error.context_mark.line + 1 if error.context_mark else line - 1
        for problem in find_whitespace_problems(text):
            if first_line <= problem.line <= line:
                raise YamlError(problem.line, problem.message) from None
        hint = "check the indentation, and put quotes around text with : # @ * or [ in it"
        raise YamlError(line, f"not valid YAML ({error.problem}); {hint}") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        # PyYAML lets built-in errors through for values such as `2024-13-45` or `!!bool maybe`.
        cause = str(error).partition("\n")[0][:80]
        raise YamlError(1, f"not valid YAML ({cause}); quote or remove that value") from None
    return Document(data, root)


def find_whitespace_problems(text: str) -> Iterator[Diagnostic]:
    """Yield the lines that use a tab or a Unicode space where YAML syntax requires a space."""
    for line_number, line in enumerate(text.splitlines(), 1):
        if _TAB_INDENTATION.match(line):
            yield Diagnostic(line_number, "not valid YAML: a tab indents this line; use spaces")
        elif match := _UNICODE_SEPARATOR.match(line):
            character = f"{unicodedata.name(match[1]).lower()} (U+{ord(match[1]):04X})"
            yield Diagnostic(line_number, f"YAML reads the {character} as text; use a plain space")


def _iter_node_lines(
    path: tuple[str, ...], node: yaml.Node | None
) -> Iterator[tuple[tuple[str, ...], int]]:
    if not isinstance(node, yaml.CollectionNode):
        return
    for index, item in enumerate(node.value):
        if isinstance(node, yaml.MappingNode):
            start, child = item
            # Keys are named as the data has them: `on` is True there.
            step = str(yaml.constructor.SafeConstructor().construct_object(start))
        else:
            start, child, step = item, item, str(index)
        yield (*path, step), start.start_mark.line + 1
        yield from _iter_node_lines((*path, step), child)


def _check_limits(events: Iterable[Any]) -> None:
    """Count values and depth as they would be once every alias is expanded."""
    values, finished = 0, False
    anchors: dict[str, tuple[int, int]] = {}  # name: (values, height)
    parents: list[tuple[str, int]] = []  # (anchor, values before it)
    heights = [0]
    for event in events:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.DocumentEndEvent):
            finished = True
        elif finished and isinstance(event, yaml.ScalarEvent) and event.value:
            raise YamlError(line, "a stray `---` above starts a second document; remove it")
        elif isinstance(event, yaml.CollectionStartEvent):
            parents.append((event.anchor or "", values))
            heights.append(0)
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), height = parents.pop(), heights.pop() + 1
            anchors[anchor] = (values - before, height)
            heights[-1] = max(heights[-1], height)
        elif isinstance(event, yaml.ScalarEvent):
            size = 1 + len(event.value) // 100
            anchors[event.anchor or ""] = (size, 0)
            values += size
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise YamlError(line, "an alias names no finished anchor; quote text that has a *")
            size, height = anchors[event.anchor]
            values += size
            heights[-1] = max(heights[-1], height)
        if len(parents) + heights[-1] > MAX_DEPTH:
            raise YamlError(line, f"nested over {MAX_DEPTH} levels deep; flatten it")
        if values > MAX_VALUES:
            raise YamlError(line, f"over {MAX_VALUES:,} values with aliases expanded; shorten it")
