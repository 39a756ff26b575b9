"""SumLLaMA's input. A change to what it writes needs a new version and new adapters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from issuesmith_models.tokenizer import Prompt

PROMPT_VERSION = 1
SYSTEM = "Write the title of this issue."
MAX_TAG_CHARACTERS = 40

_COMPONENT = re.compile(r"(?:area|component|comp|module|scope|topic|[aA])\s*[:/-]\s*(.+)", re.I)
_IMPORTANCE = re.compile(
    r"(?:priority|prio|severity|sev|p)\s*[:/-]\s*(.+)|(p\d|critical|blocker)|(.+?)[ -]priority",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Tags:
    """The paper's components besides the Summary and the Description."""

    product: str = ""
    component: str = ""
    importance: str = ""

    @classmethod
    def from_github(cls, repo: str, labels: Iterable[str] = ()) -> Self:
        names = list(labels)
        return cls(
            product=repo.rpartition("/")[2],
            component=_find_label_value(_COMPONENT, names),
            importance=_find_label_value(_IMPORTANCE, names),
        )


def _find_label_value(pattern: re.Pattern[str], labels: list[str]) -> str:
    match = next(filter(None, map(pattern.fullmatch, labels)), None)
    return match[match.lastindex or 0] if match else ""


def build_components(tags: Tags, description: str, *, summary: str = "") -> dict[str, str]:
    """Return the report's non-empty components by name. Only pre-training passes `summary`."""
    short = {"Product": tags.product, "Component": tags.component, "Importance": tags.importance}
    components = {
        "Summary": summary,
        **{name: " ".join(text.split())[:MAX_TAG_CHARACTERS] for name, text in short.items()},
        "Description": description,
    }
    return {name: text for name, text in components.items() if text}


def build_prompt(tags: Tags, description: str) -> Prompt:
    lines = (f"{name}: {text}" for name, text in build_components(tags, description).items())
    return Prompt("\n".join(lines), system=SYSTEM)
