"""The playground's request and response models."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from issuesmith.templates.schema import HeadlineStyle

MAX_TEXT_LENGTH = 65_536  # GitHub's limit for an issue body.

_Line = Annotated[str, StringConstraints(max_length=256)]
_Lines = Annotated[tuple[_Line, ...], Field(max_length=20)]
_Text = Annotated[str, StringConstraints(max_length=MAX_TEXT_LENGTH)]


class IssueRequest(BaseModel):
    kind: Literal["comment"] = "comment"
    title: _Line = ""
    body: Annotated[_Text, StringConstraints(min_length=1)]


class Sampling(BaseModel):
    max_tokens: int = Field(default=512, ge=32, le=1024)
    temperature: float = Field(default=0, ge=0, le=2)
    top_p: float = Field(default=1, gt=0, le=1)
    top_k: int = Field(default=0, ge=0, le=1000)
    seed: int = Field(default=0, ge=0, lt=2**31)


class InstructionRequest(Sampling):
    """GIRT's instruction: None leaves a field to the model, and an empty value omits it."""

    kind: Literal["template"] = "template"
    name: Annotated[str, StringConstraints(min_length=4, max_length=64)] | None = None
    about: Annotated[str, StringConstraints(min_length=3, max_length=200)] | None = None
    title: _Line | None = None
    labels: _Lines | None = None
    assignees: _Lines | None = None
    headlines: _Lines | None = None
    headline_style: HeadlineStyle | Literal["form"] | None = None
    summary: Annotated[str, StringConstraints(max_length=1000)] | None = None
    project: _Line = ""


class RepositoryRequest(BaseModel):
    kind: Literal["repository"] = "repository"
    name: Annotated[_Line, StringConstraints(min_length=1)]
    readme: _Text = ""
    paths: Annotated[tuple[_Line, ...], Field(max_length=5000)] = ()
    labels: Annotated[tuple[_Line, ...], Field(max_length=200)] = ()
    arguments: _Text = ""


PlaygroundRequest = IssueRequest | InstructionRequest | RepositoryRequest


class PlaygroundResponse(BaseModel):
    """`text` is the Markdown of a comment, or of the pull request that `title` names."""

    title: str = ""
    text: str = ""
    files: dict[str, str] = {}
    notes: tuple[str, ...] = ()
    refusal: str = ""
    seconds: float = 0


class PlaygroundSubmission(BaseModel):
    version: Literal[1] = 1
    question: PlaygroundRequest = Field(discriminator="kind")
    answer: PlaygroundResponse | None = None
