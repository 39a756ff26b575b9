"""Assembles the failing versions and the last working one from the tagged words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from issuesmith.issues.working_versions import is_working_label
from issuesmith.text.tokenization import is_common_word
from issuesmith_models.selection.heads import Scores, TokenOutput, get_span_scores
from issuesmith_models.selection.inputs import MAX_UNIT_CHARACTERS, ModelInput
from issuesmith_models.selection.units import Unit
from issuesmith_models.selection.working_versions import POSSIBLY_WORKING, score_wording

MAX_ENTRY_COUNT = 4
MAX_NAME_WORDS = 4
MIN_NUMBER_PROBABILITY = 0.18
MIN_NAME_PROBABILITY = 0.15
MIN_PLATFORM_PROBABILITY = 0.5
MIN_WORKING_PROBABILITY = 0.6
MIN_CODE_PROBABILITY = 0.7
# A version that works must never be shown as failing, so a small doubt excludes it.
MAX_WORKING_PROBABILITY = 0.3
PROJECT_BONUS = 0.3
MIN_PROJECT_PROBABILITY = 0.1

_WORD = re.compile(
    r"(?<![\w.])(?<!\d:)(?P<number>[vV]?\d+(?:\.(?:\d+|x))+(?:[-+._]?[a-zA-Z0-9]+)*"
    r"|(?=[a-f]*\d)[0-9a-f]{7,40}\b|[vV]?\d+(?:H\d)?\b)"
    r"|[.@]?[^\W\d_](?:\w|[./-](?=[^\W\d]))*(?:\.\d+)*[+#]*"
)
_VERSION_WORD = re.compile(r"(?i)versions?|ver|v|release|is|os|バージョン|版本")
_NAME_GAP = re.compile(
    r"(?i)[\s:=@`'\"(/_-]*(?:(?:version|ver|release)\b[\s:=`'\"(.]*(?:is )?)?(?:[\^~]\S+ => )?"
)
_VAGUE_LABELS = ("affected", "current", "installed", "your", "which", "what", "the", "version")
_HARDWARE = re.compile(r"(?i)\W*(?:cpus?|memory|ram|cores)\b")
_QUANTITY = re.compile(
    r"\d++(?:\.\d++)?(?: ?(?:(?i:[kmgt]i?b|[gm]hz|ms|seconds?|minutes?|fps)\b|%)|[BM]\b)"
)
_PRIVATE_IP_ADDRESS = re.compile(r"(?:0|10|127|172|192)(?:\.\d{1,3}){3}$")
_RANGE_OPERATOR = re.compile(r"(?:[\^~]|(?<!=)[<>]=? ?)$")
_EXAMPLE_PREFIX = re.compile(r"(?i)\b(?:e\.g\.?|for example|ex\.)[,:]? (?:\S+ ){0,2}$")
_OTHER_OWNER = re.compile(
    r"(?i)\b(?!(?:the|this|my|our|in|on|with|of|to|and|use|using|running|since|latest|current)\b)"
    r"\w{1,40} version\b[^.;,]{0,30}$|\w-$"
)
_ENUMERATION_GAP = re.compile(r"[\s`]*(?:,|/|&|and|or|to|, and)[\s`]*")


@dataclass(frozen=True)
class Versions:
    failing: tuple[str, ...] = ()
    last_working: str | None = None


@dataclass(frozen=True)
class _Word:
    text: str
    start: int
    end: int
    is_number: bool
    failing: float
    working: float


@dataclass(frozen=True)
class _Entry:
    """A platform has no `number`."""

    name: str
    number: str
    failing: float
    working: float
    unit: Unit | None = None
    is_form_answer: bool = False
    is_attributable: bool = True

    @property
    def release(self) -> tuple[int, ...]:
        """The leading dotted numbers. A platform or a commit has (-1,)."""
        dotted = re.match(r"[vV]?(\d+(?:\.\d+)*)(?![0-9a-f]{3})", self.number)
        return tuple(map(int, dotted[1].split("."))) if dotted else (-1,)

    @property
    def key(self) -> str:
        return self.number.lower().removeprefix("v") or self.name.lower()

    @property
    def text(self) -> str:
        is_labelled = self.name or self.number.lower().startswith("v")
        return f"{self.name if is_labelled else 'version'} {self.number}".strip()

    def precedes(self, other_entry: _Entry, project: str) -> bool:
        """Whether this is an older release of `other`'s software. No name means `project`."""
        names = {entry.name.lower() or project.lower() for entry in (self, other_entry)}
        return bool(self.number) and len(names) == 1 and self.release < other_entry.release


