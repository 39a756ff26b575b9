"""Extracts the versions and the operating system that a report states."""

import re
from collections.abc import Iterable, Iterator

from issuesmith.issues.extraction import extract_sentences
from issuesmith.issues.schema import ParsedIssue, Section
from issuesmith.issues.working_versions import (
    VERSION_NUMBER,
    find_working_versions,
    get_version_sort_key,
    is_working_label,
)
from issuesmith.text.redaction import REDACTED
from issuesmith.text.tokenization import is_common_word, split_words, truncate_text

_MAX_ENTRY_COUNT = 4
_MAX_ENTRY_LENGTH = 45
_MAX_LINE_COUNT = 400

_ANY_RELEASE = (
    rf"{VERSION_NUMBER}|[0-9a-f]{{7,12}}\b|v?\d+(?![\w.:/-])|(?i:latest|main|master|nightly)$"
)
_SYSTEMS = (
    r"Windows(?:_NT| Server)?|Win(?=\s?(?:\d|XP))|mac ?OS(?: ?X)?|OS ?X|Darwin|Ubuntu|Debian|Fedora"
    r"|CentOS|RHEL|Arch ?Linux|Manjaro|NixOS|Alpine|openSUSE|Linux(?: Mint)?|\w{3,4}BSD|Android"
    r"|iOS|iPadOS|WSL"
)
_SYSTEM = re.compile(
    rf"(?i)(?<![\w./-])(?<!for )(?:{_SYSTEMS})"
    r"(?:(?: (?:NT|x64|arm64|Linux|(?-i:[A-Z][a-z]+)))? ?(?:\d{1,4}(?:\.\d+){0,3}|XP"
    r"|Vista)(?![\w-]))?(?![\w/]|\.\w)"
)
_RUNTIME = re.compile(
    r"(?i)(?:c?python|node(?:\.?js)?|java|jdk|openjdk|go|rustc?|ruby|php|\.net|dotnet|mono|deno|bun"
    r"|chrome|firefox|safari|edge|gcc|clang|docker|kubernetes|cuda|xcode|n(?:eo)?vim)(?![a-z-])"
)
_NAMED_VERSION = re.compile(
    rf"(?i)(?<![\w./@-])(?P<name>[.@]?[a-z][\w./+-]{{0,30}})(?:,? version)?(?: is | ?[:：] *"
    rf"|,? +\(?|==|@)"
    rf"(?P<number>{VERSION_NUMBER}|(?:(?<=java )|(?<=jdk )|(?<=node )|(?<=chrome )|(?<=firefox )"
    r"|(?<=safari ))v?\d[\d._]*\b)"
)
_VERSION_WORD = re.compile(
    r"(?i)\bvers(?:i[oó]n|ão|ione|ie?)\w*|版本号?|バージョン|버전|верси\w|версія|wersja|sürüm\w*"
    r"|phiên bản"
)
_LABEL_NOISE = re.compile(
    r"(?i)\([^()]*\)|\b(?:what|which|are|is|you|your|using|use|running|do|of|the|did|on|our|please"
    r"|provide|info\w*|number|used|installed|software|affected|current(?:ly)?|in|has|have|does|this"
    r"|see"
    r"|issue|bug|problem|occurs?|happens?|with|experienc\w+|seeing|were|was|found|exact|de|la|del"
    r"|da)\b"
    r"|[`?？¿*:•]"
)
_LABEL_HINT = re.compile(r"(?i)`|[(\[](?:e\.g|if |for ex)[^()\[\]]*[)\]](?=\W*:)")
# Tools that a system report lists, but that rarely matter to a bug.
_AUXILIARY_TOOL = re.compile(
    r"(?i)(?:shell|bash|zsh|npm|yarn|pnpm|pip|setuptools|wheel|watchman|git|devtools|make|libc)\b"
)
_NOT_STATED = re.compile(
    r"(?i)not (?:installed|found|applicable|sure)|n/a|\be\.g\.|unknown|^no\b|^other\b"
)
_IN_USE = re.compile(r"(?i)\b(?:using|use|on|running|run|with|under|in|version|installed|have)\b")
_FIRST_PERSON_USE = re.compile(
    r"(?i)(?:I|we)(?:['’](?:m|re)| am| are)? (?:using|use|on|running|run) "
)
_INTRODUCTION = re.compile(r"(?i)(?:^|\b(?:using|use|on|running|with|and) |, )$")
_UNAMBIGUOUS_VERSION = re.compile(r"v\d.*|\d+\.\d+\.\d+(?!\.\d).*")
_RUNS_ON = re.compile(r"(?i)\b(?:on|using|under|running) (?:my |a )?$")
_OTHER_VERSION_CUE = re.compile(
    r"(?i)\b(?:work(?:s|ed)|fine|fixed|before|previous\w*|older|earlier|downgrad\w+|until|prior"
    r"|used to|requires?|support\w*|introduced|added|removed|deprecated|should|would|will|if|from"
    r"|since|unlike|docs?|documentation|expected|tested|n['’]t (?:happen|occur)|not (?:happen|occur"
    r"|on)|no (?:issue|problem)s?)\b"
)


