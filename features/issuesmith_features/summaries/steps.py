"""Extracts the steps to reproduce a bug."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import mean

from issuesmith.issues.extraction import (
    MAX_SENTENCE_COUNT,
    MIN_ROLE_PROBABILITY,
    RoleScorer,
    extract_sentences,
    is_courtesy,
)
from issuesmith.issues.schema import Block, ParsedIssue
from issuesmith.text.tokenization import (
    get_content_stems,
    is_redundant,
    remove_long_urls,
    shorten_sentence,
    split_sentences,
)

_MAX_STEP_LENGTH = 110
_MAX_COMMAND_LENGTH = 80
_NUMBER = re.compile(r"(?i)^(?:step ?)?\(?\d{1,2}(?:[.):、,-]+ ?(?!\d)| - )")
_IMPORT = re.compile(r"(?:from \S+ )?import ")
_NOT_A_STEP = re.compile(
    r"(?i)^(?:the|this|it|there)\b.* (?:is|are|happens|occurs)\b|^`[\w. ]* (?:at|is|the) [\w. ]*`$"
    r"|^\S+ v?\d+\.[\d.]+$|(?:hard|difficult|unable|not able|not sure how|n['’]t know how) to repro"
    r"|can(?:not|['’]t) (?:\w+ )?repro|failed to (?:\w+ ){0,3}repro"
)
_OBSERVATION_STEP = re.compile(
    r"(?i)(?:see|observe|notice|get|check)(?: the| an?)? (?:error|bug|issue|problem|result"
    r"|crash)s?\W*$"
)
_IMPERATIVE = re.compile(
    r"(?i)(?:(?:first|then|now|next),? )?(?:run|open|click|go to|create|install|start|launch|type"
    r"|press|select|put|set|log ?in|sign in|navigate|visit|enter|choose|call|send|upload|save|close"
    r"|wait|switch|drag|scroll|tap|paste|load|clone|connect|restart)\b"
)
_STEPS_INTRODUCTION = re.compile(
    r"(?i)(?:to (?:reproduce|replicate|repro|trigger)(?: (?:it|this|the \w+))?[,:]"
    r"|what I did:) (.+)"
)
_WORKAROUNDS_INTRODUCTION = re.compile(
    r"(?i)\btried\b|work-? ?around|\bfix|solution|solved|suggest"
)


def extract_steps(
    report: ParsedIssue, roles: RoleScorer | None, *, shown_texts: Sequence[str]
) -> tuple[str, ...]:
    """Return the list under a steps heading, or else prose that is classified as steps."""
    sections = [s.blocks[:MAX_SENTENCE_COUNT] for s in report.sections if s.topic == "steps"]
    if sections:
        candidates = (
            _extract_first_list(blocks, bullets=True)
            or _extract_commands(blocks)
            or _extract_prose_steps(blocks, roles)
            for blocks in sections[:3]
        )
        steps = next(filter(None, candidates), [])
    else:
        blocks = report.get_blocks("description", "observed")[:MAX_SENTENCE_COUNT]
        steps = (_find_step_list(blocks, roles) or _find_inline_step(blocks)) if roles else []
    if len(steps) > 3 and any(is_redundant(steps[-1], text) for text in shown_texts):
        steps.pop()
    steps_text = " ".join(steps)
    # A list under its own heading may reuse words from several lines without repeating any.
    references = shown_texts if sections else [" ".join(shown_texts)]
    is_repeated = any(is_redundant(steps_text, reference) for reference in references)
    if len(get_content_stems(steps_text)) < 3 or _NOT_A_STEP.search(steps[0]) or is_repeated:
        return ()
    return tuple(steps)


def _find_step_list(blocks: Sequence[Block], roles: RoleScorer) -> list[str]:
    """Return an imperative list, or a numbered list that the classifier accepts."""
    numbered_steps = _extract_first_list(blocks, bullets=False)
    steps = numbered_steps or _extract_first_list(blocks, bullets=True)
    if len(steps) < 2 or _is_workaround_list(blocks):
        return []
    is_imperative = mean(bool(_IMPERATIVE.match(step)) for step in steps) > 0.6
    is_likely = (
        numbered_steps
        and mean(roles(step)["steps"] for step in steps) >= MIN_ROLE_PROBABILITY["steps"]
    )
    return steps if is_imperative or is_likely else []


def _is_workaround_list(blocks: Sequence[Block]) -> bool:
    introductions = (previous for previous, block in pairwise(blocks) if block.kind == "item")
    introduction = next(introductions, None)
    return bool(introduction and _WORKAROUNDS_INTRODUCTION.search(introduction.text[-60:]))


def _find_inline_step(blocks: Sequence[Block]) -> list[str]:
    """Return the step of a sentence such as "To reproduce, open a sheet and export it"."""
    matches = (_STEPS_INTRODUCTION.match(text) for text in extract_sentences(blocks))
    return [_format_step(match[1]) for match in matches if match and match[1].endswith(".")][:1]


def _extract_first_list(blocks: Sequence[Block], *, bullets: bool) -> list[str]:
    """Return the first list. A short command that follows a step is appended to it."""
    is_numbered = any(block.numbered or _NUMBER.match(block.text) for block in blocks)
    steps: list[str] = []
    for block, next_block in zip(blocks, [*blocks[1:], None], strict=False):
        lines = block.text.splitlines()
        if block.kind == "item" and (block.numbered or (bullets and not is_numbered)):
            entries = [" ".join(lines)] if not any(map(_NUMBER.match, lines[1:])) else lines
        elif block.kind == "prose" and any(map(_NUMBER.match, lines)):
            entries = [line for line in lines if _NUMBER.match(line)]
        elif steps and block.kind == "prose" and not (next_block and next_block.numbered):
            break
        else:
            continue
        steps += map(_format_step, entries)
        if next_block and next_block.kind == "code":
            ellipsis = [] if block.text.endswith(".") else ["…"]
            steps[-1] = " ".join([steps[-1], *(_extract_commands([next_block]) or ellipsis)])
    steps = [
        step for step in steps if get_content_stems(step) and not _OBSERVATION_STEP.match(step)
    ]
    return steps if len(steps) >= (1 if bullets else 2) else []


def _extract_commands(blocks: Sequence[Block]) -> list[str]:
    """Return the lines of a section that consists of one or two commands."""
    if len(blocks) != 1 or blocks[0].kind != "code":
        return []
    lines = [line.strip().removeprefix("$ ") for line in blocks[0].text.strip().splitlines()]
    is_short = len(lines) <= 2 and all(0 < len(line) <= _MAX_COMMAND_LENGTH for line in lines)
    is_code = "`" in blocks[0].text or _IMPORT.match(lines[0] if lines else "")
    return [f"`{line}`" for line in lines] if is_short and not is_code else []


def _extract_prose_steps(blocks: Sequence[Block], roles: RoleScorer | None) -> list[str]:
    """Return steps written as sentences, unless they are captions of code blocks."""
    if any(block.kind == "code" for block in blocks):
        return []
    sentences = [text for text in extract_sentences(blocks) if not is_courtesy(text)]
    sentences = [
        text
        for text in sentences
        if get_content_stems(remove_long_urls(text)) and not _OBSERVATION_STEP.match(text)
    ]
    is_step_per_line = len(sentences) >= 2 and all(
        len(text) <= _MAX_STEP_LENGTH for text in sentences
    )
    if (
        roles
        and sentences
        and not is_step_per_line
        and max(roles(text)["steps"] for text in sentences) < MIN_ROLE_PROBABILITY["steps"]
    ):
        return []
    return [_format_step(text) for text in sentences]


def _format_step(text: str) -> str:
    text = remove_long_urls(_NUMBER.sub("", text)).strip()
    if len(text) > _MAX_STEP_LENGTH:
        text = shorten_sentence(split_sentences(text)[0], _MAX_STEP_LENGTH)
    return text.rstrip(":：;, ").removesuffix(".")
