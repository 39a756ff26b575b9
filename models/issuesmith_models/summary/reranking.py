"""Reranks generated titles by key word coverage, model score and penalties."""

import re
from collections.abc import Sequence

from issuesmith.issues.extraction import describes_failure
from issuesmith.text.tokenization import get_content_stems, split_words
from issuesmith_models.engines.base import Completion
from issuesmith_models.summary.checks import get_rejection_reason, normalize_summary
from issuesmith_models.summary.excerpt import SummaryInput
from issuesmith_models.summary.salience import predict_title_probabilities

LONG_TITLE_WORDS = 18
MIN_SUBJECT_OVERLAP = 0.3
MIN_COPY_OVERLAP = 0.75

_QUESTION = re.compile(
    r"(?i)(?:how|why|what|which|where|is|are|can|could|does|do|should|any)\b(?!['’]t| not)"
)
_REQUEST = re.compile(
    r"(?i)\b(?:should|support|option|ability|possib\w+|request|need\w*|want)\b"
    r"|^(?:add|allow|avoid|change|clarify|create|disable|document|drop|enable|enhance|expose"
    r"|extend|fix|implement|improve|include|make|migrate|move|provide|reduce|refactor\w*|remove"
    r"|rename|replace|restore|return|rewrite|set|show|simplify|switch|update|upgrade|use)\b"
)
_PROBLEM = re.compile(
    r"(?i)\b(?:bug|issue|problem|regression|leak|deadlock|infinite|corrupt|inconsisten|duplicat"
    r"|deprecat|outdated|lack|mis[mb]|timeout|times? out|warning|differ|too |without|doesnt|cant"
    r"|broke|hard to|caus|kill|lag|discrepan|stays)"
)
_DANGLING_CONDITION = re.compile(r"(?i)(?:when|if) [^,:]*(?:, and [^,:]*)?")
_BARE_ERROR = re.compile(r"(?:\w+\.)+\w*(?:Error|Exception):")
_NEGATION = re.compile(
    r"(?i)(?:n['’]t|\b(?:not|no|never|cannot|unable to|fail\w* to))((?: \S+){1,4})"
)
_EXPECTATION = re.compile(r"(?i)\b(?:should|expect\w*)\b.*")
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e)\b")


def compute_penalty(title: str, source: SummaryInput) -> int:
    title = title.strip()
    is_question = bool(_QUESTION.match(title))
    is_false = _has_unsupported_problem(title, source) or _has_unsupported_negation(
        title, source.excerpt
    )
    return 2 * is_false + sum(
        (
            _is_uninformative(title),
            not is_question and title.endswith("?"),
            not is_question and bool(_FIRST_PERSON.search(title)),
            bool(_DANGLING_CONDITION.fullmatch(title)),
            bool(_BARE_ERROR.match(title)),
            len(title.split()) > LONG_TITLE_WORDS,
        )
    )


def find_copied_background(title: str, source: SummaryInput) -> str | None:
    """Return the sentence that `title` copies, if it is background to a later problem."""
    if not _is_uninformative(title):
        return None
    stems, sentences = get_content_stems(title), source.sentences
    nearest = max(sentences, key=lambda sentence: len(stems & get_content_stems(sentence)))
    is_copy = len(stems & get_content_stems(nearest)) >= MIN_COPY_OVERLAP * len(stems)
    precedes_problem = not _describes_problem(nearest) and any(
        map(_describes_problem, sentences[sentences.index(nearest) :])
    )
    return nearest if is_copy and precedes_problem else None


def _is_uninformative(title: str) -> bool:
    """Return whether `title` states no problem, request or question."""
    return not (_QUESTION.match(title) or _describes_problem(title) or _REQUEST.search(title))


def _describes_problem(text: str) -> bool:
    return describes_failure(text) or bool(_PROBLEM.search(text))


def _has_unsupported_problem(title: str, source: SummaryInput) -> bool:
    """Return whether `title` states a failure that no sentence on its subject does."""
    if not describes_failure(title):
        return False
    stems, sentences = get_content_stems(title), source.sentences
    return not any(
        len(stems & get_content_stems(sentence)) >= MIN_SUBJECT_OVERLAP * len(stems)
        and (
            _describes_problem(context := " ".join(sentences[index : index + 2]))
            or _EXPECTATION.search(context)
        )
        for index, sentence in enumerate(sentences)
    )


def _has_unsupported_negation(title: str, excerpt: str) -> bool:
    """Detect `does not show` where `excerpt` has `shows` and never negates it."""
    title_negations = {
        stem
        for negated_phrase in _NEGATION.findall(title)
        for stem in get_content_stems(negated_phrase.split()[0])
    } - {"work"}
    source_negations = get_content_stems(" ".join(_NEGATION.findall(excerpt)))
    return bool(
        title_negations & get_content_stems(_EXPECTATION.sub("", excerpt)) - source_negations
    )


# Chosen on validation reports. More smoothing favours longer titles.
SCORE_WEIGHT = 0.15
LENGTH_SMOOTHING_WORDS = 5
PENALTY_WEIGHT = 0.08


def select_best_title(candidates: Sequence[Completion], source: SummaryInput) -> str | None:
    """Return the best-scoring complete title that passes validation, or None."""
    probabilities = predict_title_probabilities(source)

    def score_candidate(candidate: Completion) -> float:
        coverage_score = sum(
            probabilities.get(stem, 0) for stem in sorted(get_content_stems(candidate.text))
        )
        overlap = 2 * coverage_score / (len(split_words(candidate.text)) + LENGTH_SMOOTHING_WORDS)
        return (
            overlap
            + SCORE_WEIGHT * candidate.score
            - PENALTY_WEIGHT * compute_penalty(candidate.text, source)
        )

    titles = (
        normalize_summary(completion.text)
        for completion in sorted(candidates, key=score_candidate)[::-1]
        if completion.is_complete
    )
    return next(
        (title for title in titles if not get_rejection_reason(title, source.excerpt)), None
    )
