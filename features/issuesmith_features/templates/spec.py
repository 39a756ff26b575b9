"""The templates feature's config section, jobs, routes and `/generate-template`."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from issuesmith.github.events import InstallationEvent, PullRequestEvent
from issuesmith.jobs import CommandJob, InstallationJob, IssueJob, RepositoryJob
from issuesmith.repository.config import ConfigSection, ModeSetting, normalize_keyword
from issuesmith.templates.schema import Format
from issuesmith_features.feature import Feature, Route, SlashCommand, create_job

TEMPLATE_BRANCH = "issuesmith/issue-templates"
# If one event adds more, each repository is deferred until its next new issue.
MAX_REPOSITORIES_AT_ONCE = 5


class TemplateOptions(ConfigSection):
    """The pull request with issue templates."""

    mode: ModeSetting = Field(
        default="auto",
        description="auto: where there are no templates, and on /generate-template. "
        "command: on /generate-template. off: never.",
    )
    format: Annotated[Format, BeforeValidator(normalize_keyword)] = Field(
        default="form", description="form: YAML issue forms. markdown: Markdown templates."
    )


class OfferTemplates(RepositoryJob):
    """Open the automatic pull request, if the repository qualifies."""

    is_slow = True

    kind: Literal["offer_templates"] = "offer_templates"

    @property
    def lock_key(self) -> str:
        return f"{self.repository_id}:templates"


class TemplateCommand(CommandJob):
    is_slow = True

    kind: Literal["template_command"] = "template_command"

    @property
    def lock_key(self) -> str:
        return f"{self.repository_id}:templates"


class PullRequestClosed(IssueJob):
    """A bot's pull request from the template branch was merged or closed."""

    kind: Literal["pull_request_merged", "pull_request_closed"]
    author: str


class DeferRepositories(InstallationJob):
    """Defer each repository's pull request until its next new issue."""

    is_urgent = True

    kind: Literal["hold_repositories"] = "hold_repositories"
    repository_ids: tuple[int, ...]
    """Empty if GitHub did not list them. Then the whole installation is deferred."""


def _route_repositories(event: InstallationEvent, delivery: str) -> Iterator[InstallationJob]:
    repositories = event.repositories or event.repositories_added
    is_unlisted = event.action == "created" and event.repositories is None
    if is_unlisted or len(repositories) > MAX_REPOSITORIES_AT_ONCE:
        repository_ids = [repository.id for repository in repositories]
        yield create_job(DeferRepositories, event, delivery, repository_ids=repository_ids)
        return
    for repository in repositories:
        fields = {"repository_id": repository.id, "repository": repository.full_name}
        yield create_job(OfferTemplates, event, delivery, **fields)


def _route_pull_request(event: PullRequestEvent, delivery: str) -> Iterator[InstallationJob]:
    pull = event.pull_request
    if pull.head.ref.startswith(TEMPLATE_BRANCH) and pull.user and pull.user.is_bot:
        kind = "pull_request_merged" if pull.merged else "pull_request_closed"
        fields = {"kind": kind, "number": pull.number, "author": pull.user.login}
        yield create_job(PullRequestClosed, event, delivery, **fields)


TEMPLATES = Feature(
    package="issuesmith_features.templates",
    config_sections={"templates": TemplateOptions},
    job_types=(OfferTemplates, TemplateCommand, PullRequestClosed, DeferRepositories),
    routes=(
        Route("installation", ("created",), InstallationEvent, _route_repositories),
        Route("installation_repositories", ("added",), InstallationEvent, _route_repositories),
        Route("pull_request", ("closed",), PullRequestEvent, _route_pull_request),
    ),
    commands=(SlashCommand("generate-template", TemplateCommand, takes_arguments=True),),
)
