"""YAML serialization and value coercion, shared by forms and front matter."""

from collections.abc import Mapping
from typing import Any

import yaml


class _Dumper(yaml.SafeDumper):
    """Writes indented lists, and never aliases."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    # GitHub parses more scalars as booleans and numbers than PyYAML: `y`, `yEs`, `1,000`.
    is_ambiguous = len(text) < 6 and text.lower() in _RESERVED_WORDS
    needs_quotes = is_ambiguous or text[:1] in tuple("0123456789:.+-")
    style = "|" if "\n" in text else "'" if needs_quotes else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_RESERVED_WORDS = {"y", "n", "yes", "no", "true", "false", "on", "off", "null"}
_Dumper.add_representer(str, _represent_text)


def dump_yaml(data: Mapping[str, Any]) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100_000)


def omit_empty(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def coerce_text(value: object) -> str:
    return "" if value is None or isinstance(value, dict | list) else str(value).strip()


def coerce_names(value: object) -> tuple[str, ...]:
    """Return labels or assignees from a list or a comma-separated string."""
    items = value if isinstance(value, list) else coerce_text(value).split(",")
    return tuple(name for item in items if (name := coerce_text(item)))
