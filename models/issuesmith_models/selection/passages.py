"""Turns a sentence into a quotable passage, with the list or the code line that completes it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from issuesmith.text.tokenization import split_words
from issuesmith_models.selection.references import has_unresolvable_reference
from issuesmith_models.selection.trimming import trim_error_pointer, trim_pointer, trim_sentence
from issuesmith_models.selection.units import Unit

MAX_PASSAGE_LENGTH = 340
MAX_INLINE_CODE_LENGTH = 90
MIN_PASSAGE_WORDS = 4
# In blocks. "The following error" that is farther from the error line may mean another one.
MAX_ERROR_DISTANCE = 2


# An item under such an introduction changes its meaning when it is quoted alone.
_QUALIFIES_ITEMS = re.compile(
    r"(?i)\b(?:either|or|one of|options?|alternatives?|ways|if|unless|not|no|never|without|tried"
    r"|should|would|could|expect\w*)\b|n['’]t\b"
)
_SIDE_REMARK = re.compile(
    r"(?i)^\W*(?:by the way|btw|p\.?s\b|as an aside|(?:on a )?side ?note|unrelated|off.topic|thank"
    r"|sorry|apolog|(?:please )?let me know|also,? I(?:['’]d| would)? (?:like"
    r"|want\w*) to (?:point|ment))"
    r"|^(?:I|we)(?:['’]\w+| am| are| would be)? (?:happy|glad|willing) to\b"
    r"|^(?:I|we) (?:can|could) (?:\w+ )?(?:test|send|share|provide|submit|help)\b"
)
_ALTERNATIVE = re.compile(r"(?i)^(?:or|either)\b|\b(?:or|either)\W*$")
_INCOMPLETE_ENDING = re.compile(
    r"(?i)\b(?:is|are|was|were|be|an?|the|to|of|in|on|at|as|by|for|from|with|and|or|but|that"
    r"|like|this"
    r"|these|get|gets|got|getting|see|says?|said|shows?|gives?|returns?|prints?|outputs?|throws?"
    r"|run"
    r"|running|use|using|do|doing|have|has|includes?|including|should|would|will|could|can|becomes?"
    r"|contains?|states?|reads|produces?|raises?|reports?|receive|add|try|tried|either|example|code"
    r"|command|output|result|steps|reproduce)$"
)
_DANGLING_ENDING = re.compile(r"(?i)\b(?:an?|the|and|or|but|using|i\.e|e\.g|see|such as)(?: …)?$")
_SUBORDINATE_ONLY = re.compile(
    r"(?i)(?:when|if|after|while|given|because) (?!.*(?:,(?! for example)|\w (?:I|it|we|the|then"
    r"|there) ))"
    r"(?!.*\b(?:fails|crashes|throws|hangs|will|should)\b)"
)
_PREFERENCE_PHRASE = re.compile(
    r"(?i)\b(?:should|expect\w*|would|could|want\w*|ought|must|needs?|suppos\w+|hop\w+|ideally"
    r"|please"
    r"|propos\w+|suggest\w*)\b|['’]d\b|shouldn|\?"
)
_EXPECTATION_HEADING = re.compile(r"(?i)acceptance|definition of done|success criteria|desired")
_QUALIFYING_HEADING = re.compile(r"(?i)work-?around|alternative|out of scope|non-goal")


@dataclass(frozen=True)
class Passage:
    """`unit_indices` are consecutive. `label` is the heading without which `text` would mislead."""

    text: str
    unit_indices: range
    label: str = ""


def build_passage(units: Sequence[Unit], index: int, error_index: int | None) -> Passage | None:
    """Return the passage that quotes `units[index]`, or None if it cannot be quoted faithfully."""
    unit = units[index]
    if _SIDE_REMARK.search(unit.text):
        return None
    introduction = _find_introduction(units, index)
    if introduction is not None:
        complete_passage = _complete_introduction(units, introduction, error_index)
        if complete_passage and index in complete_passage.unit_indices:
            return complete_passage
        if unit.kind != "item" or _QUALIFIES_ITEMS.search(units[introduction].text):
            return None
    neighbors = [neighbor for neighbor in units[index - 1 : index + 2] if neighbor.kind == "item"]
    is_alternative = unit.kind == "item" and any(_ALTERNATIVE.search(n.text) for n in neighbors)
    if unit.kind == "quote" or is_alternative:
        return None
    if _is_introduction(units, index):
        return _complete_introduction(units, index, error_index)
    return _validate_passage(units, unit.text, range(index, index + 1), error_index)


def _is_introduction(units: Sequence[Unit], index: int) -> bool:
    """Whether the sentence ends with a colon, or runs on into a code block, a quote or a list."""
    unit = units[index]
    if not unit.is_sentence:
        return False
    following = units[index + 1].kind if index + 1 < len(units) else None
    runs_on = unit.kind == "prose" and following in ("code", "quote", "item")
    return unit.text.endswith((":", "：")) or (
        runs_on and not re.search(r"[.!?。！？]\W?$", unit.text)
    )


def _find_introduction(units: Sequence[Unit], index: int) -> int | None:
    """Return the index of the sentence that `units[index]` completes."""
    unit, start = units[index], index - 1
    if unit.kind == "prose":
        # "When I run <code> it hangs" is one sentence in three blocks.
        if not (units[start].kind == "code" and re.match(r"[a-z]+ ", unit.text)):
            return None
        skipped = "code"
    else:
        skipped = unit.kind
    while units[start].kind == skipped:
        start -= 1
    return start if _is_introduction(units, start) else None


def _complete_introduction(
    units: Sequence[Unit], index: int, error_index: int | None
) -> Passage | None:
    """Append what the sentence introduces where that is short. Otherwise end the sentence early."""
    text, first_index = units[index].text, index + 1
    following = _get_introduced_units(units, index)
    end = first_index + len(following)
    is_whole = bool(following) and following[-1].position - units[index].position == len(following)
    points_to_error = error_index is not None and first_index <= error_index < end
    completion = ""
    if is_whole and following[0].kind == "code":
        line = following[0].text.replace("`", "'")
        if len(following) == 1 and len(line) <= MAX_INLINE_CODE_LENGTH and not points_to_error:
            completion, text = f"`{line}`", text.rstrip(":")
            if end < len(units) and _find_introduction(units, end) == index:
                continuation = trim_pointer(units[end].text)
                completion, end = f"{completion} {continuation}", end + 1
            elif units[index].text.endswith(":"):
                text += ":"
    elif is_whole and not points_to_error and not following[-1].text.endswith(":"):
        completion = _join_units(following)
    if completion and len(text) + len(completion) < MAX_PASSAGE_LENGTH:
        introduction = re.sub(r"(?i)\b(the) (?:following|below) (?=\w)", r"\1 ", text)
        introduction = re.sub(r"(?i) (?:the following|as follows)(?=:?$)", "", introduction)
        if passage := _validate_passage(
            units, f"{introduction} {completion}", range(index, end), error_index
        ):
            return passage
    text = trim_pointer(units[index].text)
    if _INCOMPLETE_ENDING.search(text):
        return None
    return _validate_passage(units, text, range(index, first_index), error_index)


def _get_introduced_units(units: Sequence[Unit], index: int) -> list[Unit]:
    """Return the list, the code block, the quotation or the sentence after `units[index]`."""
    following = units[index + 1 :]
    if not following or following[0].kind == "heading":
        return []
    if following[0].kind == "item":
        return list(takewhile(lambda unit: unit.kind == "item", following))
    block = list(takewhile(lambda unit: unit.block_index == following[0].block_index, following))
    # Several lines of prose after a colon are an unmarked list or an unfenced paste.
    return [] if block[0].kind == "prose" and len(block) > 1 else block


def _join_units(units: Sequence[Unit]) -> str:
    joined = units[0].text
    for unit in units[1:]:
        starts_item = unit.kind == "item" and unit.index_in_block == 0
        if starts_item and not re.search(r"(?i)(?:\bor|\band|[,;:?])$", joined):
            joined = joined.rstrip(".") + ";"
        joined += f" {unit.text}"
    return f"“{joined}”" if units[0].kind == "quote" else joined


def _validate_passage(
    units: Sequence[Unit], text: str, indices: range, error_index: int | None
) -> Passage | None:
    last_block = units[indices[-1]].block_index
    if error_index and abs(units[error_index].block_index - last_block) <= MAX_ERROR_DISTANCE:
        text = trim_error_pointer(text)
    trimmed = trim_sentence(text)
    if _is_fragment(trimmed) or has_unresolvable_reference(trimmed) or trimmed.count("`") % 2:
        return None
    if len(split_words(trimmed)) < MIN_PASSAGE_WORDS or len(trimmed) > MAX_PASSAGE_LENGTH:
        return None
    label = _get_label(units, indices.start, trimmed)
    if label == "Expected" and _follows_stated_expectation(units, indices.start):
        return None
    return Passage(text, indices, label)


def _follows_stated_expectation(units: Sequence[Unit], index: int) -> bool:
    """After "It should save.", a sentence without such wording may describe the fault instead."""
    earlier_units = takewhile(lambda unit: unit.topic == "expected", units[index - 1 :: -1])
    return any(
        unit.kind == "prose" and _PREFERENCE_PHRASE.search(unit.text) for unit in earlier_units
    )


def _is_fragment(text: str) -> bool:
    """Whether `text` is a subordinate clause alone, or ends where a link or an image was."""
    bare = re.sub(r"`[^`]*`", "CODE", text).rstrip(".")
    return bool(_SUBORDINATE_ONLY.match(bare) or _DANGLING_ENDING.search(bare))


def _get_label(units: Sequence[Unit], index: int, text: str) -> str:
    """Under "Expected behavior", "The file is saved." states the opposite of what happens."""
    heading = next((unit.text for unit in units[index::-1] if unit.kind == "heading"), "")
    if qualifier := _QUALIFYING_HEADING.search(heading):
        return "" if qualifier[0].lower() in text.lower() else qualifier[0].capitalize()
    is_expectation = units[index].topic == "expected" or _EXPECTATION_HEADING.search(heading)
    is_contrast = re.match(r"(?i)(?:but|however|instead|currently|actually)\b", units[index].text)
    return (
        "Expected"
        if is_expectation and not (is_contrast or _PREFERENCE_PHRASE.search(text))
        else ""
    )
