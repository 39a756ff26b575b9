"""The data model of an issue template, shared by YAML forms and Markdown templates."""

from dataclasses import dataclass
from typing import Literal

Format = Literal["form", "markdown"]
FieldKind = Literal["markdown", "input", "textarea", "dropdown", "checkboxes", "upload"]
HeadlineStyle = Literal["#", "##", "###", "####", "#####", "######", "bold"]


@dataclass(frozen=True, kw_only=True)
class Field:
    """A form element, or a Markdown heading (`label`) with its text (`description`).

    Static text, such as a notice before the first heading, has the kind `markdown` and no label.
    For `checkboxes`, `required` applies to every option.
    """

    label: str = ""
    description: str = ""
    kind: FieldKind = "textarea"
    id: str = ""
    placeholder: str = ""
    value: str = ""
    render: str = ""
    options: tuple[str, ...] = ()
    multiple: bool = False
    required: bool = False

    @property
    def text(self) -> str:
        """The Markdown text under the heading."""
        bullet = "- [ ] " if self.kind == "checkboxes" else "- "
        options = "\n".join(bullet + option for option in self.options)
        parts = (self.description or self.placeholder, options, self.value)
        return "\n\n".join(part for part in parts if part)


@dataclass(frozen=True, kw_only=True)
class Template:
    """An issue template. `about` is a form's `description`, and `type` the issue type."""

    name: str = ""
    about: str = ""
    title: str = ""
    type: str = ""
    labels: tuple[str, ...] = ()
    assignees: tuple[str, ...] = ()
    fields: tuple[Field, ...] = ()
    headline_style: HeadlineStyle = "###"

    @property
    def headlines(self) -> tuple[str, ...]:
        return tuple(field.label for field in self.fields if field.label)
