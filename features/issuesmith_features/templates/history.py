"""Extracts what maintainers request from reporters in past issues."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from issuesmith.issues.schema import MAINTAINER_ASSOCIATIONS
from issuesmith.repository.snapshot import MAX_HISTORY_ISSUES, PastComment, PastIssue
from issuesmith.text.markdown import parse_blocks, render_plain_text
from issuesmith.text.tokenization import split_sentences

MIN_ISSUE_COUNT = 3  # The number of issues in which a request must occur.
_MAX_COMMENTS, _MAX_COMMENT_CHARACTERS, _MAX_SENTENCE_CHARACTERS = 10, 1_500, 300

_REQUEST_VERBS = (
    r"(?:shar|provid|post|past|attach|includ|giv|send|show|upload|tell|describ|run|mak|creat)"
)
_REQUEST_PATTERNS = (
    rf"\b(?:can|could|would|will) you (?:\w+ ){{0,4}}?{_REQUEST_VERBS}",
    rf"\b(?:are you able to|please,?|pls|kindly|if you can|if you could) (?:\w+ )?{_REQUEST_VERBS}",
    r"^(?:share|provide|post|paste|attach) ",
    r"^(?!i |this |that ).*\b(?:will|would|may|might) (?:help|aid|be helpful)\b",
    r"\bwe(?:'d|'ll| would| will)? need (?:an?|your|more|to see|to know) ",
    r"\b(?:do|did) you have (?:an?|any|the) .*\?",
    r"\b(?:what|which|how)\b(?!.*\b(?:I|think|mean)\b)(?: \S+){0,7} your?\b.*\?",
    r"^(?:what|which|any)\b(?!.*\bI\b).{0,70}\?",
    r"^(?:did you install|did (?:it|this)|is this a regression)\b.*\?",
    r"[请烦].{0,8}(?:提供|发|贴|上传)|请问|哪个|什么版本",
)
_REQUEST = re.compile("|".join(_REQUEST_PATTERNS), re.IGNORECASE)
_PATCH_REQUEST = re.compile(r"\b(?:PR|pull request|patch)\b", re.IGNORECASE)

_STOP_WORDS = r"the|this|that|it|your?|is|of|are|do|did|exact|other|kind|version|new|latest|these"
_NAME = rf"(?!(?:{_STOP_WORDS})\b)[a-z][\w.+-]{{1,20}}(?<!\.)"
_SUBJECT_LABELS = {
    rf"\bversions? of (?:the )?`?({_NAME})": "{} version",
    rf"\b(?:what|which|your) ({_NAME}) version\b": "{} version",
    rf"\b(?:what|which) ({_NAME}(?: {_NAME})?) (?:are|do|did) you (?:us|run)": "{}",
}

# Matches only commands without shell metacharacters.
_COMMAND = re.compile(r"`((?!sudo|rm|curl|wget)[:/]?[a-zA-Z][\w.-]{0,25}(?: [\w.=-]{1,25}){0,4})`")
_READ_ONLY_COMMAND = re.compile(
    r"(?:\b(?:version|info|doctor|list|ls|ps|status|freeze|smi|diagnos\w+)|health|Info)\b"
)


@dataclass(frozen=True)
class History:
    """The sentences in which maintainers request information, per issue."""

    requests: tuple[tuple[str, ...], ...]

    @property
    def issue_count(self) -> int:
        return len(self.requests)

    def count_requests(self, pattern: str, *, ignore_pattern: str = "(?!)") -> int:
        ignored = re.compile(ignore_pattern, re.IGNORECASE)
        return _count_matching_issues(
            pattern, ((ignored.sub("", s) for s in issue) for issue in self.requests)
        )

    def count_commands(self) -> Counter[str]:
        """Count the issues in which each read-only command's output was requested."""
        matches_by_issue = (
            {c for s in issue for c in _COMMAND.findall(s)} for issue in self.requests
        )
        return Counter(
            c for issue in matches_by_issue for c in sorted(issue) if _READ_ONLY_COMMAND.search(c)
        )

    def count_subjects(self) -> Counter[str]:
        """Count the issues in which each subject was requested, as in "which proxy do you use?"."""
        spellings: dict[str, str] = {}
        matches_by_issue = (
            {spellings.setdefault(t.lower(), t) for t in _extract_subjects(i)}
            for i in self.requests
        )
        return Counter(subject for issue in matches_by_issue for subject in sorted(issue))


def read_history(issues: Sequence[PastIssue]) -> History:
    sentences = tuple(
        tuple(
            sentence
            for comment in [*filter(_is_maintainer_comment, issue.comments)][:_MAX_COMMENTS]
            for sentence in _extract_sentences(comment.body)
        )
        for issue in issues[:MAX_HISTORY_ISSUES]
    )
    return History(tuple(tuple(_extract_requests(issue)) for issue in sentences))


def _extract_requests(sentences: Iterable[str]) -> Iterator[str]:
    """Yield each request from its cue onward, so "your log is odd, can you" is not about logs."""
    for sentence in sentences:
        if (match := _REQUEST.search(sentence)) and not _PATCH_REQUEST.search(sentence):
            yield sentence[match.start() :]


def _is_maintainer_comment(comment: PastComment) -> bool:
    """An unknown `association` counts as a maintainer."""
    is_maintainer = comment.association is None or comment.association in MAINTAINER_ASSOCIATIONS
    return is_maintainer and not comment.by_reporter


def _extract_sentences(body: str) -> Iterator[str]:
    """Omit quotations, mentions and URLs, and append one-line code to the preceding sentence."""
    texts: list[str] = []
    for block in parse_blocks(body[:_MAX_COMMENT_CHARACTERS]):
        if block.kind in ("prose", "item"):
            texts.append(
                re.sub(r"https?://\S+|@[\w-]+,?", "", render_plain_text(block.text)).strip()
            )
        elif block.kind == "code" and texts and "\n" not in (line := block.text.strip()):
            texts[-1] = f"{texts[-1].rstrip(':.?')} `{line.removeprefix('$ ')}`?"
    return (
        s for text in texts for s in split_sentences(text) if len(s) <= _MAX_SENTENCE_CHARACTERS
    )


def _count_matching_issues(pattern: str, issues: Iterable[Iterable[str]]) -> int:
    search = re.compile(pattern, re.IGNORECASE).search
    return sum(any(map(search, issue)) for issue in issues)


def _extract_subjects(requests: Iterable[str]) -> Iterator[str]:
    for sentence in requests:
        for pattern, label in _SUBJECT_LABELS.items():
            for name in re.findall(pattern, sentence, re.IGNORECASE):
                yield label.format(name[0].upper() + name[1:])
