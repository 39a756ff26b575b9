"""Removes ANSI sequences that were pasted as printable text, such as `^[[31m`."""

import re

# How terminals, editors, syslog and JSON display the ESC character.
_BACKSLASH_ESCAPE = r"\\{1,2}(?:x1[bB]|u001[bB]|u\{1[bB]\}|0?33|e)"
_ESCAPE = rf"(?:\^\[|[\ufffd␛←]|ESC|#033|<0x1[bB]>|&#(?:27|x1[bB]);|{_BACKSLASH_ESCAPE})"
_PRINTED_SEQUENCE = re.compile(
    rf"{_ESCAPE}(?:\[\??[\d;:]{{0,40}}[mKGJAHhl]|\(B)"
    rf"|{_ESCAPE}?\]8;[\w=]{{0,40}};[^\s\\^\ufffd␛←]{{0,2000}}+(?:{_ESCAPE}?\\{{1,2}}|\^G|\ufffd)"
)
# Without ESC, only a reset or a parameter list distinguishes a color code from `[5m]` or `[30min`.
_BARE_COLOR = re.compile(r"\??\[(?:\d{1,3}(?:;\d{1,3}){0,10})?m(?!\])")
_BARE_COLOR_EVIDENCE = re.compile(r"\[(?:0{1,2}|22|39|\d{1,2}(?:;\d{1,3}){1,10})m(?!\])")
_QUOTED_SEQUENCE = re.compile(
    rf"""(?:[a-z] |[`"']){_ESCAPE}?\[[\d;]{{0,40}}m(?:[`"']|[.,]? [a-z]|\.$)"""
)


def remove_printed_sequences(text: str) -> str:
    """Remove printed ANSI sequences, except in a line that quotes one or compares two strings."""
    return "\n".join(map(_clean_line, text.split("\n")))


def _clean_line(line: str) -> str:
    is_quotation = len(_BARE_COLOR.findall(line)) == 1 and _QUOTED_SEQUENCE.search(line)
    is_comparison = re.search(" [!=]= ", line) and re.search(_BACKSLASH_ESCAPE, line)
    if is_quotation or is_comparison:
        return line
    line = _PRINTED_SEQUENCE.sub("", line)
    return _BARE_COLOR.sub("", line) if _BARE_COLOR_EVIDENCE.search(line) else line
