"""Parses free text such as "ask for the GPU model and drop the screenshots" into typed edits."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from issuesmith.errors import IssuesmithError
from issuesmith_features.templates.edits.model import OUTSIDE, load_request_model
from issuesmith_features.templates.edits.schema import ALL_FORMS, Action, Edit
from issuesmith_features.templates.edits.tokens import SEPARATORS, Token, tokenize_request
from issuesmith_features.templates.planning.catalog import find_kind, find_topic

MAX_TEXT_LENGTH = 4000
MIN_ACTION_CONFIDENCE = 0.6
MIN_TAG_CONFIDENCE = 0.4
# Each word that the action never had in training multiplies the action's odds by this factor.
UNKNOWN_WORD_ODDS_FACTOR = 0.25

_SENTENCE_ENDS = frozenset(".!?;")
_CONDITIONS = frozenset({"if", "when", "unless"})
_MAX_FRAGMENT_TOKENS = 3
_PRONOUNS = frozenset({"it", "that", "this", "them", "both", "those"})
_ALL_FORMS_WORDS = frozenset({"all", "both", "every", "each", "everywhere"})
_LIST_WORDS = frozenset(
    ", : and or nor plus the their its a an any your for which what field".split()
)
# "The resolution (width and height)" lists parts, not options.
_PARENTHESIZED_PAIR = re.compile(r"\([^(),/]+ and [^(),/]+\)")
_QUOTED = re.compile(r"""["“]([^"“”]*)["”]|['‘](.*)['’]""")


@dataclass(frozen=True)
class _TaggedClause:
    action: Action
    tokens: Sequence[Token]
    tags: Sequence[str]

    @property
    def keywords(self) -> frozenset[str]:
        pairs = zip(self.tokens, self.tags, strict=True)
        return frozenset(token.word for token, tag in pairs if tag == OUTSIDE)


@lru_cache(maxsize=256)
def parse_edits(text: str) -> tuple[Edit, ...]:
    """Return an edit per clause. One that the model is unsure of has the action UNSUPPORTED."""
    if len(text) > MAX_TEXT_LENGTH:
        raise IssuesmithError(f"The request has over {MAX_TEXT_LENGTH} characters; shorten it.")
    edits: list[Edit] = []
    for sentence in _split_sentences(tokenize_request(text)):
        scope: tuple[str, ...] = ()
        clauses = _tag_clauses(load_request_model().split_clauses(sentence))
        for clause in _merge_fragments(clauses):
            edit = _build_edit(text, clause)
            if len(edit.fields) == 1 and edit.fields[0].lower() in _PRONOUNS:
                edit = _resolve_pronoun(edit, edits[-1]) if edits else replace(edit, fields=())
            scope = edit.kinds if _has_leading_scope(clause) else scope
            edits.append(replace(edit, kinds=edit.kinds or scope))
    return tuple(edits)


