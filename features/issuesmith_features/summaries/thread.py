"""Summarizes a comment thread in quotations: its outcome first, then what else is known."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from issuesmith.issues.extraction import remove_greeting
from issuesmith.issues.parser import parse_issue_body
from issuesmith.issues.schema import Issue, IssueComment
from issuesmith.text.email_replies import strip_quoted_email
from issuesmith.text.markdown import is_all_quoted
from issuesmith.text.tokenization import get_content_stems, split_sentences
from issuesmith_models.thread_roles import ThreadRole, load_thread_role_classifier

OUTCOME = "Outcome"
RECURRENCE = "Still occurs"
FIX = "Linked fix"
AWAITING_REPORTER = "Waiting for the reporter"
AWAITING_REPLY = "Waiting for a reply"
AWAITING_CONTRIBUTOR = "Waiting for a contributor"
DIAGNOSIS = "Reported cause"
WORKAROUND = "Reported workaround"
_REQUEST_LABELS = (AWAITING_REPORTER, AWAITING_REPLY, AWAITING_CONTRIBUTOR)
# In order of importance.
THREAD_LABELS = (OUTCOME, RECURRENCE, FIX, *_REQUEST_LABELS, DIAGNOSIS, WORKAROUND)
REQUESTER_PREFIX = "asked by "

MIN_REPLY_COUNT = 3
MAX_REPLY_COUNT = 300
MAX_QUOTATION_LENGTH = 260
MAX_QUOTATION_COUNT = 3
_MAX_REPLY_LENGTH = 6000
_MAX_REPLY_SENTENCE_COUNT = 30
_MAX_COMMAND_LENGTH = 100
_MIN_PROBABILITY = 0.5
# The last replies of a closed issue are likely to state its outcome, so they need less evidence.
_CLOSING_REPLY_COUNT = 2
_MIN_CLOSING_PROBABILITY = 0.2
# An outcome that more replies follow did not end the discussion.
_MAX_REPLIES_AFTER_OUTCOME = {"open": 1, "closed": 6}

_REFERENCE = re.compile(r"#\d+|/(?:pull|commit|issues)/\w|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b")
_VERSION = re.compile(r"\d\.[\dx]")
# A link's text alone, such as "this PR", would not identify the fix.
_FIX_LINK = re.compile(r"\]\((https?://[^()\s]{1,200}/(?:pull|commit)/\w+)[^()\s]*\)")
_SLASH_COMMAND = re.compile(r"(?i)/[a-z-]+[.,:!?]*(?: |$)")
_CONTRIBUTION = re.compile(
    r"(?i)\b(?:PRs?|pull requests?|patch(?:es)?|contributions?)\b.{0,40}welcome"
)
# A label claims something about its quotation, so a classified sentence must also have a cue.
_REQUIRED_CUES: dict[ThreadRole, re.Pattern[str]] = {
    "outcome": re.compile(
        r"(?i)\b(?:clos(?:e|ed|ing)|fix(?:ed|es)?|(?:re)?solve[ds]|addressed|implemented|merged"
        r"|landed"
        r"|released|published|ship(?:s|ped)|tagged|backported|reverted|dup(?:e|licate)?|moved"
        r"|superseded"
        r"|answered|decided|decision|intended|intentional|not a bug|out of scope|not going to"
        r"|no longer"
        r"|done (?:in|now)|(?:available|added|included|out)(?: now)? (?:in|since|with|as of)"
        r"|work(?:s|ing)? (?:fine|now|again)|now (?:it )?(?:work|compile)\w*"
        r"|confirm .{0,20}works)\b"
    ),
    "fix": _REFERENCE,
    "request": re.compile(r"(?i)\?|please|welcome|\bneeds?\b|wait|\b(?:can|could|would) you"),
    "recurrence": re.compile(
        r"(?i)\bstill\b|again|\bback\b|re-?open|revert|persist|remains|keeps"
        r"|(?:not|n['’]t) (?:\w+ ){0,3}(?:fix|solve|resolve|work)"
    ),
    "diagnosis": re.compile(
        r"(?i)\bcaus(?:e[ds]?|ing)\b|culprit|due to|(?:was|bug) introduced"
        r"|(?:this is|happens|occurs|arises|fails|crashes) (?:\w+ )?because|bisect"
        r"|regression (?:from|in)"
        r"|(?:comes|stems|originates) from|turns out|which is why|(?:trac|track)ed .{0,20}to\b"
        r"|(?:problem|issue|bug|reason) (?:here )?(?:is|was|seems to be) (?:that|in)\b"
    ),
    "workaround": re.compile(
        r"(?i)(?:work|get|got)\w{0,3}[ -]?a?round|(?:fixe|solve)[sd] (?:it|this|that|the|my)\b"
        r"|(?:seems?|appears?) to (?:have )?(?:fix|solv|resolv)"
        r"|(?:should|can|could) (?:fix|solv|resolv)"
        r"|work(?:s|ed)\b|(?:it|that) working|did the trick|\bhelp(?:s|ed)|avoids|go(?:es)? away"
        r"|for now|meantime|temporar|stopgap|until th"
    ),
}
_NEGATED_RESULT = re.compile(
    r"(?i)(?:n['’]t|\bnot|\bnever|\bno) (?:\w+ ){0,3}(?:work|fix|solv|resolv|help|caus|due|diff)"
    r"|\bno longer works|\bif\b.{0,40}\b(?:caus|fixe|help)|^(?:maybe|perhaps)\b"
    r"|\bbut the (?:problem|issue) is"
)
_PENDING_RESULT = re.compile(
    r"(?i)(?:(?<!wo)n['’]t"
    r"|\b(?:not|never|if|once|when|until|hop\w+|wish|thought|supposed|part\w*ly))"
    r" (?:\S+ ){0,4}?(?:fix|solv|resolv|merg|releas|publish|land|ship)"
    r"|^if\b|\b(?:can|could|should) (?:\w+ ){0,3}\W?close"
)
_CLOSING_STEMS = get_content_stems("ok going go ahead ll close closing now again thus thanks think")
_FRAGMENT = re.compile(r"(?i)(?:[:,]|\b(?:the|an?|to|of|and|that|is|in|by|with))$")


@dataclass(frozen=True)
class Quotation:
    """`label` is one of THREAD_LABELS. A request's `speaker` starts with REQUESTER_PREFIX."""

    label: str
    speaker: str
    text: str


