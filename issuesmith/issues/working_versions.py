"""Finds the versions that a report says do not have the bug."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from issuesmith.issues.extraction import extract_sentences
from issuesmith.issues.schema import ParsedIssue, Section
from issuesmith.text.tokenization import is_common_word

VERSION_NUMBER = (
    r"(?<![\w.])v?\d{1,4}(?:\.\d{1,5}){1,3}(?:[-+.]?[a-z][\w+-]{0,24}(?:\.\w{1,12}){0,2})?(?![\w%]"
    r"|\.\d)"
    r"(?<![GMgm][Hh]z)(?<![GMT]B)(?<!\ds)(?<!\dms)"
    r"(?! ?(?:[KMGT]i?B|[GM]Hz|ms|sec\w*|minutes|hours|times)\b)"
)
# "It worked with 1.2 until today" says that 1.2 fails now.
END_IN_TIME = r"\b(?:until|till) (?:today|now|yesterday|recently|this|last)\b"
_WORKING_LABEL = re.compile(
    r"(?i)\blast (?:\w+ ){0,2}(?:good|working|work(?:ed|s)?)\b"
    r"|\bworking (?:\w+ )?(?:version|release)"
    r"|\b(?:version|release)s? (?:\w+ ){0,4}work(?:s|ed)\b|\b(?:used to|did (?:this|it)) work"
    r"|^\W*(?:previously )?work(?:s|ed|ing)(?: fine)?(?: (?:in|on|with))?\W*$|\bunaffected"
    r"|known.good|\b(?:latest|previous(?:ly)?|known) (?:\w+ ){0,2}work(?:ing|ed|s)\b"
    r"|正常.{0,6}(?:版本|バージョン)|funcion|funktion|fonctionn|рабоч|работал"
)

_MAX_SENTENCE_LENGTH = 400
_COMMON_NAMES = re.compile(
    r"(?i)python|node|java|go|rust|ruby|php|chrome|firefox|safari|docker|windows|linux|ubuntu|macos"
    r"|android|ios|debian"
)
_VERSION = (
    r"(?:(?P<name>[\w.@/-]{2,30}) (?:version )?|\w{2,30}(?:==?|@|:))?"
    rf"(?P<number>{VERSION_NUMBER})"
)
# Words that neither start another clause nor contain a version.
_GAP = r"(?:(?!(?:but|and|while|since|after|now|not|fail\w*|broke\w*|crash\w*)\b)[^\s\d,;]++ )"
_SUCCESS = (
    r"(?:work(?:s|ed)|(?:is|was|were|are|been) working|working (?:fine|correctly|well)|used to work"
    r"|do(?:es)? work|passe[sd]|succeed(?:s|ed)"
    r"|(?:is|was|are|were|runs?|ran|builds?|compiles?|behaves?) (?:fine|ok(?:ay)?|correct(?:ly)?"
    r"|as expected)"
    r"|(?:n['’]t|not) (?:happen|occur|reproduc|affected|present"
    r"|ha(?:ve|d) th(?:is|e) (?:issue|problem|bug))\w*"
    r"|no (?:such )?(?:issue|problem|error)s?)"
)
_STATEMENTS = (
    rf"\b{_SUCCESS} {_GAP}{{0,5}}?(?:in|on|with|under|using|until|till|up to|at) "
    rf"{_GAP}{{0,3}}?{_VERSION}",
    rf"{_VERSION}[,:]? (?:and (?:below|earlier|older) |- )?{_GAP}{{0,3}}?"
    rf"(?:{_SUCCESS}\b(?! {_GAP}{{0,3}}?v?\d+\.\d)|(?-i:OK)\b|✅)",
    rf"\blast (?:\w+ ){{0,3}}(?:good|work\w*)\b:? {_GAP}{{0,4}}?{_VERSION}",
)
# These imply that a version works, unless another clause of the sentence contradicts them.
_IMPLICATIONS = (
    rf"\b(?:downgrad|roll\w* ?back|revert|go\w* back|went back)\w* (?:\S+ ){{0,4}}?to "
    rf"{_GAP}{{0,2}}?{_VERSION}",
    rf"\bregression (?:from|compared to|relative to|with respect to) {_GAP}{{0,2}}?{_VERSION}",
    rf"\b(?:upgrad|updat|migrat|bump|switch|mov)\w* (?:(?!to ){_GAP}){{0,7}}?{_VERSION} "
    rf"(?:\w+ )?(?:to|->|→) {_GAP}{{0,2}}?v?(?P<later>\d++(?:\.\d++)+)"
    r"(?!.{0,80}\b(?:fix|solv|resolv))",
    rf"\b(?:chang|introduc|broke|regress)\w* {_GAP}{{0,3}}?between {_GAP}?{_VERSION} and "
    rf"{_GAP}?v?(?P<later>\d++(?:\.\d++)+)",
)
_PATTERNS = {
    re.compile(f"(?i){text}"): text in _IMPLICATIONS for text in _STATEMENTS + _IMPLICATIONS
}
# In such a clause, a version may have the bug too.
_UNCERTAIN_CLAUSE = re.compile(
    r"(?i)\?|\b(?:should|would|could|might|will|if|whether|expect\w*|suppos\w*|still|same|only"
    r"|either|both"
    r"|neither|none|nothing|never|longer|persist\w*|claims?|says?|tried|work(?:s|ed) around)\b"
    r"|(?:n['’]t|not) (?:\w+ )?(?:help|fix|solve|resolve|change|work(?! (?:in|on|with) ))"
    rf"|no (?:luck|effect|difference)|{END_IN_TIME}"
    r"|\bgo(?:es|ing) (?:\w+ ){0,3}back to (?:\S+ ){0,2}v?\d[\d.]{1,20}\W{0,3}$"
)
_CLAUSE_BOUNDARY = re.compile(r"(?i);|,? (?:but|whereas|while|however),? (?!(?:it|that|this) )")


@dataclass(frozen=True)
class WorkingVersion:
    """`name` is the word before the number if that may name the software, or else empty."""

    name: str
    number: str

    def __str__(self) -> str:
        return f"{self.name} {self.number}".strip()


def find_working_versions(report: ParsedIssue) -> list[WorkingVersion]:
    """Return the versions that are said to work: those with a label first, then those in prose."""
    versions = [version for section in report.sections for version in _parse_labeled(section)]
    blocks = report.get_blocks(
        "description", "observed", "expected", "steps", "environment", "other"
    )
    for sentence in extract_sentences(blocks):
        if re.search(r"\d\.\d", sentence):
            versions += _parse_sentence(sentence[:_MAX_SENTENCE_LENGTH])
    return list(dict.fromkeys(versions))


def is_working_label(label: str) -> bool:
    """Return whether a heading or the label before a colon asks only for a version that works."""
    if label.count("?") > 1 or re.search(r"(?i)\b(?:affected|failing|broken)\b", label):
        return False
    is_negated = re.search(r"(?i)\b(?:not|non|no|stopped|nicht|pas|não|не)\b|n['’]t|不", label)
    return bool(_WORKING_LABEL.search(label[:_MAX_SENTENCE_LENGTH])) and not is_negated


def get_version_sort_key(number: str) -> list[int]:
    """Return the numeric components of a version `number`."""
    return [int(component) for component in re.findall(r"\d{1,9}", number)]


def _parse_labeled(section: Section) -> Iterator[WorkingVersion]:
    lines = [line for block in section.blocks for line in block.text.splitlines()]
    values = lines[:1] if is_working_label(section.heading) else []
    pairs = (re.split(": |：", line[:_MAX_SENTENCE_LENGTH], maxsplit=1) for line in lines)
    values += [
        pair[1] for pair in pairs if pair[1:] and len(pair[0]) < 60 and is_working_label(pair[0])
    ]
    for value in values:
        value = value[:_MAX_SENTENCE_LENGTH].replace("`", "")
        match = re.search(_VERSION, value)
        if (
            match
            and len(value.split()) <= 6
            and not re.search(r"(?i)\bno\b|not|n['’]t|never|fail|broke", value)
        ):
            yield _build_version(match)


def _parse_sentence(sentence: str) -> Iterator[WorkingVersion]:
    sentence = " ".join(re.sub(r"https?://\S+|[`()]", " ", sentence).split()).replace(" ,", ",")
    clauses = _CLAUSE_BOUNDARY.split(sentence)
    for clause in clauses:
        for pattern, is_implication in _PATTERNS.items():
            if not _UNCERTAIN_CLAUSE.search(sentence if is_implication else clause):
                yield from map(_build_version, filter(_is_in_order, pattern.finditer(clause)))


def _is_in_order(match: re.Match[str]) -> bool:
    later_version = match.groupdict().get("later")
    return not later_version or get_version_sort_key(match["number"]) < get_version_sort_key(
        later_version
    )


def _build_version(match: re.Match[str]) -> WorkingVersion:
    name = match["name"] or ""
    is_noun = re.search("[A-Za-z]{2}", name) and not re.search(r"\d\.\d|(?:ed|ing|^pre)$", name)
    is_name = is_noun and (_COMMON_NAMES.fullmatch(name) or not is_common_word(name.lower()))
    return WorkingVersion(name if is_name else "", match["number"])
