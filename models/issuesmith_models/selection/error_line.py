"""Chooses the unit with the key error, and cuts the message out of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from issuesmith.text.tokenization import get_content_stems, truncate_text
from issuesmith_models.selection.heads import Scores, UnitOutput
from issuesmith_models.selection.units import ERROR_HINT, STACK_FRAME, Unit

MAX_ERROR_LENGTH = 200
# The probability that the report has an error line at all, and that it is the chosen one.
MIN_ERROR_PROBABILITY = 0.5
MIN_LINE_PROBABILITY = 0.4
MIN_CAUSE_PROBABILITY = 0.001
CANDIDATE_COUNT = 6
WRAPPER_PRIOR = 0.001
UNHINTED_PRIOR = 0.2
SPECIFIC_STEM_COUNT = 7

_EXIT_STATUS = re.compile(
    r"(?i)^[^:]*(?::[^:]*){0,2}\b(?:exit(?:ed)?[ -](?:with|code|status)|(?:link|build"
    r"|compilation) failed"
    r"|could not compile|aborting due to)"
)
_SOURCE_CODE = re.compile(
    r"(?:-*>? ?\d+ \|? ?)?(?:(?:raise|throw|except|catch|return|def|class|import|if) "
    r"|(?:console|log|print)[.\w]*\(|[\w.]+ = |\$ )|\W*\w+\W*[{\[(]$"
    r"|(?:curl|wget|sudo|docker|git|pip3?|npm|npx|kubectl) (?:-|install|run|clone|build|https?:)"
    r"|[a-z_]\w*: (?:undefined|null|true|false),?$"
)
_LOG_PREFIX = re.compile(
    r"^(?:[a-z][\w.-]{0,60} \| |std(?:err|out): |\[rank\d+\]: |[E#>|*:.×-]+ |//+ "
    r"|[A-Z][a-z]{2} \d+ [\d:]{8} |\[?\d{4}-\d\d-\d\d[ T][\d:.,]+Z?\]? )+"
)
_DIRECTORIES = re.compile(r"^(?:[A-Z]:)?[\w.@~+/\\-]{30,}[/\\](?=[\w.-]+[:(])")
_INLINE_STACK = re.compile(r"(?<!\s)\s+at [\w.$<>]+\.[\w$<>]+ ?\(.*|\\n.*")
_QUOTATION = re.compile(
    r'`([^`]+)`|"((?:[^"]|(?<= )"[^\s"]+")+)"|“([^“”]+)”|(?<!\w)\'([^\']{12,})\'(?!\w)'
)
_MESSAGE_START = re.compile(
    r"(?<![\w$.])(?:[\w$]+\.)*\w+(?:Error|Exception)\b:? "
    r"|\b(?:ERROR|Error|FATAL|Fatal error|panic|fatal): "
)
_INTRODUCED_MESSAGE = re.compile(r"(?i)\b(?:error|exception|message|says|saying|get|with) ?: +(.+)")
_NARRATION = re.compile(
    r"^(?:It|This|There|The error)\b|\b(?:I|[Ww]e|[Mm]y|[Oo]ur|[Ww]hen|seems?|throws|fails"
    r"|crashes|gives|gets)\b"
)


@dataclass(frozen=True)
class ErrorLine:
    text: str
    unit_index: int
    probability: float


def choose_error_line(units: Sequence[Unit], scores: Scores) -> ErrorLine | None:
    """Return the likeliest unit's message, or None where the model finds no error."""
    probabilities = scores.units[:, UnitOutput.ERROR]
    if probabilities.sum() < MIN_ERROR_PROBABILITY:
        return None
    candidates = [
        ErrorLine(message, int(index), float(probabilities[index]))
        for index in np.argsort(-probabilities)[:CANDIDATE_COUNT]
        if probabilities[index] >= MIN_CAUSE_PROBABILITY
        # A dump of installed packages has lines such as "extra is not installed".
        and (units[index].topic != "environment" or probabilities[index] >= MIN_ERROR_PROBABILITY)
        and (message := extract_message(units, int(index)))
    ]
    if sum(candidate.probability for candidate in candidates) < MIN_LINE_PROBABILITY:
        return None
    return max(candidates, key=lambda each: each.probability * _get_prior(each.text))


def _get_prior(message: str) -> float:
    """Discount an exit status, an opening bracket, a very short line and one without a fault."""
    if _EXIT_STATUS.search(message) or message.endswith(("{", "[", "(")):
        return WRAPPER_PRIOR
    specificity = min(1, (1 + len(get_content_stems(message))) / SPECIFIC_STEM_COUNT) ** 2
    return specificity * (1 if ERROR_HINT.search(message) else UNHINTED_PRIOR)


def extract_message(units: Sequence[Unit], index: int) -> str | None:
    """Return a log line without its prefix, or the message that a sentence quotes."""
    unit = units[index]
    message = unit.text if unit.kind in ("code", "quote") else _extract_quotation(unit.text)
    if not message or STACK_FRAME.match(message) or _SOURCE_CODE.match(message):
        return None
    message = re.sub(r"^`([^`]*)`?$", r"\1", _LOG_PREFIX.sub("", message))
    message = _INLINE_STACK.sub("", _DIRECTORIES.sub("", message.rpartition(" ---> ")[2]))
    following = units[index + 1] if index + 1 < len(units) else None
    is_next_line = following and following.position == unit.position + 1
    is_unfinished = message.endswith(":") or " " not in message
    if following and is_next_line and is_unfinished and following.block_index == unit.block_index:
        next_line = _LOG_PREFIX.sub("", following.text)
        if not re.match(r"at |File \"|#?\d+:? |Traceback", next_line):
            message = f"{message} {next_line}"
    hint = ERROR_HINT.search(message)
    if len(message) > MAX_ERROR_LENGTH and hint and hint.start() > MAX_ERROR_LENGTH // 3:
        # Cut a long prefix at a field separator, never inside a sentence.
        message = message[max(message.rfind(": ", 0, hint.start()), -1) + 1 :].lstrip()
    return truncate_text(message.strip().rstrip(":, "), MAX_ERROR_LENGTH) or None


def _extract_quotation(sentence: str) -> str | None:
    """A sentence that only describes an error, in the reporter's words, has no error line."""
    quotations = [match for match in _QUOTATION.finditer(sentence) if len(match[0].split()) > 1]
    start = _MESSAGE_START.search(sentence)
    is_quoted = start and any(each.start() <= start.start() < each.end() for each in quotations)
    if start and ":" in start[0] and not is_quoted:
        return sentence[start.start() :]
    is_narration = _NARRATION.search(_QUOTATION.sub("", sentence))
    texts = [match[match.lastindex or 0] for match in quotations]
    if hinted := [text for text in texts if ERROR_HINT.search(text)]:
        return max(hinted, key=len)
    if introduced := _INTRODUCED_MESSAGE.search(sentence):
        return introduced[1].strip('`"“”')
    if texts and is_narration:
        return max(texts, key=len) if re.search(r"(?i)error|message|exception", sentence) else None
    return None if is_narration else sentence
