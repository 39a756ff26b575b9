"""Splits a parsed report into units: its title, headings, sentences and log lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from issuesmith.issues.schema import Block, Section, Topic
from issuesmith.text.tokenization import split_sentences

UnitKind = Literal["title", "heading", "prose", "item", "quote", "code"]

# The shortlist's size bounds the encoder's time on a report of any length.
MAX_SHORTLIST_BYTES = 6000
MAX_UNIT_BYTES = 320
UNIT_OVERHEAD_BYTES = 12
MAX_LINE_LENGTH = 400
SHORT_BLOCK_LINES = 12
EDGE_LINES = 2
TRAILING_SENTENCES = 4
LEADING_SENTENCES = 25

# These two only shortlist lines, so they favor recall. The model makes the choice.
ERROR_HINT = re.compile(
    r"(?i)err(?:or|!|no)|exception|fa[iu]l|fatal|panic|overflow|sanitizer|assert|critical|severe"
    r"|undefined|unresolved|\bE\d\d|\bsig(?:nal|segv|abrt|bus|ill)|illegal|invalid|denied|unable"
    r"|\bnot\b|\bno such|cannot|n't\b|crash|abort|refused|timed? ?out|unexpected|unknown|missing"
    r"|unsupported|unrecognized|caused by|\.go:\d+:\d|killed|错误|失败|异常|エラー"
)
_VERSION_HINT = re.compile(r"(?i)version|\bos\b|platform|(?<![\w./-])v?\d+\.\d+(?![\w/:])")
STACK_FRAME = re.compile(r"at \S+|File \"|#?\d+:? +0x|from \S+:\d+|raise |throw ")
_TIMESTAMP = re.compile(r"^\[?(?:\d{4}[-/]\d\d[-/]\d\d[ T])?\d\d:\d\d:\d\d[\d.,:+-]*Z?\]?:?\s+")
_BOX_DRAWING = re.compile(r"[\u2500-\u259f]+")


@dataclass(frozen=True)
class Unit:
    """`position` counts all of a report's units, so a gap shows where some were left out."""

    kind: UnitKind
    text: str
    topic: Topic
    position: int
    block_index: int
    index_in_block: int

    @property
    def is_sentence(self) -> bool:
        return self.kind in ("prose", "item", "quote")


def build_units(title: str, sections: Sequence[Section]) -> list[Unit]:
    """Return the title, then the shortlisted units of `sections` in the reporter's order."""
    units = [Unit("title", " ".join(title.split()), "description", 0, 0, 0)]
    priorities = [0]
    for section in sections:
        heading: list[tuple[UnitKind, list[str]]] = [("heading", [section.heading])]
        blocks = [(block.kind, _split_block(block)) for block in section.blocks]
        for kind, texts in heading * bool(section.heading) + blocks:
            block_index = units[-1].block_index + 1
            units += [
                Unit(kind, text, section.topic, len(units) + index, block_index, index)
                for index, text in enumerate(texts)
            ]
            is_code = kind == "code"
            priorities += _rank_lines(texts, section.topic) if is_code else [0] * len(texts)
    return _shortlist_units(units, priorities)


def _split_block(block: Block) -> list[str]:
    if block.kind != "code":
        return split_sentences(block.text)
    lines = (_clean_line(line) for line in block.text.splitlines())
    return [line for line in lines if any(map(str.isalnum, line))]


def _clean_line(line: str) -> str:
    """Drop a timestamp and box drawing. Of a long line, keep the part around its error."""
    line = _TIMESTAMP.sub("", " ".join(_BOX_DRAWING.sub(" ", line).split()))
    if len(line) <= MAX_LINE_LENGTH:
        return line
    hint = ERROR_HINT.search(line)
    start = line.rfind(" ", 0, hint.start()) + 1 if hint and hint.start() > 150 else 0
    return line[start : start + MAX_LINE_LENGTH]


def _rank_lines(lines: Sequence[str], topic: Topic) -> Iterator[int]:
    """Yield each line's priority: 0 is kept first, and a negative one is never kept."""
    is_error = [bool(ERROR_HINT.search(line)) and not STACK_FRAME.match(line) for line in lines]
    shapes = [re.sub(r"\d+", "", line) for line in lines]
    first_indices = {shape: index for index, shape in reversed(list(enumerate(shapes)))}
    error_indices = [i for i in sorted(first_indices.values()) if is_error[i]]
    outer_errors = {*error_indices[:6], *error_indices[-6:]}
    version_count = 0
    for index, line in enumerate(lines):
        is_edge = index < EDGE_LINES or index >= len(lines) - EDGE_LINES
        if first_indices[shapes[index]] != index:
            yield -1
        elif is_error[index]:
            yield 0 if index in outer_errors else 3
        elif index - 1 in outer_errors or is_edge:
            yield 1
        elif _VERSION_HINT.search(line) and not STACK_FRAME.match(line):
            version_count += 1
            yield -1 if version_count > 25 else 1 if topic == "environment" else 2
        else:
            yield 4 if len(lines) <= SHORT_BLOCK_LINES else -1


def _shortlist_units(units: Sequence[Unit], priorities: list[int]) -> list[Unit]:
    """Keep units in order of priority until `MAX_SHORTLIST_BYTES` is spent."""
    narrative = [u for u in units if u.kind not in ("title", "code") and u.topic != "environment"]
    for unit in narrative[LEADING_SENTENCES:-TRAILING_SENTENCES]:
        is_key_section = unit.topic in ("observed", "expected") and unit.index_in_block < 2
        priorities[unit.position] = 1 if is_key_section else 2
    # An update such as "solved" is at the very end, so the last sentences are never left out.
    reserved = {0, *(unit.position for unit in narrative[:8] + narrative[-TRAILING_SENTENCES:])}
    candidates = [unit for unit in units if priorities[unit.position] >= 0]
    candidates.sort(key=lambda unit: (unit.position not in reserved, priorities[unit.position]))
    selected_units, byte_count = [], 0
    for unit in candidates:
        byte_count += min(len(unit.text.encode()), MAX_UNIT_BYTES) + UNIT_OVERHEAD_BYTES
        if byte_count > MAX_SHORTLIST_BYTES:
            break
        selected_units.append(unit)
    return sorted(selected_units, key=lambda unit: unit.position)
