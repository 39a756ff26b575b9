from typing import Literal

from pydantic import Field

from issuesmith.github.events import IssueEvent
from issuesmith.jobs import CommandJob, IssueJob
from issuesmith.repository.config import ConfigSection, ModeSetting
from issuesmith_features.feature import Feature, Route, SlashCommand, create_job


class ExampleOptions(ConfigSection):
    mode: ModeSetting | None = None
    max_links: int = Field(default=3, le=5)


class IndexIssue(IssueJob):
    is_background = True

    kind: Literal["index_issue"] = "index_issue"


class PingCommand(CommandJob):
    kind: Literal["ping_command"] = "ping_command"


def route_issue(event, delivery):
    yield create_job(IndexIssue, event, delivery)


EXAMPLE = Feature(
    package="tests.features.example",
    config_sections={"example": ExampleOptions},
    job_types=(IndexIssue, PingCommand),
    routes=(Route("issues", ("opened",), IssueEvent, route_issue),),
    commands=(SlashCommand("ping", PingCommand, takes_arguments=True),),
)
