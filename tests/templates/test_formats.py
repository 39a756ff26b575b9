import pytest
import yaml

from issuesmith.templates.files import is_listed, is_template_path
from issuesmith.templates.forms import read_form, write_form
from issuesmith.templates.markdown import (
    convert_guidance_to_comments,
    read_markdown,
    write_markdown,
)
from issuesmith.templates.schema import Field, Template

FORM = Template(
    name="Bug: crash",
    about="It #stops",
    title="[Bug] ",
    labels=("kind/bug", "yes"),
    fields=(
        Field(kind="markdown", description="Thanks!\nRead on."),
        Field(id="log", label="Log", description="Paste it.", render="text", required=True),
        Field(kind="dropdown", label="Proxy", options=("Yes", "y", "3.10", "1,000", "1e3")),
        Field(kind="checkboxes", label="Terms", options=("I agree",)),
    ),
)
MARKDOWN = """\
---
name: Bug
about: 'Say: what'
labels: bug, triage
---
Hello.

**What happened**
Tell us.
<!--
## In a comment
-->

## Logs
```
# in a fence
```
**Version**:
**Not** a **headline**
"""


def test_form_round_trip():
    assert read_form(write_form(FORM)) == FORM


def test_write_form_quotes_ambiguous_scalars():
    text = write_form(FORM)
    assert "name: 'Bug: crash'" in text
    assert all(f"- '{option}'" in text for option in FORM.fields[2].options)
    assert read_markdown(write_markdown(FORM)).name == "Bug: crash"


@pytest.mark.parametrize("text", [MARKDOWN, "\ufeff" + MARKDOWN.replace("\n", "\r\n")])
def test_read_markdown_parses_headlines_and_text(text):
    template = read_markdown(text)
    assert (template.about, template.labels) == ("Say: what", ("bug", "triage"))
    assert template.headlines == ("What happened", "Logs", "Version")
    assert template.headline_style == "bold"
    assert template.fields[0] == Field(kind="markdown", description="Hello.")
    assert template.fields[2].description == "```\n# in a fence\n```"
    assert read_markdown(write_markdown(template)) == template


def test_convert_guidance_to_comments():
    text = write_markdown(convert_guidance_to_comments(FORM))
    assert "### Log\n\n<!-- Paste it. -->\n\n```text\n\n```" in text
    assert "<!-- Choose from: Yes, y," in text
    assert list(yaml.safe_load(text.split("---")[1])) == "name about title labels assignees".split()


@pytest.mark.parametrize(
    "path, template, listed",
    [
        (".github/issue_template/Bug.YAML", True, True),
        (".github/ISSUE_TEMPLATE/config.yml", True, False),
        ("docs/issue_template.md", True, False),
        (".github/ISSUE_TEMPLATE", True, False),
        (".github/ISSUE_TEMPLATE/old/bug.md", False, False),
        ("src/issue_template.md", False, False),
    ],
)
def test_template_path_classification(path, template, listed):
    assert (is_template_path(path), is_listed(path)) == (template, listed)


def test_notice_checkboxes_and_type_survive_both_formats():
    notice = Field(kind="markdown", description="Read the [FAQ](https://a.test/faq).")
    checkboxes = Field(kind="checkboxes", label="Checks", options=("I searched",), required=True)
    template = Template(name="Bug report", about="A bug", type="Bug", fields=(notice, checkboxes))
    assert read_form(write_form(template)) == template
    markdown = write_markdown(convert_guidance_to_comments(template))
    assert read_markdown(markdown).type == "Bug"
    assert "<!-- Read the FAQ (https://a.test/faq). -->" in markdown
    assert "### Checks\n\n- [ ] I searched" in markdown
