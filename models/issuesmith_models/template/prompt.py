"""GIRT's instruction, and the prompts that training and serving both build from it."""

import re
from dataclasses import dataclass

from issuesmith.errors import IssuesmithError

# Raise it with any change to the prompts: an adapter's card records the version it was trained on.
PROMPT_VERSION = 1

MASK = "<|MASK|>"
EMPTY = "<|EMPTY|>"

HEADLINE_STYLES = ("#", "##", "###", "####", "#####", "######", "bold", "form")


@dataclass(frozen=True, kw_only=True)
class Instruction:
    """What a template should hold. `None` leaves a field to the model; empty asks for none."""

    name: str | None = None
    about: str | None = None
    title: str | None = None
    labels: tuple[str, ...] | None = None
    assignees: tuple[str, ...] | None = None
    headlines: tuple[str, ...] | None = None
    headline_style: str | None = None
    summary: str | None = None

    def __post_init__(self) -> None:
        if self.headline_style and self.headline_style not in HEADLINE_STYLES:
            raise IssuesmithError(
                f"{self.headline_style!r} is not a headline style: "
                f"use one of {', '.join(HEADLINE_STYLES)}"
            )

    def text(self) -> str:
        """Render the prompt: one line per field, in the paper's order."""
        return "\n".join(
            [
                _format_field("name", self.name),
                _format_field("about", self.about),
                _format_field("title", self.title),
                _format_field("labels", _join_values(self.labels, ", ")),
                _format_field("assignees", _join_values(self.assignees, ", ")),
                _format_field("headlines_type", self.headline_style),
                _format_field("headlines", _join_values(self.headlines, " | ")),
                _format_field("summary", self.summary),
            ]
        )


def build_field_prompt(name: str | None, headline: str) -> str:
    """Build the prompt for the description of `headline` alone."""
    return f"{_format_field('name', name)}\n{_format_field('describe', headline)}"


def _join_values(values: tuple[str, ...] | None, separator: str) -> str | None:
    return None if values is None else separator.join(values)


def _format_field(key: str, value: str | None) -> str:
    text = MASK if value is None else " ".join(value.split()) or EMPTY
    return f"{key}: {text}"


URL = "<|URL|>"
EMAIL = "<|Email|>"
IMAGE = "<|Image|>"
REPO_NAME = "<|Repo_Name|>"

ANY_TOKEN = re.compile(r"<\||\|>|\bUSER_\d")


def format_user_token(number: int) -> str:
    return f"USER_{number}"
