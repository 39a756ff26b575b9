"""Renders the pull request's title and body."""

from issuesmith.repository.snapshot import Snapshot
from issuesmith.templates.chooser import ChooserConfig
from issuesmith.templates.files import CONFIG_PATH
from issuesmith.templates.markdown import strip_links
from issuesmith.templates.schema import Format
from issuesmith.text.escaping import as_code, escape_markdown
from issuesmith.text.redaction import redact_secrets
from issuesmith_features.templates.planning.fields import PlannedField, PlannedForm
from issuesmith_features.templates.planning.plan import Plan

_INSTRUCTIONS = """\
### What you can do

- **Merge** it, and GitHub offers the templates on the next new issue.
- **Revise** it with a comment such as `/generate-template ask for the GPU model`, \
`/generate-template drop the logs` or `/generate-template --format markdown`. \
You can also push to this branch: your commits are never overwritten.
- **Close** it to say no. It will not be opened again unless someone asks for it."""


def render_title(plan: Plan) -> str:
    """Return the pull request's title, as plain text."""
    if len(plan.forms) == 1:
        return f"Add an issue template: {redact_secrets(plan.forms[0].name).lower()}"
    return "Add issue templates"


def render_body(plan: Plan, snapshot: Snapshot) -> str:
    """Render the pull request's description, as Markdown."""
    sections = [
        _render_introduction(plan, snapshot),
        *(_render_form(form, plan.format) for form in plan.forms),
    ]
    if plan.config:
        sections.append(_render_config(plan.config))
    if plan.notes:
        sections.append(
            "### Not done\n\n" + "\n".join(f"- {escape_markdown(note)}" for note in plan.notes)
        )
    return "\n\n".join([*sections, _INSTRUCTIONS])


def _render_introduction(plan: Plan, snapshot: Snapshot) -> str:
    project = plan.project
    history_clause = (
        f" and its {len(snapshot.history)} latest issues" if len(snapshot.history) > 1 else ""
    )
    text = (
        f"This adds {'a template' if len(plan.forms) == 1 else 'templates'} for new issues, "
        f"fitted to this repository's files{history_clause}. No existing file changes."
    )
    if not project.type.rule.signals:
        return f"{text} The kind of project is not clear, so the questions are general."
    evidence = f": {project.type.evidence}" if project.type.evidence else ""
    sentence = f"{project.name} looks like {project.type.rule.name}{evidence}."
    return f"{text} {escape_markdown(sentence)}"


def _render_form(form: PlannedForm, format: Format) -> str:
    summary = f"`{form.path}`."
    if labels := " and ".join(map(as_code, form.labels)):
        summary += f" New issues get the label{'s' * (len(form.labels) > 1)} {labels}."
    if form.title:
        summary += f" Titles start with {as_code(form.title.strip())}."
    if form.type:
        summary += f" The issue type is {as_code(form.type)}."
    if form.evidence:
        summary += f" {form.evidence}."
    header = "| Field | What the reporter reads | Why it is here |\n|---|---|---|"
    rows = "\n".join(_render_row(field, format) for field in form.fields)
    return f"### {escape_markdown(form.name)}\n\n{escape_markdown(summary)}\n\n{header}\n{rows}"


def _render_row(field: PlannedField, format: Format) -> str:
    label = f"**{_render_cell(field.label or 'Notice')}**" + " (required)" * (
        field.required and format == "form"
    )
    choices = ("One of: " if field.kind == "dropdown" else "") + ", ".join(field.options)
    lines = (line[2:] for line in field.value.splitlines())
    guidance = _render_cell(strip_links(field.description), choices, *lines)
    return f"| {label} | {guidance} | {_render_cell(*field.evidence) or 'standard'} |"


def _render_config(config: ChooserConfig) -> str:
    blank_issues = (
        "keeps blank issues on" if config.blank_issues_enabled else "turns blank issues off"
    )
    links = [
        f"- {escape_markdown(f'{link.name}: {as_code(link.url)}')}" for link in config.contact_links
    ]
    summary = f"`{CONFIG_PATH}` {blank_issues}{', and adds these links:' if links else '.'}"
    return "\n".join(["### The chooser\n", summary, *([""] if links else []), *links])


def _render_cell(*lines: str) -> str:
    return "<br>".join(escape_markdown(line, in_table=True) for line in lines if line)