def choose_versions(model_input: ModelInput, scores: Scores, project: str) -> Versions:
    """Return the failing versions and platforms, and the version that works.

    Of more than `MAX_ENTRY_COUNT` failing ones, the one named `project` is preferred.
    """
    entries = list(_find_entries(model_input, scores))
    ambiguous_keys = {entry.key for entry in entries if entry.working > MAX_WORKING_PROBABILITY}

    def get_priority(entry: _Entry) -> tuple[bool, float]:
        is_project = (
            entry.name.lower() in ("", project.lower()) and entry.failing > MIN_PROJECT_PROBABILITY
        )
        return bool(entry.number), entry.failing + PROJECT_BONUS * is_project

    failing: dict[str, _Entry] = {}
    for entry in sorted(entries, key=get_priority, reverse=True):
        threshold = MIN_NUMBER_PROBABILITY if entry.number else MIN_PLATFORM_PROBABILITY
        is_plain_word = not entry.number and entry.name.islower()
        if get_priority(entry)[1] < threshold or is_plain_word or entry.key in ambiguous_keys:
            continue
        shown_words = {
            word
            for failing_entry in failing.values()
            for word in failing_entry.text.lower().split()
        }
        shown_words.add(project.lower())
        is_new = entry.key not in failing or not failing[entry.key].name
        if is_new and (entry.number or shown_words.isdisjoint(entry.key.split())):
            failing[entry.key] = entry
    # An older release in another sentence is often the one that worked, whatever the wording.
    ranked = [
        entry
        for entry in failing.values()
        if not any(
            entry.precedes(other_entry, project) and entry.unit != other_entry.unit
            for other_entry in failing.values()
        )
    ]
    # Of several numbers without a name, a reader can only guess what the first one is.
    unnamed = [entry for entry in ranked if not entry.name]
    chosen_entries = [
        entry for entry in ranked if entry.is_attributable and entry not in unnamed[1:]
    ][:MAX_ENTRY_COUNT]
    return Versions(
        failing=tuple(entry.text for entry in sorted(chosen_entries, key=entries.index)),
        last_working=_choose_last_working(entries, ranked, project),
    )


def _choose_last_working(
    entries: Sequence[_Entry], failing: Sequence[_Entry], project: str
) -> str | None:
    """Return the newest working version that is older than a failing one of the same software."""
    working = [
        entry
        for entry in entries
        if entry.number and entry.working >= MIN_WORKING_PROBABILITY
        if entry.is_form_answer
        or any(entry.precedes(other_entry, project) for other_entry in failing)
    ]
    newest = max(working, key=lambda entry: entry.release, default=None)
    return f"{newest.name} {newest.number}".strip() if newest else None


def _find_entries(model_input: ModelInput, scores: Scores) -> Iterator[_Entry]:
    """Yield each number with the name before it or in its label, and each name without one."""
    label, label_name = "", ""
    for index, unit in enumerate(model_input.units):
        words = _score_words(model_input, scores, index)
        is_label = unit.kind == "heading" or (unit.text.endswith(":") and len(words) <= 8)
        if is_label and not any(word.is_number for word in words):
            label, label_name = unit.text, _extract_label_name(unit.text, words)
        else:
            yield from _find_unit_entries(unit, words, label, label_name)
            label, label_name = "", ""


def _find_unit_entries(
    unit: Unit, words: Sequence[_Word], label: str, label_name: str
) -> Iterator[_Entry]:
    name_words: list[_Word] = []
    previous_name, previous_end = "", 0
    for index, word in enumerate(words):
        before = unit.text[: word.start]
        is_quantity = _QUANTITY.match(unit.text, word.start)
        if word.is_number and (is_quantity or _is_other_number(before, word.text)):
            continue
        if name_words and not _NAME_GAP.fullmatch(unit.text, name_words[-1].end, word.start):
            yield _build_platform(name_words)
            name_words = []
        if _is_name(word):
            name_words.append(word)
        if not word.is_number:
            continue
        is_answer = _is_answer(before)
        name = _join_name(name_words) or _guess_name(unit.text, words[:index], word)
        if is_answer:
            name = label_name
        elif _ENUMERATION_GAP.fullmatch(unit.text, previous_end, word.start):
            name = previous_name
        number = _shorten_commit(word.text)
        if is_working_label(label if is_answer else before if ": " in before[-3:] else ""):
            yield _Entry("", number, failing=0, working=1, is_form_answer=True)
        elif name_words or "." in number or len(number) >= 7 or (is_answer and name):
            wording = 0 if unit.kind == "code" else score_wording(unit.text, word.start, word.end)
            # The model alone may exclude a version, but never present it as the working one.
            is_suspect = word.working > max(word.failing, MIN_WORKING_PROBABILITY)
            is_suspect &= "since" not in before.lower()
            working = wording + word.working if wording else POSSIBLY_WORKING * is_suspect
            is_attributable = _is_attributable(unit, word, name)
            yield _Entry(name, number, word.failing, working, unit, is_attributable=is_attributable)
        name_words, previous_name, previous_end = [], name, word.end
    if name_words:
        yield _build_platform(name_words)


