"""Parses `.github/issuesmith.yml` into a model built from the features' sections."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, create_model
from pydantic_core import ErrorDetails

from issuesmith.errors import IssuesmithError
from issuesmith.repository import CONFIG_NAMES
from issuesmith.safe_yaml import Diagnostic, YamlError, find_whitespace_problems, load_yaml

Mode = Literal["auto", "command", "off"]
_KeyPath = tuple[str | int, ...]


def normalize_keyword(value: object) -> object:
    """Strip and lowercase `value` if it is a string."""
    return value.strip().lower() if isinstance(value, str) else value


def normalize_list(value: object) -> object:
    """Wrap a single item in a list, and convert an unquoted name such as `2024` to a string."""
    if value is None:
        return []
    items = value if isinstance(value, list | tuple) else [value]
    return [str(item) if type(item) is int else item for item in items]


def normalize_mode(value: object) -> object:
    """Convert `on` and booleans to a mode. YAML parses an unquoted `off` or `on` as a boolean."""
    if isinstance(value, bool):
        return "auto" if value else "off"
    keyword = normalize_keyword(value)
    return "auto" if keyword == "on" else keyword


def _expand_section(value: object) -> object:
    """`summaries: off` is short for `summaries: {mode: off}`."""
    if value is None:
        return {}
    return {"mode": value} if isinstance(value, bool | str) else value


# The input types widen the JSON Schema, so that an editor accepts the short forms too.
_ModeInput = Mode | Literal["on"] | bool
ModeSetting = Annotated[Mode, BeforeValidator(normalize_mode, json_schema_input_type=_ModeInput)]
NameList = Annotated[
    tuple[str, ...],
    BeforeValidator(normalize_list, json_schema_input_type=list[str | int] | str | int | None),
]


class ConfigSection(BaseModel):
    """The settings under one top-level key. Each needs a default, and one of them is `mode`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    error_hints: ClassVar[Mapping[str, str]] = {}
    """By setting, the advice for an invalid value, where pydantic's message is unclear."""


