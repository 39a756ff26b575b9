"""The part of a report that the model reads: the reporter's prose and the key error line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice
from typing import Self

from issuesmith.issues.schema import ParsedIssue, Section, Topic
from issuesmith.text.tokenization import split_sentences
from issuesmith_models.summary.prompt import Tags
from issuesmith_models.tokenizer import ChatTokenizer

MAX_SENTENCE_TOKENS = 64
MAX_ERROR_TOKENS = 40
MAX_CODE_TOKENS = 24
MAX_CODE_LINES = 3
MAX_SEGMENTS_PER_SECTION = 24
MAX_SEGMENTS = 80
MAX_CHOICE_CHARACTERS = 30

# Segments are selected in ascending rank. Each earlier segment of the same topic adds 1.
RANKS: dict[Topic, float] = {
    "description": 0,
    "observed": 0,
    "proposal": 1.5,
    "expected": 2.5,
    "steps": 4.5,
    "other": 5.5,
    "logs": 12,
    "environment": 30,
}
ERROR_RANK = 1.2
CODE_RANK = 20
# Code and version lists only fill an excerpt that has less than this much of the budget in prose.
FILLER_RANK, FILLER_FRACTION = 20, 0.7
# Without its name, what the reporter expected would read as what happened.
LABELLED_TOPICS: tuple[Topic, ...] = ("observed", "expected", "steps", "proposal")
LABELS = {topic: f"{topic.capitalize()}: " for topic in LABELLED_TOPICS}
URL = re.compile(r"https?://[^\s`)]*[^\s`).,]")
UNINFORMATIVE_CODE = re.compile(r"\W*$|[-=_*#]{5}|import |.*Traceback \(most recent call last\)")
PLEASANTRY = re.compile(
    r"(hi|hello|hey|dear|greetings|(many )?thanks?|thx|cheers|(best |kind )?regards|"
    r"any (help|ideas?|suggestions?|advice|thoughts)|please (help|advise|let me know))\b"
    r"(?!.*\b(but|however|when|error|not|can't|cannot)\b)(\W+\w+){0,7}\W*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Segment:
    section_index: int
    label: str
    text: str
    rank: float
    max_tokens: int


def build_excerpt(report: ParsedIssue, chat_tokenizer: ChatTokenizer, max_tokens: int) -> str:
    """Join the best-ranked segments that fit in about `max_tokens`, in document order."""
    segments = list(_extract_segments(report))
    selected: dict[int, str] = {}
    token_count = 0
    for index in sorted(range(len(segments)), key=lambda index: segments[index].rank)[
        :MAX_SEGMENTS
    ]:
        segment = segments[index]
        text, cost = _truncate_tokens(
            segment.text, chat_tokenizer, min(segment.max_tokens, max_tokens)
        )
        capacity = max_tokens * FILLER_FRACTION if segment.rank >= FILLER_RANK else max_tokens
        if token_count + cost <= capacity and not any(text in other for other in selected.values()):
            selected[index] = text
            token_count += cost + 1
    lines = []
    for _, run in groupby(sorted(selected), key=lambda index: segments[index].section_index):
        indexes = list(run)
        lines.append(segments[indexes[0]].label + " ".join(selected[index] for index in indexes))
    return "\n".join(lines)


def _extract_segments(report: ParsedIssue) -> Iterator[_Segment]:
    topic_counts = dict.fromkeys(RANKS, 0)
    for section_index, section in enumerate(report.sections):
        if _is_excluded_section(section):
            continue
        label = LABELS.get(section.topic, "")
        for text, is_code in islice(_iter_section_texts(section), MAX_SEGMENTS_PER_SECTION):
            rank = RANKS[section.topic] + topic_counts[section.topic]
            if is_code:
                yield _Segment(section_index, label, f"`{text}`", CODE_RANK + rank, MAX_CODE_TOKENS)
            else:
                topic_counts[section.topic] += 1
                yield _Segment(section_index, label, text, rank, MAX_SENTENCE_TOKENS)
    if report.primary_error:
        error = URL.sub("URL", report.primary_error)
        yield _Segment(len(report.sections), "Error: ", error, ERROR_RANK, MAX_ERROR_TOKENS)


def _is_excluded_section(section: Section) -> bool:
    """Return whether `section` is a rejected alternative or a dropdown answer."""
    is_choice = sum(len(block.text) for block in section.blocks) <= MAX_CHOICE_CHARACTERS
    return section.topic == "other" and (is_choice or "alternative" in section.heading.lower())


def _iter_section_texts(section: Section) -> Iterator[tuple[str, bool]]:
    for block in section.blocks:
        if block.kind == "code":
            lines = (" ".join(line.split()) for line in block.text.splitlines())
            informative_lines = (line for line in lines if not UNINFORMATIVE_CODE.match(line))
            yield from ((line, True) for line in islice(informative_lines, MAX_CODE_LINES))
        else:
            prose = split_sentences(URL.sub("URL", block.text))
            yield from ((s, False) for s in prose if s != "URL" and not PLEASANTRY.fullmatch(s))


def _truncate_tokens(text: str, chat_tokenizer: ChatTokenizer, limit: int) -> tuple[str, int]:
    """Truncate `text` to `limit` tokens at a word boundary, so that no name is split."""
    ids = chat_tokenizer.encode(" " + text[: limit * 12])
    if len(ids) <= limit and len(text) <= limit * 12:
        return text, len(ids)
    start = chat_tokenizer.decode(ids[:limit]).strip()
    return f"{start.rpartition(' ')[0] or start} ...", limit


@dataclass(frozen=True, eq=False)
class SummaryInput:
    tags: Tags
    report: ParsedIssue
    excerpt: str

    @cached_property
    def sentences(self) -> list[str]:
        return [
            sentence for line in self.excerpt.splitlines() for sentence in split_sentences(line)
        ]

    def remove_sentence(self, sentence: str) -> Self:
        """Return a copy without `sentence`, keeping any topic label that precedes it."""
        label = next(filter(sentence.startswith, LABELS.values()), "")
        lines = self.excerpt.replace(sentence, label, 1).splitlines()
        remaining_lines = (
            " ".join(line.split()) for line in lines if line.strip() != label.strip()
        )
        return replace(self, excerpt="\n".join(remaining_lines))
