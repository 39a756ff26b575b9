"""Builds what reporters read before a form's fields: contact links and the opening notice."""

from issuesmith.repository.snapshot import Snapshot
from issuesmith.templates.chooser import ChooserConfig, ContactLink
from issuesmith.templates.files import is_in_template_directory
from issuesmith_features.templates.detection.project import ProjectProfile
from issuesmith_features.templates.planning.catalog import FormDefinition
from issuesmith_features.templates.planning.fields import PlannedField, Priority

NOTICE = "notice"

_LINK_DESCRIPTIONS = {
    "documentation": "Read how to set up and use {name}.",
    "discussions": "Ask for help, or discuss an idea, in GitHub Discussions.",
    "forum": "Ask the community for help with {name}.",
    "chat": "Ask a question, or chat with the community.",
    "security": "Do not open a public issue. The security policy says how to report one.",
}


def build_chooser_config(snapshot: Snapshot, project: ProjectProfile) -> ChooserConfig | None:
    """Build `config.yml`, or return None if the template directory already has files."""
    if any(map(is_in_template_directory, snapshot.templates)):
        return None
    contact_links = (
        ContactLink(name=link.name, url=link.url, about=about.format(name=project.name))
        for category, about in _LINK_DESCRIPTIONS.items()
        if (link := project.links.get(category))
    )
    return ChooserConfig(contact_links=tuple(contact_links))


def build_notice(form: FormDefinition, project: ProjectProfile) -> PlannedField:
    """Build the notice that asks to search first and, for a defect, to try the latest release."""

    def format_link(text: str, category: str) -> str:
        return f"[{text}]({link.url})" if (link := project.links.get(category)) else text

    steps = [format_link("search the existing issues", "issues")]
    if form.customization in ("setup", "version") and (guide := project.links.get("faq")):
        steps.append(f"read the [{guide.name}]({guide.url})")
    if form.customization == "setup" and project.type.rule.has_releases:
        steps.append(
            f"check that it still happens in the {format_link('latest version', 'releases')}"
        )
    request = " and ".join(filter(None, (", ".join(steps[:-1]), steps[-1])))
    return PlannedField(
        kind="markdown",
        description=f"Before you open an issue, please {request}.",
        topic=NOTICE,
        priority=Priority.CORE,
    )