class Config(BaseModel):
    """The base of `RepositoryConfig`, which `build_config_model` creates."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def get_section[S: ConfigSection](self, section_type: type[S]) -> S:
        return next(section for _, section in self if type(section) is section_type)

    def apply_over(self, base: Self) -> Self:
        """Return `base`, overridden by each setting that is explicit in this config."""
        defaults, own = base.model_dump(exclude_unset=True), self.model_dump(exclude_unset=True)
        return self.model_validate(
            {name: defaults.get(name, {}) | own.get(name, {}) for name in defaults | own}
        )


def build_config_model(section_types: Mapping[str, type[ConfigSection]]) -> type[Config]:
    """Create `RepositoryConfig`, with one field for each entry of `section_types`."""
    fields: dict[str, Any] = {}
    for name, section_type in section_types.items():
        input_type = section_type | _ModeInput | None
        validator = BeforeValidator(_expand_section, json_schema_input_type=input_type)
        fields[name] = (Annotated[section_type, validator], section_type())
    description = "A repository's settings for issuesmith."
    return create_model("RepositoryConfig", __base__=Config, __doc__=description, **fields)


class InvalidConfigError(IssuesmithError):
    """The file may have been meant to turn a feature off, so the bot skips the repository."""

    reason = "broken_settings"

    def __init__(self, source: str, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(source, diagnostics)
        self.source = source
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        first, *others = self.diagnostics
        suffix = f" (and {len(others)} more)" if others else ""
        return f"{self.source}, line {first.line}: {first.message}{suffix}"


def parse_config(config_model: type[Config], text: str, source: str) -> Config:
    """Parse `text`, or raise an `InvalidConfigError` that names the file as `source`."""
    try:
        document = load_yaml(text)
    except YamlError as error:
        raise InvalidConfigError(source, [error.diagnostic]) from None
    line_numbers: dict[_KeyPath, int] = {}
    diagnostics = []
    for path, line in _iter_key_lines(document.root, ()):
        # In YAML the last duplicate key wins, which could undo an earlier `off`.
        if path in line_numbers and isinstance(path[-1], str):
            cause = f"`{_format_value(path[-1])}` is already set on line {line_numbers[path]}"
            diagnostics.append(Diagnostic(line, f"{cause}; keep one of them"))
        line_numbers.setdefault(path, line)
    try:
        data = {} if document.data is None else _normalize_keys(document.data)
        config = config_model.model_validate(data)
    except ValidationError as error:
        diagnostics += [
            Diagnostic(_find_line(line_numbers, item["loc"]), _explain_error(config_model, item))
            for item in error.errors()
            # A list whose items are all invalid is also reported as too short.
            if item["type"] != "too_short" or not item["input"]
        ]
    if diagnostics:
        # A wrong whitespace character changes the structure, which causes the other errors.
        whitespace_errors = list(find_whitespace_problems(text))
        raise InvalidConfigError(source, whitespace_errors or sorted(diagnostics))
    return config


def decode_config(config_model: type[Config], content: bytes, source: str) -> Config:
    """Decode `content` as UTF-8 and parse it."""
    try:
        return parse_config(config_model, content.decode("utf-8-sig"), source)
    except UnicodeDecodeError:
        diagnostic = Diagnostic(1, "the file is not UTF-8; save it as UTF-8")
        raise InvalidConfigError(source, [diagnostic]) from None


def check_config(config_model: type[Config], text: str) -> list[Diagnostic]:
    """Return the errors in `text`."""
    try:
        parse_config(config_model, text, CONFIG_NAMES[0])
    except InvalidConfigError as error:
        return list(error.diagnostics)
    return []


def _normalize_key(key: object) -> str:
    return str(key).strip().lower().replace("-", "_")


def _normalize_keys(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    return {_normalize_key(key): _normalize_keys(value) for key, value in data.items()}


def _iter_key_lines(node: yaml.Node | None, parent: _KeyPath) -> Iterator[tuple[_KeyPath, int]]:
    """Yield the path and line of every key and list item, duplicate keys included."""
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            path = (*parent, _normalize_key(key.value))
            yield path, key.start_mark.line + 1
            yield from _iter_key_lines(value, path)
    elif isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield (*parent, index), item.start_mark.line + 1


def _find_line(line_numbers: Mapping[_KeyPath, int], path: _KeyPath) -> int:
    while path and path not in line_numbers:
        path = path[:-1]
    return line_numbers.get(path, 1)


def _explain_error(config_model: type[Config], error: ErrorDetails) -> str:
    sections = {name: type(section) for name, section in config_model()}
    keys = [step for step in error["loc"] if isinstance(step, str)][:2]
    if error["type"] == "extra_forbidden":
        return f"`{_format_value(keys[-1])}` is not a setting here; {_suggest_key(sections, keys)}"
    if not keys:
        return f"the file holds no settings; begin a line with {_join_sections(list(sections))}"
    if len(keys) == 1:
        return f"`{keys[0]}` takes settings, not a list or number; write `mode: off` under it"
    value = error["input"]
    if error["type"] == "int_type" and isinstance(value, str) and value.isdecimal():
        advice = f"write {_format_value(value)} without them"
        return f"`{'.'.join(keys)}` is a string because of its quotes; {advice}"
    cause = "is empty" if value in (None, "", [], ()) else f"cannot be `{_format_value(value)}`"
    if error["type"] == "literal_error":
        advice = _suggest_choice(value, re.findall("'([^']*)'", error["ctx"]["expected"]))
    elif error["type"].startswith("bool"):
        advice = "write true or false"
    else:
        advice = sections[keys[0]].error_hints.get(keys[1]) or error["msg"].lower()
    return f"`{'.'.join(keys)}` {cause}; {advice}"


def _suggest_key(sections: Mapping[str, type[ConfigSection]], keys: Sequence[str]) -> str:
    if parents := [name for name, model in sections.items() if keys[-1] in model.model_fields]:
        return f"indent it under {_join_sections(parents)}"
    if keys[-1] in sections:
        return "remove its indentation"
    valid_keys = sections[keys[0]].model_fields if len(keys) > 1 else sections
    return _suggest_choice(keys[-1], list(valid_keys))


def _suggest_choice(value: object, choices: Sequence[str]) -> str:
    if matches := difflib.get_close_matches(_format_value(value), choices, n=1):
        return f"did you mean `{matches[0]}`?"
    return f"use {join_choices(choices)}"


def _join_sections(names: Sequence[str]) -> str:
    return join_choices([f"`{name}:`" for name in names])


def join_choices(choices: Sequence[str]) -> str:
    """Join `choices` as "a, b or c"."""
    return " or ".join(filter(None, [", ".join(choices[:-1]), *choices[-1:]]))


def _format_value(value: object) -> str:
    """Format `value` as one short line that cannot close the code span around it."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return "".join(c if c.isprintable() and c != "`" else " " for c in text[:40]).strip()
