"""Detects edits that remove text which the summary comment quotes.

The text may be private, and GitHub shows an edited comment's earlier revisions.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from difflib import get_close_matches

from issuesmith.github.markers import CommentMarker, parse_marker
from issuesmith.issues.parser import parse_issue_body
from issuesmith.issues.schema import Issue, IssueComment
from issuesmith.text.grounding import find_ungrounded_terms
from issuesmith.text.markdown import remove_control_characters, render_plain_text
from issuesmith.text.redaction import REDACTED
from issuesmith.text.tokenization import is_common_word, split_sentences, split_words
from issuesmith_features.summaries import render
from issuesmith_features.summaries.thread import REQUESTER_PREFIX, THREAD_LABELS

_LINE = re.compile(r"^(?:- )?\*\*([\w ]+):\*\* (.+)$", re.MULTILINE)
# Comments from earlier releases may have the last label.
_THREAD_LABELS = (*THREAD_LABELS, "Latest from a maintainer")
_QUOTE_LINE = re.compile(
    rf"^- \*\*({'|'.join(_THREAD_LABELS)})"
    rf"(?: \((?:{REQUESTER_PREFIX})?([^()\n]*)\))?:\*\* “(.+)”\r?$",
    re.MULTILINE,
)
_NON_ISSUE_LABELS = (render.MISSING, *_THREAD_LABELS)
_GENERATED_SUMMARY = "generated summary"
_NON_SENTENCE_LABELS = (
    _GENERATED_SUMMARY,
    render.SUGGESTED_TITLE,
    render.ENVIRONMENT,
    render.LAST_WORKING_VERSION,
)
_SEPARATOR = re.compile(f"{render.STEP_SEPARATOR}|{render.ENTRY_SEPARATOR}|…|{re.escape(REDACTED)}")
_MIN_RETAINED_FRACTION = 0.7


@dataclass(frozen=True)
class ReplyQuote:
    """A line of our comment that quotes a reply."""

    label: str
    login: str
    markdown: str

    def matches_reply(self, reply: IssueComment) -> bool:
        """Return whether `reply` is by the quoted author and still contains the quoted text."""
        if split_words(reply.author.login) != split_words(self.login):
            return False
        quoted = _split_sentences(self.label, self.markdown)
        return not _is_any_removed(quoted, Issue(body=reply.body), own_words=frozenset())


def parse_reply_quotes(comment: str) -> list[ReplyQuote]:
    """Parse the lines of `comment` that quote replies."""
    return [
        ReplyQuote(*groups) for groups in _QUOTE_LINE.findall(remove_control_characters(comment))
    ]


def quotes_removed_reply(comment: str, thread: Sequence[IssueComment]) -> bool:
    """Return whether `comment` quotes text that no reply of that author in `thread` contains."""
    quotes = parse_reply_quotes(comment)
    return not all(any(map(quote.matches_reply, reversed(thread))) for quote in quotes)


def quotes_removed_text(comment: str, issue: Issue) -> bool:
    """Return whether `comment` has a name, path, number or sentence that `issue` now lacks."""
    marker = parse_marker(comment) or CommentMarker()
    quotes = _parse_issue_quotes(comment, marker)
    return _is_any_removed(quotes, issue, own_words=frozenset(marker.own_words))


def parse_lines(comment: str) -> list[tuple[str, str]]:
    """Return the label and the Markdown of each line of `comment`, except quoted replies."""
    return _LINE.findall(remove_control_characters(comment).replace(render.RETITLE_HINT, ""))


def _is_any_removed(
    labelled_sentences: Iterable[tuple[str, str]], issue: Issue, *, own_words: Set[str]
) -> bool:
    rendered_text = "\n".join(block.text for block in parse_issue_body(issue.body).get_blocks())
    source = f"{issue.visible_text}\n{rendered_text}"
    source_words = split_words(source)
    vocabulary = set(source_words)
    for label, text in labelled_sentences:
        quoted_words = [word for word in split_words(text) if word not in own_words]
        corrections = {
            word: _find_correction(word, vocabulary) for word in set(quoted_words) - vocabulary
        }
        if any(
            not (correction or is_common_word(word)) for word, correction in corrections.items()
        ):
            return True
        if any(
            _is_term_removed(term, corrections)
            for term in find_ungrounded_terms(re.sub("[`\"'“”]", " ", text), source)
        ):
            return True
        corrected_words = [corrections.get(word) or word for word in quoted_words]
        if (
            label not in _NON_SENTENCE_LABELS
            and corrected_words
            and not _occurs_in_window(corrected_words, source_words)
        ):
            return True
    return False


def _parse_issue_quotes(comment: str, marker: CommentMarker) -> Iterator[tuple[str, str]]:
    for label, markdown in parse_lines(comment):
        if label == render.SUMMARY and not marker.is_summary_quoted:
            yield from _split_sentences(_GENERATED_SUMMARY, markdown)
        elif label not in _NON_ISSUE_LABELS:
            yield from _split_sentences(label, markdown)


def _split_sentences(label: str, markdown: str) -> Iterator[tuple[str, str]]:
    for segment in _SEPARATOR.split(render_plain_text(markdown)):
        yield from ((label, sentence) for sentence in split_sentences(segment))


def _find_correction(word: str, vocabulary: set[str]) -> str | None:
    """Return the word in `vocabulary` that corrects a typo in `word`. Numbers have no typos."""
    if re.search(r"\d", word):
        return None
    candidates = [candidate for candidate in vocabulary if abs(len(candidate) - len(word)) <= 2]
    anagrams = (candidate for candidate in candidates if sorted(candidate) == sorted(word))
    return next(anagrams, None) or next(
        iter(get_close_matches(word, candidates, 1, cutoff=0.8)), None
    )


def _is_term_removed(term: str, corrections: dict[str, str | None]) -> bool:
    """A host, path or number must be unchanged; a name may have had a typo corrected."""
    return bool(re.search(r"[\d./\\@]", term)) or not any(map(corrections.get, split_words(term)))


def _occurs_in_window(sentence: Sequence[str], source_words: Sequence[str]) -> bool:
    """Return whether most words of `sentence` occur within one window of `source_words`."""
    expected_counts, window, match_count = Counter(sentence), Counter[str](), 0
    width = len(sentence) + 3
    for index, word in enumerate(source_words):
        window[word] += 1
        match_count += window[word] <= expected_counts[word]
        if index >= width:
            evicted_word = source_words[index - width]
            match_count -= window[evicted_word] <= expected_counts[evicted_word]
            window[evicted_word] -= 1
        if match_count >= _MIN_RETAINED_FRACTION * len(sentence):
            return True
    return False
