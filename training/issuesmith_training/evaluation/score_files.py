"""Stores an evaluation's scores."""

import json
import sys
from pathlib import Path
from typing import Any

from issuesmith_models.adapter import Adapter


def save_scores(
    adapter: Adapter,
    name: str,
    scores: dict[str, Any],
    output_directory: Path,
    *,
    update_card: bool | None = None,
) -> None:
    """Write `scores` to `output_directory`, and to the adapter's card if `update_card`.

    By default a trained adapter's card is updated, and a shipped adapter's is not.
    """
    text = json.dumps(scores, indent=1) + "\n"
    (output_directory / f"{name}.scores.json").write_text(text, encoding="utf-8")
    if update_card is None:
        update_card = not adapter.is_shipped
    if not update_card:
        return
    adapter.card.scores[name] = scores
    try:
        adapter.card.save(adapter.directory)
    except OSError as error:
        print(
            f"The card in {adapter.directory} stays as it was: {error.strerror}.", file=sys.stderr
        )
