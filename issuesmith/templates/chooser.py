"""The `config.yml` of GitHub's template chooser."""

from dataclasses import asdict, dataclass

from issuesmith.templates.values import dump_yaml, omit_empty


@dataclass(frozen=True, kw_only=True)
class ContactLink:
    name: str
    url: str
    about: str


@dataclass(frozen=True, kw_only=True)
class ChooserConfig:
    blank_issues_enabled: bool = True
    contact_links: tuple[ContactLink, ...] = ()


def write_chooser_config(config: ChooserConfig) -> str:
    links = omit_empty(contact_links=[asdict(link) for link in config.contact_links])
    return dump_yaml({"blank_issues_enabled": config.blank_issues_enabled, **links})
