"""Template paths, and the reader and writer for each format."""

import re

from issuesmith.templates.forms import read_form, write_form
from issuesmith.templates.markdown import read_markdown, write_markdown
from issuesmith.templates.schema import Format, Template

TEMPLATE_DIRECTORY = ".github/ISSUE_TEMPLATE"
CONFIG_PATH = f"{TEMPLATE_DIRECTORY}/config.yml"
SUFFIXES: dict[Format, str] = {"form": ".yml", "markdown": ".md"}

_TEMPLATE_PATH = re.compile(
    r"(\.github/|docs/)?issue_template(\.md|\.txt|/[^/]+\.(md|ya?ml))?", re.IGNORECASE
)


def is_template_path(path: str) -> bool:
    """Return whether `path` is a template, a `config.yml` or a legacy single template."""
    return bool(_TEMPLATE_PATH.fullmatch(path))


def is_in_template_directory(path: str) -> bool:
    return path.lower().startswith(f"{TEMPLATE_DIRECTORY.lower()}/")


def is_config(path: str) -> bool:
    return path.lower().rpartition("/")[2] in ("config.yml", "config.yaml")


def is_listed(path: str) -> bool:
    """Return whether GitHub's template chooser can list the file at `path`."""
    return is_in_template_directory(path) and is_template_path(path) and not is_config(path)


def get_format(path: str) -> Format:
    return "form" if path.lower().endswith((".yml", ".yaml")) else "markdown"


def read_template(path: str, text: str) -> Template:
    """Parse `text` in the format of `path`. Raises YamlError."""
    return read_form(text) if get_format(path) == "form" else read_markdown(text)


def write_template(template: Template, format: Format) -> str:
    return write_form(template) if format == "form" else write_markdown(template)
