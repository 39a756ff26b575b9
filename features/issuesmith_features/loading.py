"""Loads an issue, with its repository's config and templates, for handlers and the CLI."""

from dataclasses import dataclass

from issuesmith.github.issues import get_issue
from issuesmith.github.repositories import Repo
from issuesmith.issues.schema import Issue
from issuesmith.repository.config import Config
from issuesmith.repository.templates import read_template_texts
from issuesmith.repository.tree import read_config, read_repository_tree


@dataclass(frozen=True)
class RepositorySetup:
    """`templates` are the texts of the issue templates that GitHub offers in the repository."""

    config: Config
    templates: list[str]


async def read_repository_setup(
    repo: Repo, config_model: type[Config], *, override: Config | None = None
) -> RepositorySetup:
    """Read the config and templates. `override` replaces the repository's own config file."""
    tree = await read_repository_tree(repo)
    config = await read_config(tree, config_model, own_config=override)
    return RepositorySetup(config, await read_template_texts(tree))


async def read_issue(repo: Repo, number: int) -> Issue:
    return Issue.from_api(await get_issue(repo, number), repo.info.full_name)
