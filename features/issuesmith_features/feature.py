"""What a feature's `spec.py` declares, and the registry that combines the declarations."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from issuesmith.errors import IssuesmithError
from issuesmith.github.events import InstallationEvent, IssueEvent, RepositoryEvent
from issuesmith.jobs import AccessChanged, CommandJob, InstallationJob, Job, PurgeData, Redeliver
from issuesmith.repository.config import Config, ConfigSection, build_config_model


@dataclass(frozen=True)
class Route[E: InstallationEvent]:
    """Maps a webhook to jobs. `create_jobs` takes the payload and the delivery id; no I/O."""

    event: str
    actions: tuple[str, ...]
    payload_model: type[E]
    create_jobs: Callable[[E, str], Iterable[InstallationJob]]


@dataclass(frozen=True)
class SlashCommand:
    """`/name` at the start of a line in a user's new comment creates a `job_type`."""

    name: str
    job_type: type[CommandJob]
    takes_arguments: bool = False


@dataclass(frozen=True, kw_only=True)
class Feature:
    """`package` holds the feature's `handlers` module, which only job runners import."""

    package: str
    config_sections: Mapping[str, type[ConfigSection]] = field(default_factory=dict)
    job_types: Sequence[type[Job]] = ()
    routes: Sequence[Route[Any]] = ()
    commands: Sequence[SlashCommand] = ()


class Registry:
    def __init__(self, *features: Feature) -> None:
        self.features = features
        self.routes = [route for feature in features for route in feature.routes]
        self.commands = {
            command.name: command for feature in features for command in feature.commands
        }

    @cached_property
    def config_model(self) -> type[Config]:
        """`RepositoryConfig`, the model of `.github/issuesmith.yml`."""
        return build_config_model(
            {
                name: section_type
                for feature in self.features
                for name, section_type in feature.config_sections.items()
            }
        )

    def parse_job(self, message: str) -> Job:
        """Parse a job's JSON, or raise `IssuesmithError` if its kind or version is unknown."""
        try:
            return self._job_adapter.validate_json(message)
        except ValidationError:
            raise IssuesmithError(
                "another version of issuesmith wrote this job; upgrade every service, then retry it"
            ) from None

    @cached_property
    def _job_adapter(self) -> TypeAdapter[Job]:
        job_types: list[Any] = [PurgeData, AccessChanged, Redeliver]
        job_types += [job_type for feature in self.features for job_type in feature.job_types]
        any_job: Any = Annotated[reduce(or_, job_types), Field(discriminator="kind")]
        return TypeAdapter(any_job)


def create_job[J: InstallationJob](
    job_type: type[J], event: InstallationEvent, delivery: str, **fields: object
) -> J:
    """Create a job with `fields`, and the installation, repository and issue of `event`."""
    ids = {"delivery": delivery, "installation_id": event.installation.id, "owner": event.owner}
    if isinstance(event, RepositoryEvent):
        ids |= {"repository_id": event.repository.id, "repository": event.repository.full_name}
    if isinstance(event, IssueEvent):
        ids["number"] = event.issue.number
    return job_type.model_validate(ids | fields)
