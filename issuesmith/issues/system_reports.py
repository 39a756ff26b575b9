"""Separates the output of `envinfo` and `flutter doctor` from the logs around it."""

import re

_ENVINFO = re.compile(r"(?m)^ {0,8}(?:System|Binaries|npmPackages): *\n +[\w@/.-]+: ")
_DOCTOR_CATEGORY = re.compile(
    r"\[[✓✔√✗☠!X]\] (?:Flutter|Android|Xcode|Chrome|Visual Studio|VS Code|IntelliJ|Connected device"
    r"|Network|HTTP Host|Windows Version|Linux toolchain|iOS toolchain|Proxy)"
)
_DOCTOR_DETAIL = re.compile(r"\s|[•✗!X] |Doctor summary|$")
_DOCTOR_VERSION = re.compile(r"\[.\] Flutter \(|\s*• (?:Flutter|Dart) version")


def split_system_report(code: str) -> tuple[str, str]:
    """Split a code block into its other lines and its system report. Either may be empty.

    Of `flutter doctor`, only the versions remain: its warnings are about unrelated toolchains.
    """
    if envinfo := _ENVINFO.search(code):
        return code[: envinfo.start()], code[envinfo.start() :]
    other_lines, version_lines = [], []
    in_doctor = False
    for line in code.split("\n"):
        is_detail = in_doctor and _DOCTOR_DETAIL.match(line)
        in_doctor = bool(is_detail or _DOCTOR_CATEGORY.match(line.lstrip()))
        if not in_doctor:
            other_lines.append(line)
        elif _DOCTOR_VERSION.match(line):
            version_lines.append(line)
    return "\n".join(other_lines), "\n".join(version_lines)
