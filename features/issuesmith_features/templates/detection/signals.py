"""Matches detection signals against a repository's paths and files."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from pydantic import BaseModel, ConfigDict

_FLAGS = re.IGNORECASE | re.MULTILINE
_GLOB_TOKENS = {"**/": r"(?:[^\n]*/)?", "*": r"[^/\n]*", "{": "(?:", ",": "|", "}": ")"}


class RuleModel(BaseModel):
    """The base of rule file entries. Unknown keys are errors."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Signal(RuleModel):
    """A `path` glob, a `text` pattern in a `file`, or a pattern for `name`, `about` or `readme`."""

    path: str = ""
    file: str = ""
    text: str = ""
    name: str = ""
    about: str = ""
    readme: str = ""
    weight: int = 3


@dataclass(frozen=True)
class SignalMatch:
    """A matched `value`, with Markdown `evidence` of its location."""

    value: str
    evidence: str


@dataclass(frozen=True, kw_only=True)
class SignalSources:
    """The inputs of signals. `listing` has one path per line; `names` replace `{name}`.

    `readme` is a path and its text. `manifests` is a subset of `files`.
    """

    name: str
    names: tuple[str, ...]
    listing: str
    files: Mapping[str, str]
    guides: Mapping[str, str]
    about: Mapping[str, str]
    readme: tuple[str, str] = ("", "")
    manifests: Mapping[str, str] = field(default_factory=dict)

    def find(self, signals: Iterable[Signal]) -> SignalMatch | None:
        """Return the first match of any of `signals`."""
        return next(self.find_all(signals), None)

    def find_all(self, signals: Iterable[Signal]) -> Iterator[SignalMatch]:
        return (match for signal in signals for match in self._iter_matches(signal))

    def score(
        self, signals: Iterable[Signal], prerequisites: Iterable[Signal] = ()
    ) -> tuple[int, str]:
        """Return the total weight of the matching `signals`, and the two heaviest's evidence."""
        if not all(self.find([signal]) for signal in prerequisites):
            return 0, ""
        matches = [(s.weight, match.evidence) for s in signals if (match := self.find([s]))]
        matches.sort(key=lambda pair: -pair[0])
        evidence = dict.fromkeys(excerpt for weight, excerpt in matches[:2] if weight > 1)
        return sum(weight for weight, _ in matches), ", ".join(evidence)

    def _iter_matches(self, signal: Signal) -> Iterator[SignalMatch]:
        if signal.path:
            for path in compile_glob(signal.path, self.names).finditer(self.listing):
                yield SignalMatch(path[0], format_code(path[0]))
            return
        pattern, texts = self._select_texts(signal)
        for location, text in texts.items():
            for match in re.finditer(substitute_names(pattern, self.names), text, _FLAGS):
                value = match[1] if match.re.groups and match[1] else match[0]
                yield SignalMatch(
                    value.strip(), f"{format_code(_extract_excerpt(match, signal))} in {location}"
                )

    def _select_texts(self, signal: Signal) -> tuple[str, Mapping[str, str]]:
        if signal.file:
            path_pattern = compile_glob("**/" + signal.file)
            return signal.text, {
                format_code(p): t for p, t in self.files.items() if path_pattern.match(p)
            }
        if signal.name:
            return signal.name, {"the repository's name": self.name}
        if signal.about:
            return signal.about, self.about
        return signal.readme, {format_code(path): text for path, text in self.guides.items()}


@lru_cache(maxsize=1024)
def compile_glob(glob: str, names: tuple[str, ...] = ()) -> re.Pattern[str]:
    """Compile a case-insensitive, whole-line glob with `*`, `**/`, `{a,b}` and `{name}`."""
    parts = re.findall(r"\{name\}|\*\*/|.", glob)
    body = "".join(
        substitute_names(part, names)
        if part == "{name}"
        else _GLOB_TOKENS.get(part) or re.escape(part)
        for part in parts
    )
    return re.compile(f"^{body}$", _FLAGS)


def format_code(text: str) -> str:
    """Format untrusted `text` as a truncated code span."""
    line = " ".join(re.sub(r"[`|]", " ", text).split())
    return f"`{line[:67]}...`" if len(line) > 70 else f"`{line}`"


def substitute_names(pattern: str, names: tuple[str, ...]) -> str:
    spellings = (re.sub(r"\\?[-_]", "[-_]", re.escape(name)) for name in names)
    return pattern.replace("{name}", f"(?:{'|'.join(spellings) or '(?!)'})")


def _extract_excerpt(match: re.Match[str], signal: Signal) -> str:
    """Return the last matched line of a manifest, or the matched text of prose."""
    if not signal.file:
        return match[0].lstrip("$> ")
    text, end = match.string, match.start() + len(match[0].rstrip())
    line = text[text.rfind("\n", 0, end) + 1 : end] + text[end : end + 80].partition("\n")[0]
    return line.strip().rstrip(" ,{[")
