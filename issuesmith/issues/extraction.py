"""Extracts the sentences that state a report's observed or expected behavior."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import dropwhile, islice, pairwise, takewhile
from typing import Literal

from issuesmith.issues.schema import Block, ParsedIssue, Topic
from issuesmith.text.tokenization import (
    get_content_stems,
    is_common_word,
    is_redundant,
    remove_long_urls,
    split_sentences,
    split_words,
)

Role = Literal["observed", "expected", "steps"]
RoleScorer = Callable[[str], Mapping[Role, float]]

# The minimum probability at which a sentence without a heading is shown in a role.
MIN_ROLE_PROBABILITY: Mapping[Role, float] = {"observed": 0.5, "expected": 0.5, "steps": 0.5}
MAX_SENTENCE_COUNT = 200

_GREETING = re.compile(
    r"(?i)(?:hi|hello|hey|dear)(?: (?:there|all|team|guys|folks|everyone))?[,!.]+ *"
)
_CONJUNCTION = re.compile(
    r"(?i)(?:(?:but|and|however|also|then|anyway|unfortunately|basically),? "
    r"|(?:though|so|well|as a result), )+"
)
_COURTESY = re.compile(
    r"(?i)\bthank|\bthx\b|\bsorry\b|appreciate|^(?:hi|hello|hey|dear|cc)\b|let me know"
    r"|\blove (?:this|the|your)|great (?:work|project|tool|library)"
    r"|any (?:help|ideas?|suggestions?)|(?:best|kind) regards"
    r"|(?:happy|willing|glad) to (?:help|submit|open|contribute|send)|please help"
    r"|need (?:help|assistance)"
)
_CROSS_REFERENCE = re.compile(
    r"(?i)\b(?:see|as|shown|the|in|described|mentioned|error|code|output) (?:above|below)\b"
    r"|\b(?:above|below) (?:\w+ )?(?:code|error|example|output|image)|\battach(?:ed|ment)"
    r"|screen ?(?:shot|cast)|on the (?:left|right) side|\bthe following\b|\bas follows\b"
    r"|\blike (?:this|so)\W*$|^(?:here|see|this is (?:my|the))\b"
)
_FAILURE = re.compile(
    r"(?i)n['’]t\b|\b(?:not|no|never|nothing|cannot|unable|instead|wrong|incorrect\w*|broken"
    r"|breaks?|fail\w*|crash\w*|hangs?|freez\w+|stuck|throw\w*|rais\w+|missing|ignor\w+|empty"
    r"|slow\w*|only|lost|los[et]s?|disappear\w*|stops?|stopped|still|unexpected\w*|twice|but"
    r"|invalid)\b|error|exception"
)
_INCOMPLETE_ENDING = re.compile(
    r"(?i)\b(?:with|to|the|is|as|like|of|get|got|be|in|by|add|using|running|calling|and|or|from"
    r"|gives|returns?|following|follows|says?|shows?):?$|\bvs\.$"
)
_ANAPHORA = re.compile(
    r"(?i)^(?:this|that|these|those|it|they|which|additionally)\b|\b(?:also|either|too|again)\b"
)
_ADDENDUM = re.compile(
    r"(?i)^\W*(?:edit|update|note|ps|btw)\b|\bsame (?:error|issue|problem|result|thing)|\bpersists"
    r"|\bI(?:['’]ve| have)? (?:also|even|already) (?:tried|checked)|n['’]t help|^I['’]ll\b"
)
_SPECULATION = re.compile(
    r"(?i)\?$|\b(?:maybe|perhaps|probably|might|I (?:\w+ )?(?:think|guess|suspect|believe|assume"
    r"|wonder))\b|looks like|\bto me\b|I(?: am|'m) aware|as I understand|caused by|root cause"
    r"|the (?:cause|reason)|not sure|n['’]t (?:know|sure|understand)|no idea|work ?around"
    r"|\b(?:to|the|a|possible) fix\b"
)
_SUCCESS = re.compile(
    r"(?i)\b(?:is|are|was|looks?) (?:correct|fine|ok|normal|good)\b"
    r"|(?<!not )(?<!n't )\b(?:work(?:s|ed|ing)?|runs?) (?:just |perfectly )?(?:fine|well|great|ok"
    r"|correctly|perfectly|properly|as expected)|\b(?:not|n't) (?:happen|occur|reproduc)"
    r"|\b(?:no|without(?: any)?) (?:issue|problem|trouble)|\bit(?: work(?:s|ed)|['’]s working)\b"
)
_REQUEST = re.compile(
    r"(?i)\b(?:would|'d|’d) (?:be (?:\w+ )?(?:nice|great|useful|helpful|good|cool|awesome|better)"
    r"|(?:like|love))|\b(?:I|we) (?:propose|suggest)|\bplease (?:add|support|consider)"
    r"|\b(?:could|can) (?:you|we) (?:please )?(?:add|support|provide)|\bwe should\b"
    r"|\bshould (?:have|be able|support|allow)"
)
_SENTENCE_FRAGMENT = re.compile(
    r"(?:will|should|[Ww]hich|is|are|gives|results|returns|produces|prints|fails|to|or|because"
    r"|with)\b"
)
_NARRATIVE = re.compile(r"(?i)I(?:['’]ve|['’]m| am| have| was| tried| do)\b(?! (?:get|got|see))")
_EXPECTATION = re.compile(r"(?i)\bshould|(?<!as )(?<!un)expect|supposed to|\bought\b")
_FIRST_PERSON_EXPECTATION = re.compile(
    r"(?i)(?:what )?(?:I|we)(?:['’]d| would| was| were| am| had)?(?: have)? expect"
    r"(?!\w* (?:that )?(?:this|it) is)[^?]*$"
)
_GENERIC_STEMS = get_content_stems(
    "works work fine properly correctly normally successfully expected expect should run runs "
    "errors without any fix fixed happen happens behavior behaviour result code everything just "
    "well as ok exception crash occur raised thrown see title same description pass succeed all "
    "succeeds function method program script completes finishes"
)


def extract_observed(
    report: ParsedIssue, roles: RoleScorer | None, *, title: str, shown_texts: Sequence[str]
) -> tuple[str, ...]:
    """Return the observed behavior, unless it repeats `title` or one of `shown_texts`."""
    sentences = list(dropwhile(_is_background, _get_leading_sentences(report, "observed")))
    if roles and len(" ".join(sentences)) > 200:
        sentences = _select_observed(sentences, roles, title) or (
            sentences if _FAILURE.search(sentences[0]) else []
        )
    elif roles and not sentences:
        candidates = _build_quotations(report.get_blocks("description", "observed", "steps"))
        sentences = [candidates[text] for text in _select_observed(list(candidates), roles, title)]
    return _drop_if_redundant(sentences[:3], (title, *shown_texts))


def extract_expected(
    report: ParsedIssue, roles: RoleScorer | None, *, shown_texts: Sequence[str]
) -> tuple[str, ...]:
    """Return the expected behavior, unless it repeats one of `shown_texts`."""
    sentences = _get_leading_sentences(report, "expected")
    if sentences and _NARRATIVE.match(sentences[0]):
        sentences = [
            text for text in sentences if _EXPECTATION.search(text) or _REQUEST.search(text)
        ][:1]
    sentences[1:] = takewhile(lambda text: not _NARRATIVE.match(text), sentences[1:])
    if roles and not sentences:
        topics: tuple[Topic, ...] = ("expected",)
        if not report.get_blocks("expected"):
            topics = ("description", "observed", "steps")
        candidates = _get_standalone_sentences(report.get_blocks(*topics))
        sentences = [text for text in candidates if _is_expectation(text, roles)]
        sentences = sorted(sentences, key=lambda text: not _FIRST_PERSON_EXPECTATION.match(text))[
            :1
        ]
    # "It should save" for "It does not save" has the same words, and the opposite meaning.
    stems = get_content_stems(" ".join(sentences[:2]))
    return (
        ()
        if any(stems <= get_content_stems(text) for text in shown_texts)
        else _drop_if_redundant(sentences[:2], ())
    )


def extract_sentences(blocks: Iterable[Block]) -> list[str]:
    """Return the first MAX_SENTENCE_COUNT sentences of the paragraphs and list items."""
    prose = (block for block in blocks if block.kind in ("prose", "item"))
    return list(
        islice(
            (text for block in prose for text in split_sentences(block.text)), MAX_SENTENCE_COUNT
        )
    )


def remove_greeting(sentence: str) -> str:
    """Remove a leading greeting from `sentence`."""
    return _remove_prefix(_GREETING, sentence)


def describes_success(sentence: str) -> bool:
    """Return whether `sentence` says that something works."""
    return bool(_SUCCESS.search(sentence))


def describes_failure(text: str) -> bool:
    """Return whether `text` contains a negation or a failure keyword."""
    return bool(_FAILURE.search(text))


def is_courtesy(sentence: str) -> bool:
    """Return whether `sentence` is a greeting, thanks or a plea for help."""
    return bool(_COURTESY.search(sentence))


def _get_standalone_sentences(blocks: Iterable[Block]) -> list[str]:
    """Return the sentences that are understandable out of context."""
    sentences = dict.fromkeys(map(remove_greeting, extract_sentences(blocks)))
    return [_clean_sentence(text) for text in sentences if _is_standalone(text)]


def _build_quotations(blocks: Sequence[Block]) -> dict[str, str]:
    """Map each standalone sentence to its quotation, which may include the previous sentence."""
    quotations: dict[str, str] = {}
    for block in blocks[:MAX_SENTENCE_COUNT]:
        prose = (remove_greeting(text) for text in extract_sentences([block]))
        quotations = (
            _add_context([_clean_sentence(text) for text in prose if not is_courtesy(text)])
            | quotations
        )
    sentences = {
        text: quotations[text] for text in _get_standalone_sentences(blocks) if text in quotations
    }
    return {
        text: quotation
        for text, quotation in sentences.items()
        if _is_observation(quotation.removesuffix(text))
    }


def _clean_sentence(sentence: str) -> str:
    return remove_long_urls(sentence).rstrip(":：, ")


def _get_leading_sentences(report: ParsedIssue, topic: Topic) -> list[str]:
    """Return the sentences of `topic` that precede its first code block."""
    return _get_standalone_sentences(
        takewhile(lambda block: block.kind != "code", report.get_blocks(topic))
    )


def _is_standalone(sentence: str) -> bool:
    stems = get_content_stems(remove_long_urls(sentence)) - _GENERIC_STEMS
    min_stem_count = 5 if _FAILURE.search(sentence) else 7
    has_reference = sentence.endswith((":", "：")) or _CROSS_REFERENCE.search(sentence)
    is_incomplete = _INCOMPLETE_ENDING.search(sentence[-20:])
    return (
        len(stems) >= (min_stem_count if has_reference else 1)
        and not is_incomplete
        and not is_courtesy(sentence)
    )


def _select_observed(candidates: Sequence[str], roles: RoleScorer, title: str) -> list[str]:
    """Return the candidate that most likely describes the failure, preferring early ones."""
    title_stems = get_content_stems(title)
    scores = {}
    for index, text in enumerate(candidates):
        probabilities, shared_stem_count = roles(text), len(title_stems & get_content_stems(text))
        score = (
            probabilities["observed"]
            if probabilities["steps"] < probabilities["observed"] + 0.2
            else 0.0
        )
        score += 0.15 if _FAILURE.search(text) else -0.25
        score -= 0.15 * bool(title_stems and not shared_stem_count) + 0.15 * bool(
            _ANAPHORA.search(text)
        )
        if score >= MIN_ROLE_PROBABILITY["observed"] and _is_failure_statement(text):
            scores[text] = score + 0.05 * min(shared_stem_count, 3) - 0.06 * index
    return [max(scores, key=scores.__getitem__)] if scores else []


def _is_background(text: str) -> bool:
    return bool(_NARRATIVE.match(text)) and not _FAILURE.search(text)


def _is_failure_statement(text: str) -> bool:
    if _SENTENCE_FRAGMENT.match(text):
        return False
    has_contrast = re.search(r"(?i). (?:but|however|instead)\b(?! should)", text)
    is_other = _SUCCESS.search(text) or re.search(r"(?i)\bshould|\bneeds? to|\bwould", text)
    return (
        _is_observation(text)
        and len(get_content_stems(text)) >= 3
        and bool(has_contrast or not is_other)
    )


def _is_expectation(text: str, roles: RoleScorer) -> bool:
    """Exclude advice to maintainers and sentence fragments that follow code."""
    is_excluded = re.search(r"(?i)\b(?:we|you) should", text) or _SENTENCE_FRAGMENT.match(text)
    is_candidate = _EXPECTATION.search(text) and _is_observation(text) and not is_excluded
    is_likely = is_candidate and roles(text)["expected"] >= MIN_ROLE_PROBABILITY["expected"]
    return bool(is_likely or _FIRST_PERSON_EXPECTATION.match(text))


def _is_observation(text: str) -> bool:
    return not (_SPECULATION.search(text) or _ADDENDUM.search(text))


def _drop_if_redundant(sentences: Sequence[str], shown_texts: Sequence[str]) -> tuple[str, ...]:
    """Return `sentences` without a leading conjunction, unless they repeat `shown_texts`."""
    if not sentences or any(is_redundant(" ".join(sentences), text) for text in shown_texts):
        return ()
    # Two lines without terminal punctuation would be read as one sentence.
    following = takewhile(lambda pair: pair[0][-1] in ".!?。", pairwise(sentences))
    return (_remove_prefix(_CONJUNCTION, sentences[0]), *(text for _, text in following))


def _remove_prefix(prefix: re.Pattern[str], sentence: str) -> str:
    """Remove the `prefix` match, and capitalize the first word unless it is a name."""
    if not (match := prefix.match(sentence)):
        return sentence
    remainder = sentence[match.end() :]
    is_word = is_common_word(re.split("[ ,'’]", remainder, maxsplit=1)[0])
    return remainder[:1].upper() + remainder[1:] if is_word else remainder


_MAX_PAIR_LENGTH = 220
_MIN_STANDALONE_WORD_COUNT = 8
_BACK_REFERENCE = re.compile(
    r"(?i)^(?:(?:but|and|however|so|also),? )?(?:th(?:is|at|ese|ose|ey)|subsequently|similarly"
    r"|instead,|it(?! would be| seems| appears| is \w+ to))\b"
    r"|^[^,]{0,40}\b(?:after|before|of|for|with|in|on|at|do|doing) th(?:is|at|ese|ose|em)\b"
    r"|\bthe (?:latter|former)\b|\b(?:too|as well|either)\W*$"
)


def _add_context(paragraph: Sequence[str]) -> dict[str, str]:
    """Map each sentence to its quotation, prepending the previous sentence if it refers to it."""
    quotations = {text: text for text in paragraph[:1]}
    for previous, text in pairwise(paragraph):
        pair = f"{previous} {text}"
        fits = len(pair) <= _MAX_PAIR_LENGTH and previous.endswith((".", "!"))
        if not _BACK_REFERENCE.search(text):
            is_terse = len(split_words(text)) < _MIN_STANDALONE_WORD_COUNT
            quotations[text] = pair if fits and is_terse else text
        elif fits:
            quotations[text] = pair
    return quotations
