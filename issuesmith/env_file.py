"""Strict parsing of `.env`: a line that would be skipped or altered silently is an error."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import Binding, parse_stream
from dotenv.variables import Variable, parse_variables

from issuesmith.errors import IssuesmithError

_SINGLE_QUOTED_ASSIGNMENT = re.compile(r"[^=]*=\s*'")


def read_env_file(path: Path, prefix: str) -> dict[str, str]:
    """Return the variables in `path` whose names start with `prefix`, with upper-case names.

    Errors give the line number but never the line, which may contain a secret.
    """
    text = _read_text(path)
    if prefix not in text.upper():
        return {}  # The file belongs to another program, whose syntax may differ.
    variables: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(text)):
        name = binding.key or ""
        is_setting = prefix in name.upper()
        is_assignment = binding.value is not None and re.fullmatch(r"\w+", name, re.ASCII)
        if binding.error or (is_setting and not is_assignment):
            raise IssuesmithError(
                f"{_format_location(path, binding, prefix)}: expected NAME=value on one line, "
                "or with the value in matching quotes"
            )
        if binding.value is None:
            continue
        try:
            variables[name] = _expand_value(binding, {**os.environ, **variables})
        except KeyError:
            if is_setting:
                raise IssuesmithError(
                    f"{_format_location(path, binding, prefix)}: the value has a ${{...}} that "
                    "names no variable; put the value in single quotes to keep it literal"
                ) from None
    return {
        name.upper(): value for name, value in variables.items() if name.upper().startswith(prefix)
    }


def _read_text(path: Path) -> str:
    try:
        # Concatenated files can have a byte order mark at the start of any line.
        return re.sub("(?m)^\ufeff", "", path.read_text(encoding="utf-8"))
    except FileNotFoundError, IsADirectoryError:
        return ""
    except UnicodeDecodeError:
        raise IssuesmithError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def _expand_value(binding: Binding, variables: Mapping[str, str]) -> str:
    """Expand `${NAME}` outside single quotes, as a shell does. An undefined one raises KeyError."""
    value = binding.value or ""
    if _SINGLE_QUOTED_ASSIGNMENT.match(binding.original.string):
        return value
    return "".join(
        variables[atom.name]
        if isinstance(atom, Variable) and atom.default is None
        else atom.resolve(variables)
        for atom in parse_variables(value)
    )


def _format_location(path: Path, binding: Binding, prefix: str) -> str:
    source = binding.original.string  # It starts with the blank lines above the binding.
    line_number = binding.original.line + source.removesuffix(source.lstrip()).count("\n")
    name = re.match(rf"\s*(?:export\s+)?({prefix}[A-Z_]+)\W", source, re.IGNORECASE)
    return f"{path}, line {line_number}" + (f" ({name[1]})" if name else "")