@dataclass(frozen=True)
class _Sentence:
    """`replies_after` is the number of replies that follow `reply`."""

    text: str
    reply: IssueComment
    replies_after: int
    probabilities: dict[ThreadRole, float]

    def has_role(self, role: ThreadRole, min_probability: float = _MIN_PROBABILITY) -> bool:
        is_question = self.text.endswith("?") and role != "request"
        return (
            self.probabilities[role] >= min_probability
            and bool(_REQUIRED_CUES[role].search(self.text))
            and not (is_question or _FRAGMENT.search(self.text))
        )


def extract_thread_updates(
    issue: Issue, thread: Sequence[IssueComment], *, is_bug: bool
) -> list[Quotation]:
    """Return the quotations that state where `thread` stands, the most important first.

    Bots, slash commands and quoted text are ignored. A thread of under MIN_REPLY_COUNT replies has
    none. A cause and a workaround are quoted only with `is_bug`.
    """
    sentences = _classify_sentences(thread)
    quotations: dict[str, Quotation] = {}
    for label, sentence in _select_sentences(issue, sentences, is_bug):
        if sentence:
            login = sentence.reply.author.login
            speaker = REQUESTER_PREFIX + login if login and label in _REQUEST_LABELS else login
            quotations.setdefault(sentence.text, Quotation(label, speaker, sentence.text))
    return list(quotations.values())[:MAX_QUOTATION_COUNT]


def _classify_sentences(thread: Sequence[IssueComment]) -> list[_Sentence]:
    replies = [
        (reply, texts)
        for reply in thread[-MAX_REPLY_COUNT:]
        if not reply.author.is_bot
        and (texts := list(islice(_split_reply(reply.body), _MAX_REPLY_SENTENCE_COUNT)))
    ]
    if len(replies) < MIN_REPLY_COUNT:
        return []
    classifier = load_thread_role_classifier()
    return [
        _Sentence(text, reply, len(replies) - 1 - index, classifier.predict_roles(text))
        for index, (reply, texts) in enumerate(replies)
        for text in texts
        if len(text) <= MAX_QUOTATION_LENGTH
    ]


def _split_reply(body: str) -> Iterator[str]:
    """Yield the author's own sentences. One that introduces a short command includes it."""
    body = _FIX_LINK.sub(r"]() \1", strip_quoted_email(body[:_MAX_REPLY_LENGTH]))
    blocks = [] if is_all_quoted(body) else parse_issue_body(body).get_blocks()
    for block, next_block in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind not in ("prose", "item"):
            continue
        texts = split_sentences(block.text)
        if next_block and next_block.kind == "code" and not texts[-1].endswith((".", "!", "?")):
            code = next_block.text.strip()
            is_command = len(code) <= _MAX_COMMAND_LENGTH and not re.search("[\n`]", code)
            texts[-1] += f" `{code}`" if is_command else " …"
        yield from (
            remove_greeting(text) or text for text in texts if not _SLASH_COMMAND.match(text)
        )