def _split_sentences(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    for is_end, group in groupby(tokens, key=lambda token: token.word in _SENTENCE_ENDS):
        if not is_end:
            yield list(group)


def _tag_clauses(clauses: Iterable[Sequence[Token]]) -> Iterator[_TaggedClause]:
    """Classify and tag `clauses`. One whose fields are not a plain list is split in two."""
    model = load_request_model()
    for tokens in clauses:
        action, confidence = model.classify_clause(tokens)
        tags, tag_confidence = model.tag_clause(tokens, action)
        if action == Action.ADD_FIELD and (question_tags := _tag_question(tokens, tags)):
            tags, tag_confidence = question_tags, 1.0
        clause = _TaggedClause(Action(action), tokens, tags)
        field_indexes = [index for index, tag in enumerate(tags) if tag == "field"] or [0]
        gaps = [i for i in range(field_indexes[0], field_indexes[-1]) if tags[i] != "field"]
        is_list = all(tokens[index].word in _LIST_WORDS for index in gaps)
        separators = [index for index in gaps if tokens[index].word in SEPARATORS]
        if not is_list and len(separators) == 1:
            yield from _tag_clauses([tokens[: separators[0]], tokens[separators[0] + 1 :]])
        elif is_list and tag_confidence >= MIN_TAG_CONFIDENCE and _is_confident(clause, confidence):
            yield clause
        else:
            yield _TaggedClause(Action.UNSUPPORTED, tokens, [OUTSIDE] * len(tokens))


def _tag_question(tokens: Sequence[Token], tags: Sequence[str]) -> list[str] | None:
    """Tag a lone "whether ..." question up to the clause's end, if it has no other argument."""
    words = [token.word for token in tokens]
    start = next((index for index, word in enumerate(words) if word in ("whether", "if")), 0)
    is_lone = set(tags) <= {OUTSIDE, "field"} and SEPARATORS.isdisjoint(words[start:])
    if (
        not start
        or not is_lone
        or "field" in tags[:start]
        or words[-1] in ("please", "too", "well")
    ):
        return None
    return [OUTSIDE] * start + ["field"] * (len(words) - start)


def _merge_fragments(clauses: Iterable[_TaggedClause]) -> list[_TaggedClause]:
    """Undo wrong splits: a few words that continue a text, and a condition before its edit."""
    merged: list[_TaggedClause] = []
    for clause in clauses:
        previous = merged[-1] if merged else None
        is_fragment = (
            clause.action == Action.UNSUPPORTED and len(clause.tokens) <= _MAX_FRAGMENT_TOKENS
        )
        if previous and previous.action == Action.UNSUPPORTED and _is_conditional(previous):
            tag = OUTSIDE
        elif (
            previous
            and is_fragment
            and previous.tags[-1] == "text"
            and previous.tokens[-1].word != "QUOTE"
        ):
            tag = "text"
        else:
            merged.append(clause)
            continue
        tokens, tags = (
            [*previous.tokens, *clause.tokens],
            [*previous.tags, *[tag] * len(clause.tokens)],
        )
        merged[-1] = _TaggedClause(previous.action, tokens, tags)
    return merged


def _is_confident(clause: _TaggedClause, confidence: float) -> bool:
    """Discount unknown words. An untagged symbol, quotation or number is a lost argument."""
    if clause.action != Action.COMMENT and _is_conditional(clause):
        return False
    unknown_words = clause.keywords.difference(load_request_model().vocabulary[clause.action])
    if any(word.isascii() and not word[0].islower() for word in unknown_words - set(",-:")):
        return False
    weight = confidence * UNKNOWN_WORD_ODDS_FACTOR ** len(unknown_words)
    return weight / (weight + 1 - confidence) >= MIN_ACTION_CONFIDENCE


def _is_conditional(clause: _TaggedClause) -> bool:
    """Detect "if they pick X", which a form cannot express, unlike "if possible"."""
    words = [token.word for token in clause.tokens[:2]]
    return words[0] in _CONDITIONS and words[-1] not in ("possible", "you")


def _has_leading_scope(clause: _TaggedClause) -> bool:
    """Return whether `clause` opens with a form's name, which later clauses inherit."""
    first_tag = next((tag for tag in clause.tags if tag != OUTSIDE), OUTSIDE)
    return first_tag == "form" and not clause.action.endswith(("_form", "_forms"))


def _build_edit(text: str, clause: _TaggedClause) -> Edit:
    source = text[clause.tokens[0].start : clause.tokens[-1].end]
    spans = defaultdict(list)
    for tag, group in groupby(zip(clause.tokens, clause.tags, strict=True), key=itemgetter(1)):
        tokens = [token for token, _ in group]
        if span := _strip_quotes(text[tokens[0].start : tokens[-1].end]).strip():
            spans[tag].append(span)
    fields, options = spans["field"], [] if _PARENTHESIZED_PAIR.search(source) else spans["option"]
    # "Ask for system info: browser, GPU" lists fields, not options.
    field_count = sum(bool(find_topic(option)) for option in options)
    if clause.action == Action.ADD_FIELD and 2 * field_count > len(options):
        fields, options = options, []
    elif len(fields) > 1 and f"{fields[0]}:" in source:
        fields = fields[1:]
    # Anchors without fields are meaningful in "only require the version" alone.
    if clause.action == Action.RELAX_FIELD and not fields and "only" not in clause.keywords:
        fields = spans.pop("anchor", [])
    return Edit(
        action=clause.action,
        clause=source,
        fields=_merge_field_names(fields, source),
        anchors=tuple(spans["anchor"]),
        options=tuple(options),
        values=tuple(spans["value"]),
        texts=tuple(spans["text"]),
        urls=tuple(text[t.start : t.end] for t in clause.tokens if t.word == "URL"),
        kinds=tuple(map(_parse_form_name, spans["form"])),
        keywords=clause.keywords,
    )


def _resolve_pronoun(edit: Edit, previous: Edit) -> Edit:
    """Make "it" refer to the field, checkbox or notice of the `previous` edit."""
    is_rename = previous.action == Action.RENAME_FIELD
    fields = previous.values if is_rename else previous.fields or previous.texts
    return replace(edit, fields=fields, kinds=edit.kinds or previous.kinds)


def _strip_quotes(text: str) -> str:
    match = _QUOTED.fullmatch(text)
    return (match[1] or match[2] or "") if match else text


def _parse_form_name(name: str) -> str:
    words = re.findall(r"\w+", name.lower())
    if _ALL_FORMS_WORDS.intersection(words):
        return ALL_FORMS
    return next(filter(None, map(find_kind, words)), name)


def _merge_field_names(names: Sequence[str], clause: str) -> tuple[str, ...]:
    """Merge "the browser and its version"; expand "the Java and Ant versions" to two versions."""
    merged: list[str] = []
    for name in names:
        combined = f"{merged[-1]} and {name}" if merged else ""
        if combined and (f"{merged[-1]} and its {name}" in clause or find_topic(combined)):
            merged[-1] = combined
        elif combined and name.endswith(" versions"):
            merged = [n if " " in n or find_topic(n) else f"{n} version" for n in merged]
            merged.append(name.removesuffix("s"))
        else:
            merged.append(name)
    return tuple(merged)
