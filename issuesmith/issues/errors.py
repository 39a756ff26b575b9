"""Ranks the error lines in a report's tracebacks and logs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from issuesmith.issues.schema import Block, Section
from issuesmith.text.error_formats import (
    EXCEPTION_NAME,
    MAX_LINE_LENGTH,
    WINDOW_LINE_COUNT,
    ErrorMatch,
    match_error,
    normalize_log_line,
)
from issuesmith.text.tokenization import split_sentences, split_words, truncate_text

MAX_ERROR_LENGTH = 200

_EXPECTATION_INTRODUCTION = re.compile(
    r"(?i)\b(?:expect(?:ed|ing)?(?: to (?:see|get)| output| result)?|should (?:see|get|print))"
    r"(?: this| the following)?:?$"
)
_SOURCE_CODE = re.compile(
    r"(?:-*>? ?\d+ ++\|? *+)?(?:raise|throw|except|catch|class|def|import|return|assert|if|case"
    r"|print\w*|console\.\w+|logg?\w*\.\w+)[ (]|at |File \"|//|# |\} ?catch|\+ |from \S+:\d"
    r"|[\"']?\w+[\"']?: \w+[,;]$"
)
_SECONDARY_ERROR = re.compile(
    r"(?i)aborting due to|could not compile|build failed|(?:failed|completed|finished) with "
    r"(?:non-zero )?(?:exit|return) (?:code|status|value)|did not (?:complete|run) successfully"
    r"|returned (?:a )?(?:non-zero|\d) (?:exit|code)|exited with|subprocess-exited|\berrno \d+$"
    r"|^\W*(?:npm )?err(?:or|!)\W+(?:exit (?:code|status) \d|command failed$|failed at the)"
    r"|complete log of this run|see above for|compilation (?:failed|terminated|error ?:?$)"
    r"|please try running this command again"
    r"|process didn't exit|^\[ERROR\] +(?:-> )?\[Help 1\]|re-run maven|final link failed"
    r"|error: unexpected (?:panic|failure)|npm (?:ERR!|error) (?:npm|node|System|command|cwd|argv)"
    r"|Exception in ASGI|full stack trace|Traceback \(most|panicked at '(?:Box<Any>|explicit panic)"
    r"|\b(?:0|no) errors|symbol\(s\) not found for|Execution failed for task|Failed building wheel"
    r"|returned an error code"
    r"|^npm ERR! \S{1,200}@\S{1,40} \S{1,40}: `"
    r"|not a problem with (?:npm|pip)|metadata-generation-failed|^\S+ exit status \d+$"
)
_PYTHON_EXCEPTION = re.compile(r"(?:\w++\.)*+[A-Z]+[a-z]\w*+: \S.*|(?:\w++\.)++[A-Z]+[a-z]\w*+")
_INLINE_EXCEPTION = re.compile(rf"(?<![`\"'“(]){EXCEPTION_NAME}: [^`]+$")
_LOW_LOG_LEVEL = re.compile(r"\b(?:WARN|WARNING|DEBUG|INFO)\b")
_RECOVERY = re.compile(r"(?i)\b(?:retrying|will retry|ignored|ignoring|continuing|falling back)\b")
_PYTHON_RANK = 5
# The maximum rank of an error that the program recovered from, or logged MIN_NOISE_COUNT times.
_RECOVERED_RANK = 2.5
_MIN_NOISE_COUNT = 10
# In prose, a match of a lower rank is usually not an error message.
_MIN_PROSE_RANK = 2


@dataclass(frozen=True)
class ErrorLine:
    """An error message. `rank` is 5 or more for a crash or an exception, 4 for a compiler error,
    about 3 for a logged error, and lower for a signal or a line that may be no error."""

    text: str
    rank: float
    prefers_first: bool = False


def find_primary_error(sections: Sequence[Section]) -> str | None:
    """Return the text of the highest-ranked error, or None."""
    return next((error.text for error in find_error_candidates(sections)), None)


def find_error_candidates(sections: Sequence[Section]) -> list[ErrorLine]:
    """Return the most severe error of each block, by descending rank and then by position."""
    candidates = [
        replace(error, text=truncate_text(" ".join(error.text.split()), MAX_ERROR_LENGTH))
        for section in sections
        if section.topic not in ("expected", "proposal") and "doctor" not in section.heading.lower()
        for block in section.blocks
        if (error := _select_most_severe_error(_extract_lines(block)))
        and (block.kind in ("code", "quote") or error.rank >= _MIN_PROSE_RANK)
    ]
    return sorted((error for error in candidates if error.text), key=lambda error: -error.rank)


def is_secondary_error(text: str) -> bool:
    """Return whether `text` only reports that another error occurred, as an exit code does."""
    return bool(_SECONDARY_ERROR.search(text))


def _extract_lines(block: Block) -> list[str]:
    if block.kind in ("code", "quote"):
        lines = [re.sub(r"^`([^`]*)`?$", r"\1", line) for line in block.text.splitlines()]
    else:
        sentences = (text[:MAX_LINE_LENGTH] for text in split_sentences(block.text))
        lines = [match[0] for match in map(_INLINE_EXCEPTION.search, sentences) if match]
        quotations = re.findall(r'`([^`]+)`|"((?:[^"]|(?<= )"[^\s"]+")++)"', block.text)
        lines += [text for pair in quotations for text in pair if text.count(" ") >= 2]
    return list(filter(None, map(normalize_log_line, lines)))


def _select_most_severe_error(lines: Sequence[str]) -> ErrorLine | None:
    errors = list(_find_errors(lines))
    signatures = [re.sub(r"\d+", "", error.text) for error in errors]
    counts = Counter(signatures)
    best_error: ErrorLine | None = None
    for error, signature in zip(errors, signatures, strict=True):
        if counts[signature] >= _MIN_NOISE_COUNT:
            error = replace(error, rank=min(error.rank, _RECOVERED_RANK))
        keeps_ties = best_error and best_error.prefers_first and error.prefers_first
        if (
            best_error is None
            or error.rank > best_error.rank
            or (error.rank == best_error.rank and not keeps_ties)
        ):
            best_error = error
    return best_error


def _find_errors(lines: Sequence[str]) -> Iterator[ErrorLine]:
    next_index = 0
    for index, line in enumerate(lines):
        if index < next_index:
            continue
        if _ends_python_traceback(lines, index):
            yield ErrorLine(_complete_message(line, ()), _PYTHON_RANK)
        elif not _SOURCE_CODE.match(line) and (
            match := match_error(lines[index : index + WINDOW_LINE_COUNT])
        ):
            next_index = index + match.line_count
            text = _complete_message(match.text, lines[next_index : next_index + 1])
            if not is_secondary_error(text):
                yield ErrorLine(text, _compute_rank(match, text), match.format.prefers_first)


def _compute_rank(match: ErrorMatch, text: str) -> float:
    rank = match.format.rank
    if " " not in text and ":" not in match.prefix:
        return rank - 0.5  # An exception name without a message.
    is_recovered = _LOW_LOG_LEVEL.search(match.prefix) or _RECOVERY.search(match.prefix + text)
    return min(rank, _RECOVERED_RANK) if is_recovered else rank


def _ends_python_traceback(lines: Sequence[str], index: int) -> bool:
    """Return whether line `index` names a Python exception, which need not end in `Error`."""
    has_frame = any(line.startswith('File "') for line in lines[max(0, index - 3) : index])
    return has_frame and bool(_PYTHON_EXCEPTION.fullmatch(lines[index]))


def _complete_message(text: str, next_lines: Sequence[str]) -> str:
    """Append a message from the next line, and remove wrapper exceptions and stack frames."""
    text = text.rpartition(" ---> ")[2]
    text = re.split(r"(?<!\s)\s+at [\w.$<>]+\.[\w$<>]+ ?\(|\\n", text)[0]
    if text.endswith(":") and not text.endswith("):") and next_lines:
        return text if _SOURCE_CODE.match(next_lines[0]) else f"{text} {next_lines[0]}"
    return text.rstrip(":")


def is_expected_output(error: str, sections: Sequence[Section]) -> bool:
    """Return whether `error` occurs only in output that the reporter expected but did not get."""
    error_words = set(split_words(error))
    blocks = [block for section in sections for block in section.blocks]
    introductions = [
        previous.text[-80:]
        for previous, block in pairwise(blocks)
        if error_words <= set(split_words(block.text))
    ]
    return bool(introductions) and all(map(_EXPECTATION_INTRODUCTION.search, introductions))
