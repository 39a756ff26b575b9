"""Finds the commands that a form may name: only read-only ones that the repository documents."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from issuesmith_features.templates.detection.rules import Ecosystem, load_detection_rules
from issuesmith_features.templates.detection.signals import (
    SignalMatch,
    SignalSources,
    format_code,
    substitute_names,
)

_CONTEXT_CHARACTERS = 120
_TABLE_KEY = re.compile(r"""(?:^|[,\n])\s{0,20}["']?([\w-]{1,60})["']? {0,20}[=:]""")
_VERSION_SUBCOMMAND = r"(?:^[ \t]{0,8}|[`$>] ?)({name} version)(?:`|[ \t]*$| +#)"
_VERSION_CHECK = re.compile(
    r"\b(verify|confirm|output of|(check|print|show|display)s?\b.{0,40}\b(version|install|works))"
    r"|version\n.{0,30}\d\.\d",
    re.IGNORECASE,
)
_RELEASE_ACTION = re.compile(
    r"\b(bump|publish|tag(s|ging)?\b|semver|versioning|changelog|increment|changeset)"
    r"|\b(next|new) version|\breleas(e (tool|helper|auto|manag)|ing)",
    re.IGNORECASE,
)
_REPORT_TOPIC = re.compile(r"\b(issues?|bugs?|report\w*|problems?|crash\w*)\b", re.IGNORECASE)
_PATCH_TOPIC = re.compile(r"\b(pull requests?|PRs?|patch(es)?)\b", re.IGNORECASE)
_COMMAND = r"`([\w:][\w./=:-]{0,40}(?: [\w./=:,<>-]{1,30}){0,6})`"
_PROVIDE = r"\b(?:includ|attach|past|provid|post|shar|add|send|giv)(?:e|ing)?\b"
_REQUIRED_OUTPUT = (
    rf"{_PROVIDE}[^`.]{{0,60}}\b(?:output|results?|logs?)\b[^`.]{{0,30}}{_COMMAND}",
    rf"\b(?:run|execute)\b[^`.]{{0,30}}{_COMMAND}[^`.]{{0,40}}{_PROVIDE}",
)
_VERBOSE_OPTION = re.compile(
    r"\b(?:with|add|adding|pass|passing|set|setting|use|using)\b[^`.]{0,20}"
    r"`(--(?:verbose|debug)|--log-?level[= ](?:debug|trace)|-v{2,4}"
    r"|[A-Z_]{0,20}(?:DEBUG|LOG)\w{0,10}=[\w*:]{1,20})`"
)
_READ_ONLY_ARGUMENTS = re.compile(
    r"( -v\w{0,3}| --verbose| --trace| --log-?level[= ](debug|trace)| --(debug|print|show|dump)-\w+"
    r"| -{0,2}((bug|sys|system|debug|build|show)-?)?"
    r"(info|doctor|diagnos\w+|env|report|health|status|debug|about|logs?)"
    r"| config (show|list|--list)| <\w+>){1,6}",
    re.IGNORECASE,
)
_SYSTEM_COMMAND = re.compile(
    r"(flutter|brew) doctor( -v)?|go env|(docker|podman|conda) info|pip (freeze|list)|uname -a"
    r"|npx envinfo( --\w+)*|dotnet --info|nvidia-smi|:checkhealth( \w+)?"
)


def detect_executables(sources: SignalSources, ecosystem: Ecosystem | None) -> tuple[str, ...]:
    """Return the executables that the manifest declares, those named like the project first."""
    tables = sources.find_all(ecosystem.command_tables if ecosystem else ())
    names = [name for table in tables for name in _TABLE_KEY.findall(table.value)]
    names += [match.value for match in sources.find_all(ecosystem.command if ecosystem else ())]
    return tuple(sorted(dict.fromkeys(names), key=lambda name: name not in sources.names))[:10]


def detect_version_command(
    sources: SignalSources, executables: Sequence[str]
) -> SignalMatch | None:
    """Return a command that only prints the version, as the guides or the source show."""
    rules = load_detection_rules()
    documented = replace(sources, names=tuple(executables or sources.names))
    if flag := documented.find(rules.version_commands):
        return flag
    if subcommand := _find_version_subcommand(documented):
        return subcommand
    # With several executables, the entry point that was read may belong to any of them.
    if not executables and (usage := sources.find(rules.usage_lines)):
        executables = [usage.value]
    if len(executables) == 1 and (flag := sources.find(rules.version_flags)):
        return SignalMatch(f"{executables[0]} --version", flag.evidence)
    return None


def detect_diagnostics_command(sources: SignalSources) -> SignalMatch | None:
    """Return the command whose output the guides require in reports, or a documented `doctor`."""
    for location, paragraph in _iter_reporting_paragraphs(sources):
        for pattern in _REQUIRED_OUTPUT:
            for command in re.findall(pattern, paragraph, re.IGNORECASE):
                program = command.partition(" ")[0]
                is_own = program in sources.names and _READ_ONLY_ARGUMENTS.fullmatch(
                    command, len(program)
                )
                if is_own or _SYSTEM_COMMAND.fullmatch(command):
                    return SignalMatch(command, f"{location} asks for it")
    return sources.find(load_detection_rules().diagnostics_commands)


def detect_verbose_option(sources: SignalSources) -> SignalMatch | None:
    """Return the option or variable that the guides tell reporters to use for detailed logs."""
    for location, paragraph in _iter_reporting_paragraphs(sources):
        if option := _VERBOSE_OPTION.search(paragraph):
            return SignalMatch(option[1], f"{format_code(option[1])} in {location}")
    return None


def _find_version_subcommand(sources: SignalSources) -> SignalMatch | None:
    """A `version` subcommand may create a release, so its context must say that it only prints."""
    if _RELEASE_ACTION.search("\n".join(sources.about.values())):
        return None
    pattern = substitute_names(_VERSION_SUBCOMMAND, sources.names)
    for path, text in sources.guides.items():
        for match in re.finditer(pattern, text, re.MULTILINE):
            context = text[
                max(match.start() - _CONTEXT_CHARACTERS, 0) : match.end() + _CONTEXT_CHARACTERS
            ]
            if _VERSION_CHECK.search(context) and not _RELEASE_ACTION.search(context):
                return SignalMatch(match[1], f"{format_code(match[1])} in {format_code(path)}")
    return None


def _iter_reporting_paragraphs(sources: SignalSources) -> Iterator[tuple[str, str]]:
    """Yield the paragraphs about reporting issues, each on one line with its code as spans."""
    for path, text in sources.guides.items():
        heading = ""
        text = re.sub(
            r":?\n{1,2} {0,4}```\w{0,10}\n {0,4}(?:\$ )?([^\n`]{1,100})\n {0,4}```", r" `\1`", text
        )
        for block in text.split("\n\n"):
            heading = (
                block.strip().partition("\n")[0][:200]
                if block.lstrip().startswith("#")
                else heading
            )
            paragraph = " ".join(block.split())[:2_000].replace("``", "`")
            if _REPORT_TOPIC.search(f"{heading} {paragraph}") and not _PATCH_TOPIC.search(heading):
                yield format_code(path), paragraph
