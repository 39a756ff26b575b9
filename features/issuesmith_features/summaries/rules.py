"""Decides, without I/O, whether a posted comment or its edit history exposes removed text.

GitHub's REST API does not return the edit history, so each update stores hashes of the words that
it replaces.
"""

import hashlib
from collections.abc import Mapping, Sequence, Set
from itertools import pairwise

from issuesmith.github.issues import CommentRecord
from issuesmith.github.markers import CommentMarker, parse_marker
from issuesmith.issues.schema import Issue, IssueComment
from issuesmith.text.markdown import render_plain_text
from issuesmith.text.tokenization import split_words
from issuesmith_features.sections import CommentSection, format_sections, split_sections
from issuesmith_features.summaries import render
from issuesmith_features.summaries.edits import (
    ReplyQuote,
    parse_lines,
    parse_reply_quotes,
    quotes_removed_reply,
    quotes_removed_text,
)
from issuesmith_features.summaries.render import FOOTER


def insert_sections(comment: str | None, texts: Mapping[CommentSection, str]) -> str:
    """Insert `texts` before the footer of `comment`, or of an otherwise empty comment."""
    head, _, tail = (comment or f"{CommentMarker()}\n{FOOTER}").rpartition(FOOTER)
    return head + format_sections(texts) + FOOTER + tail


def shows_thread(comment: CommentRecord) -> bool:
    return (parse_marker(comment.body) or CommentMarker()).shows_thread


def has_summary(body: str) -> bool:
    """Return whether `body` has more than sections and a request for missing information."""
    lines = parse_lines(split_sections(body)[0])
    return bool(get_reply_quotes(body)) or any(label != render.MISSING for label, _ in lines)


def find_line(body: str, label: str) -> str | None:
    """Return the plain text of the line of `body` that has `label`."""
    markdown = dict(parse_lines(split_sections(body)[0])).get(label)
    return markdown and render_plain_text(markdown)


def leaks_issue_text(comment: CommentRecord, history_hashes: Set[str], issue: Issue) -> bool:
    """Return whether `comment` or its edit history repeats text that `issue` no longer has."""
    if history_hashes and not history_hashes <= _hash_issue_ngrams(issue, comment.id):
        return True
    return quotes_removed_text(_get_quoting_text(comment.body), issue)


def leaks_reply_text(
    comment: CommentRecord, history_hashes: Set[str], replies: Sequence[CommentRecord]
) -> bool:
    """Return whether `comment` or its edit history quotes text that `replies` no longer have."""
    reply_ids = {int(entry.partition(":")[0]) for entry in history_hashes}
    current_hashes = {
        entry
        for reply in replies
        if reply.id in reply_ids
        for entry in _hash_reply_ngrams(reply.body, reply.id, comment.id)
    }
    return not history_hashes <= current_hashes or has_removed_quote(comment.body, replies)


def has_removed_quote(body: str, replies: Sequence[CommentRecord]) -> bool:
    """Return whether `body` quotes text that `replies` no longer have."""
    return quotes_removed_reply(split_sections(body)[0], list(map(IssueComment.from_api, replies)))


def get_reply_quotes(body: str) -> list[ReplyQuote]:
    return parse_reply_quotes(split_sections(body)[0])


def find_quoted_replies(body: str, replies: Sequence[CommentRecord]) -> list[CommentRecord]:
    """Return, for each quote in `body`, the newest of `replies` that contains it."""
    thread = [(reply, IssueComment.from_api(reply)) for reply in reversed(replies)]
    matches = (
        next((reply for reply, comment in thread if quote.matches_reply(comment)), None)
        for quote in get_reply_quotes(body)
    )
    return [reply for reply in matches if reply]


def hash_replaced_text(comment: CommentRecord, new_body: str, issue: Issue) -> set[str]:
    """Hash the words of `issue` that only the edit history shows once `new_body` is written."""
    old_hashes, new_hashes = (
        _hash_ngrams(_get_quoting_text(body), comment.id) for body in (comment.body, new_body)
    )
    return (old_hashes - new_hashes) & _hash_issue_ngrams(issue, comment.id)


def hash_replaced_quotes(
    comment: CommentRecord, new_body: str, replies: Sequence[CommentRecord]
) -> set[str]:
    """Hash the words of `replies` that only the edit history shows once `new_body` is written."""
    hashes: set[str] = set()
    for reply in find_quoted_replies(comment.body, replies):
        old_hashes, new_hashes, reply_hashes = (
            _hash_reply_ngrams(text, reply.id, comment.id)
            for text in (_join_quotes(comment.body), _join_quotes(new_body), reply.body)
        )
        hashes |= (old_hashes - new_hashes) & reply_hashes
    return hashes


def hash_inputs(issue: Issue, body: str, replies: Sequence[CommentRecord]) -> str:
    """Hash the comment `body` together with the issue and replies that it was generated from."""
    texts = (issue.title, issue.body, body, *(reply.body for reply in replies))
    return hashlib.sha256(repr(texts).encode()).hexdigest()


def _get_quoting_text(body: str) -> str:
    """Drop the sections that do not quote the issue, and label the others' lines as quotations."""
    summary, quoted_lines = split_sections(body)
    return "\n".join([summary, *(f"**Quote:** {line.strip('- ')}" for line in quoted_lines)])


def _join_quotes(body: str) -> str:
    return "\n".join(quote.markdown for quote in get_reply_quotes(body))


def _hash_issue_ngrams(issue: Issue, salt: int) -> set[str]:
    return _hash_ngrams(f"{issue.title}\n{issue.body}", salt)


def _hash_reply_ngrams(text: str, reply_id: int, salt: int) -> set[str]:
    return {f"{reply_id}:{ngram_hash}" for ngram_hash in _hash_ngrams(text, salt)}


def _hash_ngrams(text: str, salt: int) -> set[str]:
    """Return a short hash of each unigram and bigram."""
    words = split_words(text)
    ngrams = {*words, *map(" ".join, pairwise(words))}
    return {hashlib.sha256(f"{salt} {ngram}".encode()).hexdigest()[:5] for ngram in ngrams}