def extract_environment(report: ParsedIssue, repo: str) -> tuple[str, ...]:
    """Return the failing versions of the project, the runtime, the system and other software."""
    entries = _find_labeled_versions(report)
    if all(_SYSTEM.match(entry) or _RUNTIME.match(entry) for entry in entries):
        entries += _find_versions_in_prose(report, repo)
    entries = _remove_working_versions(
        [entry for entry in entries if REDACTED not in entry], report
    )
    systems = [entry for entry in entries if _SYSTEM.match(entry)]
    systems.sort(key=lambda entry: not re.search(r"\d", entry))
    versions = _deduplicate_entries([entry for entry in entries if not _SYSTEM.match(entry)])
    runtimes = [entry for entry in versions if _RUNTIME.match(entry)]
    project_versions = [entry for entry in versions if _is_project_entry(entry, repo)]
    other_entries = [
        entry for entry in versions if not (entry in runtimes or _AUXILIARY_TOOL.match(entry))
    ]
    dependencies = other_entries if len(other_entries) <= 3 else []
    leading_entries = [*(project_versions or other_entries)[:1], *runtimes[:1], *systems[:1]]
    return tuple(dict.fromkeys([*leading_entries, *dependencies, *runtimes[1:]]))[:_MAX_ENTRY_COUNT]


def find_last_working_version(report: ParsedIssue) -> str | None:
    """Return the newest version that is said to work, such as "pandas 1.4" or "3.1.6".

    A working platform is not returned, nor a version that a field also states as the failing one.
    """
    labeled_numbers = set(map(_parse_number, _find_labeled_versions(report)))
    versions = [
        version
        for version in find_working_versions(report)
        if not _SYSTEM.match(version.name) and _parse_number(version.number) not in labeled_numbers
    ]
    comparable = [version for version in versions if version.name in ("", versions[0].name)]
    newest = max(comparable, key=lambda version: get_version_sort_key(version.number), default=None)
    return str(newest) if newest else None


def merge_environments(
    entries: Iterable[str], report: ParsedIssue, last_working_version: str | None
) -> tuple[str, ...]:
    """Deduplicate `entries` from several sources, and drop the versions that are said to work."""
    working_number = _parse_number(last_working_version or "")
    seen_numbers = {working_number}
    merged: list[str] = []
    for entry in _remove_working_versions(entries, report):
        number = _parse_number(entry).casefold()
        is_repeat = number in seen_numbers or entry.casefold() in " ".join(merged).casefold()
        # Of several numbers without a name, only the first can be read as the project's.
        is_repeat |= _is_unnamed(entry) and any(map(_is_unnamed, merged))
        is_informative = re.search(r"\d", entry) or _SYSTEM.match(entry)
        if is_informative and not is_repeat and not _is_earlier_patch(number, working_number):
            seen_numbers.add(number)
            merged.append(entry)
    return tuple(merged[:_MAX_ENTRY_COUNT])


def _remove_working_versions(entries: Iterable[str], report: ParsedIssue) -> list[str]:
    """Return the `entries`, such as "ferry 3.2.1", whose version `report` does not say works."""
    working_numbers = {_parse_number(version.number) for version in find_working_versions(report)}
    return [entry for entry in entries if _parse_number(entry) not in working_numbers]


def remove_operating_systems(text: str) -> str:
    """Replace each operating system name and version in `text` with a comma."""
    return _SYSTEM.sub(",", text)


def _is_unnamed(entry: str) -> bool:
    return bool(re.match(r"(?i)version |v\d", entry))


def _is_earlier_patch(number: str, other_number: str) -> bool:
    """Return whether `number` is an earlier patch of the same minor version, as 3.3.3 of 3.3.4."""
    key, other_key = get_version_sort_key(number), get_version_sort_key(other_number)
    return len(key) > 2 and key[:2] == other_key[:2] and key < other_key


def _parse_number(entry: str) -> str:
    number = re.search(VERSION_NUMBER, entry)
    return number[0].removeprefix("v") if number else entry


def _find_labeled_versions(report: ParsedIssue) -> list[str]:
    sections = (section for section in report.sections if section.topic == "environment")
    return [
        entry
        for section in sections
        if not is_working_label(section.heading)
        for entry in _parse_section(section)
    ]


def _parse_section(section: Section) -> Iterator[str]:
    lines = [line.strip() for block in section.blocks for line in block.text.splitlines()]
    for index, line in enumerate(filter(None, lines[:_MAX_LINE_COUNT])):
        line = _LABEL_HINT.sub("", line[:200]).lstrip("> ")
        # envinfo prints the required range before the installed version; Flutter, its channel.
        line = re.sub(r"(?<=: )[^:]{1,40} => |(?<=Flutter )\(Channel [^,]{1,30}, ", "", line)
        label, *values = re.split(r": |：|:(?=v?\d+\.\d)", line, maxsplit=1)
        if not values or len(label) > 70 or re.search(VERSION_NUMBER, label):
            label, values = section.heading if index == 0 else "", [line]
        value = values[0].strip(" []\"'")
        is_other_version = len(value) > 40 and _OTHER_VERSION_CUE.search(value)
        if not (_NOT_STATED.search(value) or is_other_version or is_working_label(label)):
            yield from _parse_entries(label, value)


