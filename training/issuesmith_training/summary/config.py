"""The settings of a SumLLaMA run."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from issuesmith_models.summary.summarizer import InferenceConfig
from issuesmith_training.config import Section, Stage, TrainConfig
from issuesmith_training.summary.prepare import Split

Fraction = Annotated[float, Field(ge=0, le=1)]


class Masking(Section):
    """The paper's masking rule. Tokens neither masked nor kept are replaced at random."""

    whole_below: Fraction = 0.15
    """A component under this fraction of the report is masked whole."""
    chosen: Fraction = 0.15
    """In a longer component, this fraction of its tokens is chosen."""
    masked: Fraction = 0.7
    kept: Fraction = 0.15

    @model_validator(mode="after")
    def _check_fractions(self) -> Self:
        if self.masked + self.kept > 1:
            raise ValueError("masked and kept add up to more than 1")
        return self


class Contrastive(Stage):
    batch_size: int = Field(ge=2)
    """A report's negatives are the rest of its batch, so the batch is never split."""
    temperature: PositiveFloat = 0.05
    pooling: Literal["mean", "last"] = "mean"
    masking: Masking = Masking()


class SummaryConfig(TrainConfig):
    task: Literal["summary"]
    split: Split = "auto"
    label_dropout: Fraction = 0.5
    serving: InferenceConfig = InferenceConfig()
    pretrain: Contrastive | None = None
