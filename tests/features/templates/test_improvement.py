import pytest

from issuesmith.templates.files import TEMPLATE_DIRECTORY, read_template
from issuesmith_features.templates.edits.request import TemplateRequest, parse_request
from issuesmith_features.templates.improvement.pipeline import propose_improvements
from tests.support.snapshots import build_snapshot

MARKDOWN_PATH, FORM_PATH = (f"{TEMPLATE_DIRECTORY}/bug.{suffix}" for suffix in ("md", "yml"))
MARKDOWN = """\
---
name: Bug report
about: Something broke
labels: bug
---
<!-- Thanks for helping.

- Search first. -->

**What broke**
Tell us in your own words.

**To Reproduce**
1. Go to '...'
2. Click on '....'
3. Scroll down to '....'
4. See error

**Smartphone (please complete the following information):**
 - Device: [e.g. iPhone6]
 - Version [e.g. 22]

**Output**
```shell
```

**Checks**
- [ ] I read the manual
"""
FORM = """\
# Maintained by the triage team.
name: Bug report
description: Something broke
body:
- type: textarea
  attributes:
    label: "Steps, logs and how you installed it"  # Keep this short.
    description: |
      Include your OS, shell and Python version.

# The most common question.
- type: dropdown
  attributes: {label: Channel, options: [Stable, Beta], default: 1}
projects: [acme/1]
"""


def improve_templates(templates, arguments=""):
    request = parse_request(f"--improve {arguments}")
    return propose_improvements(build_snapshot(templates=templates), request)


def test_markdown_becomes_form_with_own_wording_and_fitting_questions():
    proposal = improve_templates({MARKDOWN_PATH: MARKDOWN})
    form = read_template(FORM_PATH, proposal.files[FORM_PATH])
    fields = {field.label: field for field in form.fields}
    assert (proposal.deleted_paths, form.labels) == ((MARKDOWN_PATH,), ("bug",))
    assert fields[""].description == "Thanks for helping.\n\n- Search first."
    assert fields["What broke"].description == "Tell us in your own words."
    assert (fields["Output"].render, fields["Checks"].options) == ("shell", ("I read the manual",))
    assert "Lantern version" in fields
    assert not any(text in proposal.files[FORM_PATH] for text in ("iPhone", "Click on"))


def test_system_report_covers_version_questions():
    proposal = improve_templates({MARKDOWN_PATH: MARKDOWN.replace("**Output**", "**System info**")})
    assert "Lantern version" not in proposal.files[FORM_PATH]


def test_edited_stock_section_is_preserved():
    proposal = improve_templates({MARKDOWN_PATH: MARKDOWN.replace("iPhone6", "Termux on a Pixel")})
    assert "Termux on a Pixel" in proposal.files[FORM_PATH]


def test_markdown_format_keeps_file():
    proposal = improve_templates({MARKDOWN_PATH: MARKDOWN}, "--format markdown")
    assert (list(proposal.files), proposal.deleted_paths) == ([MARKDOWN_PATH], ())
    assert "**Lantern version**\n<!-- " in proposal.files[MARKDOWN_PATH]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_form_keeps_every_original_line(line_end):
    source = FORM.replace("\n", line_end)
    proposal = improve_templates({FORM_PATH: source}, "ask for the proxy; prefix titles with [Bug]")
    lines = iter(proposal.files[FORM_PATH].splitlines(keepends=True))
    assert all(line in lines for line in source.splitlines(keepends=True))
    form = read_template(FORM_PATH, proposal.files[FORM_PATH])
    assert (form.title, "Proxy" in form.headlines) == ("[Bug] ", True)


def test_edited_element_keeps_unmodelled_attributes():
    text = improve_templates({FORM_PATH: FORM}, "make the channel required").files[FORM_PATH]
    assert "    default: 1\n  validations:\n    required: true\n" in text


@pytest.mark.parametrize(
    "templates, expected_reason",
    [({}, "no templates"), ({FORM_PATH: ""}, "was skipped"), ({FORM_PATH: "name: A"}, "skipped")],
)
def test_unusable_templates_decline_proposal(templates, expected_reason):
    assert expected_reason in improve_templates(templates).declined


def test_improve_does_not_replace_pull_request_that_adds_templates():
    request = TemplateRequest(improve=True, earlier=(TemplateRequest(kinds=("docs",)),))
    snapshot = build_snapshot(templates={MARKDOWN_PATH: MARKDOWN})
    assert "--reset" in propose_improvements(snapshot, request).declined
