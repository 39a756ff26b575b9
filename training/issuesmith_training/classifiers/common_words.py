"""Lists the words that occur in lower case in many projects, and so are not proper names.

python -m issuesmith_training.classifiers.common_words train.jsonl.gz OUTPUT.txt
"""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import typer

from issuesmith_training.rows import read_jsonl

MIN_PROJECT_COUNT = 15
_WORD = re.compile(r"(?<= )[a-z]{2,}(?=[ ,'’]|\. )")
_MAX_BODY_CHARACTERS = 1500


def find_common_words(reports: Iterable[Mapping[str, Any]]) -> list[str]:
    projects = defaultdict(set)
    for report in reports:
        for word in set(_WORD.findall((report["body"] or "")[:_MAX_BODY_CHARACTERS])):
            projects[word].add(report["repo"])
    return sorted(
        word for word, repositories in projects.items() if len(repositories) >= MIN_PROJECT_COUNT
    )


def main(data: Path, out: Path) -> None:
    text = textwrap.fill(" ".join(find_common_words(read_jsonl(data))), 100)
    out.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
