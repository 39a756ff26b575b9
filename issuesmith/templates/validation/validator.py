"""Validates a repository's template files against GitHub's rules."""

from collections.abc import Mapping

import yaml

from issuesmith.errors import IssuesmithError
from issuesmith.safe_yaml import Diagnostic, YamlError, load_yaml
from issuesmith.templates.files import get_format, is_config
from issuesmith.templates.markdown import split_front_matter
from issuesmith.templates.validation.locations import check_location
from issuesmith.templates.validation.rules import (
    check_config,
    check_form,
    check_front_matter,
    check_header_lengths,
)
from issuesmith.templates.validation.violation import RuleViolation, format_value


def validate_files(files: Mapping[str, str]) -> dict[str, list[Diagnostic]]:
    """Return the diagnostics of each invalid file among one repository's `files`.

    A key is a path in the repository, or any other name whose suffix gives the format.
    """
    paths_by_name: dict[str, str] = {}
    diagnostics = {
        path: _validate_file(path, text, paths_by_name) for path, text in sorted(files.items())
    }
    return {path: sorted(set(items)) for path, items in diagnostics.items() if items}


def ensure_valid(files: Mapping[str, str]) -> None:
    """Raise IssuesmithError if any of the generated `files` is invalid."""
    for path, diagnostics in validate_files(files).items():
        raise IssuesmithError(
            f"{path} would be invalid and was not written: {diagnostics[0].message}"
        )


def _validate_file(path: str, text: str, paths_by_name: dict[str, str]) -> list[Diagnostic]:
    if message := check_location(path):
        return [Diagnostic(1, message)]
    is_markdown = get_format(path) == "markdown"
    source = split_front_matter(text)[0] if is_markdown else text
    if source is None:
        message = "no front matter; start with `---`, `name:`, `about:` and `---` lines"
        return [Diagnostic(1, message)]
    source = "\n" + source if is_markdown else source
    try:
        document = load_yaml(source)
    except YamlError as error:
        return [error.diagnostic]
    data = document.data
    if is_config(path):
        violations = list(check_config(data))
    else:
        violations = list(check_front_matter(data) if is_markdown else check_form(data))
        if isinstance(data, dict):
            violations += check_header_lengths(data, get_format(path))
            violations += _check_unique_name(data.get("name"), path, paths_by_name)
    return [
        Diagnostic(document.find_line(violation.location), violation.message)
        for violation in violations
    ] + _check_aliases(source)


def _check_aliases(source: str) -> list[Diagnostic]:
    message = "GitHub ignores a file with a YAML alias; repeat the anchor's value instead"
    return [
        Diagnostic(event.start_mark.line + 1, message)
        for event in yaml.parse(source, yaml.CSafeLoader)
        if isinstance(event, yaml.AliasEvent) and event.start_mark
    ]


def _check_unique_name(
    name: object, path: str, paths_by_name: dict[str, str]
) -> list[RuleViolation]:
    if not isinstance(name, str) or paths_by_name.setdefault(name.strip(), path) == path:
        return []
    return [
        RuleViolation(
            ("name",),
            f"{format_value(paths_by_name[name.strip()])} has the same `name`; change one",
        )
    ]
