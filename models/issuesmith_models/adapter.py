"""Adapter lookup, and the card that records an adapter's base, configuration and scores."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from issuesmith.errors import IssuesmithError
from issuesmith_models.weights import Weights

CARD_FILE_NAME = "card.json"

Task = Literal["summary", "template", "selection"]


class Card(BaseModel):
    format: Literal[1] = 1
    task: Task
    base: str
    base_revision: str | None = None
    prompt_version: int
    serving: dict[str, Any] = {}
    """The task's inference settings, such as the input length and the beam width."""
    data: dict[str, Any] = {}
    command: str = ""
    seed: int = 0
    config: dict[str, Any] = {}
    losses: dict[str, list[float]] = {}
    scores: dict[str, Any] = {}

    @classmethod
    def load(cls, directory: Path) -> Self:
        path = directory / CARD_FILE_NAME
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except FileNotFoundError:
            raise IssuesmithError(
                f"{directory} is not an adapter: it has no {CARD_FILE_NAME}. "
                "Use the output directory of `issuesmith train`."
            ) from None
        except ValidationError as error:
            first_error = error.errors()[0]
            field_path = ".".join(map(str, first_error["loc"])) or "the file"
            raise IssuesmithError(f"{path}: {field_path}: {first_error['msg']}") from None

    def save(self, directory: Path) -> None:
        temporary_path = directory / f"{CARD_FILE_NAME}.partial"
        temporary_path.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")
        temporary_path.replace(directory / CARD_FILE_NAME)


SHIPPED_ADAPTER_DIRECTORY = Path(__file__).parent / "adapters"


@dataclass(frozen=True)
class Adapter:
    directory: Path
    card: Card
    weights: Weights

    @property
    def is_shipped(self) -> bool:
        return self.directory.is_relative_to(SHIPPED_ADAPTER_DIRECTORY.resolve())


def find_adapter(
    name: str, *, task: Task, prompt_version: int, bases_dir: Path | None = None
) -> Adapter:
    """Load and validate the profile or directory `name`. A base in `bases_dir` is read there."""
    directory = _locate_adapter(name, task)
    card = Card.load(directory)
    if card.task != task:
        raise IssuesmithError(
            f"{directory} is a {card.task} adapter, but a {task} adapter is needed."
        )
    if card.prompt_version != prompt_version:
        raise IssuesmithError(
            f"{directory / CARD_FILE_NAME}: prompt version is {card.prompt_version}, expected "
            f"{prompt_version}. Retrain the adapter or install a matching issuesmith version."
        )
    if not any(directory.glob("*.safetensors")):
        raise IssuesmithError(
            f"{directory} has no .safetensors weights. No other format is loaded."
        )
    base = card.base
    if bases_dir and (bases_dir / Path(base).name).is_dir():
        base = str(bases_dir / Path(base).name)
    weights = Weights(base=base, revision=card.base_revision, trained=directory)
    if weights.is_lora:
        _check_base(directory, card)
    return Adapter(directory, card, weights)


def _locate_adapter(name: str, task: Task) -> Path:
    profiles = {path.name: path for path in (SHIPPED_ADAPTER_DIRECTORY / task).glob("*")}
    # `default` and `small` name the same profile for every task.
    if default_directory := profiles.get("default") or profiles.get("small"):
        profiles |= dict.fromkeys(("default", "small"), default_directory)
    directory = profiles.get(name.lower()) or Path(name).expanduser()
    if not directory.is_dir():
        raise IssuesmithError(
            f"The {task} adapter {name!r} is neither a directory nor a shipped profile "
            f"({', '.join(sorted(profiles))})."
        )
    return directory.resolve()


def _check_base(directory: Path, card: Card) -> None:
    path = directory / "adapter_config.json"
    try:
        trained_base = json.loads(path.read_bytes()).get("base_model_name_or_path")
    except ValueError as error:
        raise IssuesmithError(f"{path} is not JSON: {error}") from None
    if trained_base != card.base:
        raise IssuesmithError(
            f"{path}: the weights were trained on {trained_base}, but the card says {card.base}."
        )