def _select_sentences(
    issue: Issue, sentences: Sequence[_Sentence], is_bug: bool
) -> Iterator[tuple[str, _Sentence | None]]:
    # A report that the bug still occurs invalidates the outcomes and fixes before it.
    recurrence = _find_last(sentences, "recurrence")
    current = [
        s for s in sentences if not recurrence or s.replies_after <= recurrence.replies_after
    ]
    outcome = _select_outcome(current, "closed" if issue.closed else "open")
    yield OUTCOME, outcome
    is_contested = _find_last(sentences, "outcome") or _find_last(sentences, "fix")
    if not outcome and is_contested and recurrence and recurrence.replies_after <= 2:
        yield RECURRENCE, recurrence
    # An outcome supersedes a fix that was proposed long before it.
    fix = _find_last(
        [s for s in current if not outcome or s.replies_after <= outcome.replies_after + 3], "fix"
    )
    if not (outcome and _REFERENCE.search(outcome.text)):
        yield FIX, fix
    request = None if issue.closed or outcome else _find_open_request(sentences)
    if request:
        yield _get_request_label(request, issue, sentences), request
    if is_bug:
        yield DIAGNOSIS, _select_best(sentences, "diagnosis")
        yield WORKAROUND, _select_best(sentences, "workaround")


def _find_last(sentences: Sequence[_Sentence], role: ThreadRole) -> _Sentence | None:
    return next((sentence for sentence in reversed(sentences) if sentence.has_role(role)), None)


def _select_outcome(sentences: Sequence[_Sentence], state: str) -> _Sentence | None:
    """Prefer a late outcome by a maintainer that names a release or a fix."""

    def compute_score(sentence: _Sentence) -> float:
        return (
            sentence.probabilities["outcome"]
            + 0.3 * bool(_VERSION.search(sentence.text))
            + 0.2 * bool(re.search(r"(?i)\b(?:fixed|resolved|released)\b", sentence.text))
            + 0.15 * bool(_REFERENCE.search(sentence.text))
            + 0.1 * sentence.reply.author.is_maintainer
            - 0.1 * sentence.replies_after
        )

    def is_outcome(sentence: _Sentence) -> bool:
        is_late = sentence.replies_after <= _MAX_REPLIES_AFTER_OUTCOME[state]
        if not is_late or sentence.text.endswith("…") or _PENDING_RESULT.search(sentence.text):
            return False
        if state == "open":
            return sentence.has_role(
                "outcome", max(_MIN_PROBABILITY, sentence.probabilities["fix"])
            )
        is_closing = sentence.replies_after < _CLOSING_REPLY_COUNT
        return sentence.has_role(
            "outcome", _MIN_CLOSING_PROBABILITY if is_closing else _MIN_PROBABILITY
        )

    outcome = max(filter(is_outcome, sentences), key=compute_score, default=None)
    return outcome and _add_reason(outcome, sentences)


def _add_reason(outcome: _Sentence, sentences: Sequence[_Sentence]) -> _Sentence | None:
    """Extend an outcome such as "Closing this", which adds nothing to the issue's state."""
    if get_content_stems(outcome.text) - _CLOSING_STEMS:
        return outcome
    reply = [sentence for sentence in sentences if sentence.replies_after == outcome.replies_after]
    index = reply.index(outcome)
    for neighbors in (reply, reply[index : index + 2], reply[max(0, index - 1) : index + 1]):
        text = " ".join(sentence.text for sentence in neighbors)
        if len(text) <= MAX_QUOTATION_LENGTH and len(get_content_stems(text) - _CLOSING_STEMS) >= 3:
            return replace(outcome, text=text)
    return None


def _select_best(sentences: Sequence[_Sentence], role: ThreadRole) -> _Sentence | None:
    """Prefer a late sentence, because later replies correct earlier guesses."""
    candidates = [
        sentence
        for sentence in sentences
        if sentence.has_role(role)
        and not _NEGATED_RESULT.search(sentence.text)
        and len(get_content_stems(sentence.text)) >= 4
    ]
    return max(
        candidates,
        key=lambda sentence: sentence.probabilities[role] - 0.02 * sentence.replies_after,
        default=None,
    )


def _find_open_request(sentences: Sequence[_Sentence]) -> _Sentence | None:
    """Return a maintainer's request that only the same maintainer has commented on since."""
    last_author = sentences[-1].reply.author if sentences else None
    requests = []
    for sentence in reversed(sentences):
        if sentence.reply.author != last_author or not sentence.reply.author.is_maintainer:
            break
        if sentence.has_role("request"):
            requests.append(sentence)
    return max(requests, key=lambda sentence: sentence.probabilities["request"], default=None)


def _get_request_label(request: _Sentence, issue: Issue, sentences: Sequence[_Sentence]) -> str:
    if _CONTRIBUTION.search(request.text):
        return AWAITING_CONTRIBUTOR
    # Without a mention, a request is addressed to the previous speaker.
    addressees = (
        re.findall(r"@([\w-]+)", request.reply.body)
        or [
            sentence.reply.author.login
            for sentence in sentences
            if sentence.reply.author != request.reply.author
        ][-1:]
    )
    is_for_reporter = {login.lower() for login in addressees} <= {issue.author.login.lower()}
    return AWAITING_REPORTER if is_for_reporter else AWAITING_REPLY