def _parse_entries(label: str, value: str) -> Iterator[str]:
    if re.search(r"(?i)agent|path|location|terminal|\bram\b|memory|disk", label):
        return
    is_version_label = bool(_VERSION_WORD.search(label) or re.search("(?i)release|commit", label))
    name = " ".join(_LABEL_NOISE.sub(" ", _VERSION_WORD.sub(" ", label)).split()).strip("-# ")
    is_system = re.search(r"(?i)\b(?:os|system|cpu)", name)
    if len(name.split()) > 3 or name.lower() in ("app", "application", "environment"):
        runtime = _RUNTIME.match(name)
        name = runtime[0] if runtime else ""
    if is_version_label and not _SYSTEM.match(value.replace("-", " ")):
        value = re.sub(r"^[a-z]+-(?=v?\d+\.\d)", "", value)  # A tag, such as `core-1.2`.
    leading_version = re.match(_ANY_RELEASE if is_version_label else VERSION_NUMBER, value)
    if leading_version and not is_system:
        entry = f"{name or 'version'} {leading_version[0]}"
        yield truncate_text(entry, _MAX_ENTRY_LENGTH)
    else:
        software = _NAMED_VERSION.finditer(remove_operating_systems(value))
        yield from (_format_entry(match) for match in software if _is_name(match))
        system = re.match(r"(?i)(?:Linux|macOS|Windows)(?=-\d)", value) or _SYSTEM.search(value)
        if system and (len(value) < 60 or re.search(r"(?i)\bos\b|system|platform", label)):
            yield system[0]


def _find_versions_in_prose(report: ParsedIssue, repo: str) -> list[str]:
    """Find versions in prose, except in sentences about working or requested versions."""
    entries: list[str] = []
    sentences = extract_sentences(report.get_blocks("description", "observed", "steps", "other"))
    sentences += filter(_FIRST_PERSON_USE.match, extract_sentences(report.get_blocks("expected")))
    for sentence in sentences:
        sentence = re.sub(r"https?://\S+", "", _LABEL_HINT.sub("", sentence[:400]))
        is_statement = _IN_USE.search(sentence) or len(sentence) < 40
        if not is_statement or _OTHER_VERSION_CUE.search(sentence):
            continue
        matches = _NAMED_VERSION.finditer(remove_operating_systems(sentence))
        entries += filter(None, (_parse_prose_version(match, repo) for match in matches))
        systems = _SYSTEM.finditer(sentence)
        entries += [
            s[0]
            for s in systems
            if re.search(r"\d", s[0]) or _RUNS_ON.search(sentence, 0, s.start())
        ]
    return entries


def _parse_prose_version(match: re.Match[str], repo: str) -> str | None:
    """Format `match` if it is a version. An unknown name needs two cues, unlike "charged 2.40"."""
    name, number = match["name"].lower(), match["number"]
    if _RUNTIME.fullmatch(name) or name in ("version", *repo.lower().split("/")):
        return _format_entry(match)
    is_version = bool(_UNAMBIGUOUS_VERSION.fullmatch(number))
    is_labeled = "version" in match[0].lower()
    is_introduced = bool(_INTRODUCTION.search(match.string, 0, match.start()))
    cue_count = (is_version or is_labeled) + is_introduced + (not is_common_word(name))
    if _is_name(match) and name not in ("my", "our", "run", "running") and cue_count >= 2:
        return _format_entry(match)
    is_in_use = is_version and name in ("on", "using", "running")
    return f"version {number}" if is_labeled or is_in_use else None


def _is_name(match: re.Match[str]) -> bool:
    return not re.fullmatch(
        r"(?i)on|in|to|and|or|is|with|using|the|of|from|for|at|a|x64|x86_64|amd64|arm64|build"
        r"|kernel"
        r"|ram|memory|disk|current|latest|pro|home|lts|since|than|about|use|am|also|both|release",
        match["name"],
    )


def _format_entry(match: re.Match[str]) -> str:
    return f"{match['name']} {match['number']}"


def _is_project_entry(entry: str, repo: str) -> bool:
    """Return whether `entry` has the project's name, or an abbreviation such as `tf`."""
    name = "".join(split_words(entry.partition(" ")[0]))
    owner, _, project = ("".join(split_words(part)) for part in repo.rpartition("/"))
    letters = iter(project)
    is_abbreviation = (
        2 <= len(name) <= 4 and name[0] == project[:1] and all(c in letters for c in name)
    )
    return bool(name) and (name in (owner, project) or is_abbreviation)


def _deduplicate_entries(entries: list[str]) -> list[str]:
    """Keep the first entry for each name and for each version number."""
    seen_keys: set[str] = set()
    unique_entries = []
    for entry in entries:
        name, _, number = entry.lower().rpartition(" ")
        keys = {name, number.removeprefix("v")}
        if not keys & seen_keys:
            unique_entries.append(entry)
        seen_keys |= keys
    return unique_entries