def _is_answer(before: str) -> bool:
    """Whether the text `before` a number has no word but "version" or a synonym."""
    return not re.search(r"\w", _VERSION_WORD.sub("", before))


def _is_attributable(unit: Unit, number: _Word, name: str) -> bool:
    """Whether `number` is clearly a version of `name`, or of the project if `name` is empty.

    Source code and logs are full of other numbers. Without a name, a number after an unrecognized
    noun ("Driver version: 11.5") would read as the project's version.
    """
    before = unit.text[: number.start]
    if unit.kind == "code" and unit.topic != "environment" and not _is_answer(before):
        is_assignment = before.endswith(" = ")
        is_release = number.text.count(".") >= 2 or number.failing >= MIN_CODE_PROBABILITY
        return bool(name) and is_release and not is_assignment
    return bool(name) or not _OTHER_OWNER.search(before)


def _is_other_number(before: str, number: str) -> bool:
    """Whether `number` is a range's bound, an example, a hardware figure or a private address."""
    return bool(
        _RANGE_OPERATOR.search(before)
        or _EXAMPLE_PREFIX.search(before)
        or _HARDWARE.match(before)
        or _PRIVATE_IP_ADDRESS.match(number)
    )


def _extract_label_name(label: str, words: Sequence[_Word]) -> str:
    """Return "Kiln" for "Kiln version", and for a longer label its tagged words."""
    if (
        len(words) == 2
        and re.search("(?i)version", label)
        and words[0].text.lower() not in _VAGUE_LABELS
    ):
        return _join_name([word for word in words if not _VERSION_WORD.fullmatch(word.text)])
    return _join_name([word for word in words if _is_name(word)])


def _score_words(model_input: ModelInput, scores: Scores, index: int) -> list[_Word]:
    matches = list(_WORD.finditer(model_input.units[index].text[:MAX_UNIT_CHARACTERS]))
    word_scores = get_span_scores(model_input, scores, index, [match.span() for match in matches])
    return [
        _Word(
            match[0],
            *match.span(),
            is_number=bool(match["number"]),
            failing=float(row[TokenOutput.FAILING_VERSION]),
            working=float(row[TokenOutput.WORKING_VERSION]),
        )
        for match, row in zip(matches, word_scores, strict=True)
    ]


def _is_name(word: _Word) -> bool:
    is_tagged = max(word.failing, word.working) >= MIN_NAME_PROBABILITY
    return is_tagged and not word.is_number and not _VERSION_WORD.fullmatch(word.text)


def _guess_name(text: str, preceding: Sequence[_Word], number: _Word) -> str:
    """Return the untagged word before `number` if it is a field's label or an uncommon word."""
    candidates = [w for w in preceding if not w.is_number and not _VERSION_WORD.fullmatch(w.text)]
    if not candidates or not _NAME_GAP.fullmatch(text, candidates[-1].end, number.start):
        return ""
    word = candidates[-1]
    is_label = len(candidates) == 1 and ":" in text[word.end : number.start]
    return word.text if is_label or not is_common_word(word.text.lower()) else ""


def _join_name(words: Sequence[_Word]) -> str:
    distinct = {word.text.lower(): word.text for word in words[-MAX_NAME_WORDS:]}
    return " ".join(distinct.values())


def _build_platform(words: Sequence[_Word]) -> _Entry:
    return _Entry(_join_name(words), "", max(word.failing for word in words), 0)


def _shorten_commit(number: str) -> str:
    return number[:12] if re.fullmatch(r"[0-9a-f]{20,40}", number) else number
