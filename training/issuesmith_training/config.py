"""Training configuration. Each task subclasses `TrainConfig`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from issuesmith.errors import IssuesmithError
from issuesmith.safe_yaml import YamlError, load_yaml
from issuesmith_models.adapter import Task

SHIPPED_CONFIG_DIRECTORY = Path(__file__).parent / "configs"

Beta = Annotated[float, Field(ge=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Lora(Section):
    rank: PositiveInt = 8
    alpha: PositiveInt = 16
    dropout: float = Field(default=0.05, ge=0, lt=1)
    modules: tuple[str, ...] = Field(default=("q_proj", "v_proj"), min_length=1)
    first_layer: NonNegativeInt = 0
    """Lower layers get no adapter, so the backward pass stops above them."""


class Stage(Section):
    examples: PositiveInt | None = None
    """Maximum number of examples; None uses all."""
    epochs: PositiveInt = 1
    batch_size: PositiveInt
    """Examples in one optimizer step, over all devices."""
    micro_batch_size: PositiveInt = 4
    """Examples in one forward pass of fine-tuning. It changes memory, not the gradient."""
    learning_rate: PositiveFloat
    schedule: Literal["cosine", "linear", "constant"] = "cosine"
    warmup_steps: NonNegativeInt = 0
    betas: tuple[Beta, Beta] = (0.9, 0.999)
    epsilon: PositiveFloat = 1e-8
    weight_decay: NonNegativeFloat = 0.0
    max_grad_norm: PositiveFloat = 1.0


class TrainConfig(Section):
    task: Task
    base: str
    sources: str = ""
    """Credit for the data, kept in the card."""
    seed: NonNegativeInt = 0
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    gradient_checkpointing: bool = False
    checkpoint_seconds: NonNegativeFloat = 60
    lora: Lora | None = Lora()
    """`null` trains all weights."""
    added_tokens: tuple[str, ...] = ()
    finetune: Stage

    @model_validator(mode="after")
    def _check_added_tokens(self) -> Self:
        if self.added_tokens and self.lora:
            raise ValueError("LoRA does not train the embeddings of added_tokens; set `lora: null`")
        return self


class _TaskHeader(BaseModel):
    task: Task


def read_task(name: str) -> Task:
    return read_config(name, _TaskHeader).task


def read_config[C: BaseModel](name: str, model: type[C]) -> C:
    """Parse the shipped config or YAML file `name` into `model`."""
    shipped_paths = {path.stem: path for path in SHIPPED_CONFIG_DIRECTORY.glob("*.yaml")}
    shipped_paths["default"] = shipped_paths["small"]
    path = shipped_paths.get(name.lower()) or Path(name)
    if not path.is_file():
        shipped_names = ", ".join(sorted(shipped_paths))
        raise IssuesmithError(f"{name!r} is neither a file nor a shipped config ({shipped_names}).")
    try:
        document = load_yaml(path.read_text(encoding="utf-8-sig"))
    except (YamlError, UnicodeDecodeError) as error:
        raise IssuesmithError(f"{path}: {error}") from None
    try:
        return model.model_validate(document.data)
    except ValidationError as error:
        # A misspelled key is reported as both unknown and missing: report the unknown one.
        first_error: Any = min(
            error.errors(), key=lambda detail: detail["type"] != "extra_forbidden"
        )
        field_path = ".".join(map(str, first_error["loc"])) or "the config"
        line = document.find_line(list(first_error["loc"]))
        raise IssuesmithError(f"{path}:{line}: {field_path}: {first_error['msg']}") from None
