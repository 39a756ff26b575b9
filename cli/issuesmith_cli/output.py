"""Prints users' text and the App's comments in a terminal."""

import re

import typer
from rich.console import Console
from rich.markdown import Markdown
from rich.padding import Padding

_MARKER_LINE = re.compile(r"^<!-- issuesmith:.* -->\n", re.MULTILINE)


def replace_control_characters(text: str) -> str:
    """Replace the characters that could move the cursor or change colors with spaces."""
    return re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text)


def print_comment(comment: str) -> None:
    """Print `comment` without its markers: rendered in a terminal, and as Markdown when piped."""
    text = replace_control_characters(_MARKER_LINE.sub("", comment))
    console = Console()
    if console.is_terminal:
        console.print(Padding(Markdown(re.sub("</?sub>", "", text)), (0, 0, 0, 2)))
    else:
        typer.echo(text)
