"""Generates templates from a repository snapshot or from a GIRT instruction."""

import re
from collections.abc import Mapping
from dataclasses import replace

from issuesmith.repository.labels import find_existing_labels
from issuesmith.repository.snapshot import Snapshot
from issuesmith.templates.chooser import write_chooser_config
from issuesmith.templates.files import CONFIG_PATH, SUFFIXES, TEMPLATE_DIRECTORY, write_template
from issuesmith.templates.markdown import convert_guidance_to_comments
from issuesmith.templates.schema import Field, Format, Template
from issuesmith.templates.validation.rules import slugify
from issuesmith.templates.validation.validator import ensure_valid
from issuesmith.text.escaping import escape_markdown
from issuesmith_features.templates import pull_request
from issuesmith_features.templates.detection.project import detect_project
from issuesmith_features.templates.edits.apply import TemplateEditor
from issuesmith_features.templates.edits.field_edits import FIELD_EDITS
from issuesmith_features.templates.edits.importing import import_template
from issuesmith_features.templates.edits.parser import parse_edits
from issuesmith_features.templates.edits.request import TemplateRequest, render_marker
from issuesmith_features.templates.edits.schema import Action
from issuesmith_features.templates.improvement.pipeline import propose_improvements
from issuesmith_features.templates.planning.existing import get_decline_reason
from issuesmith_features.templates.planning.fields import PlannedField
from issuesmith_features.templates.planning.plan import Plan, build_plan
from issuesmith_features.templates.proposal import Proposal
from issuesmith_models.registry import Models
from issuesmith_models.template.checks import repeats_headline
from issuesmith_models.template.prompt import Instruction

_INSTRUCTION_PATTERN = re.compile(
    r"\?$|^(?:if [^,]+, )?(?:please )?(?:(?:briefly|clearly) )?"
    r"(?:add|attach|describe|explain|give|include|list|paste|provide|say|share|specify|tell)\b"
    r"|^(?:an? [\w ,]*(?:description|summary) of|any(?:thing)?) ",
    re.IGNORECASE,
)
_STOCK_PHRASE = re.compile(r"clear and concise|any other context", re.IGNORECASE)


def write_templates(snapshot: Snapshot, request: TemplateRequest, *, models: Models) -> Proposal:
    """Plan the forms for `snapshot`, and let the model write the generic fields' descriptions."""
    if request.improve:
        return propose_improvements(snapshot, request)
    if reason := get_decline_reason(snapshot, request):
        return Proposal(declined=reason)
    plan = build_plan(snapshot, request)
    notes = tuple(map(escape_markdown, plan.notes))
    if not plan.forms:
        return Proposal(declined=" ".join(notes))
    plan = _generate_descriptions(plan, request, models)
    files = {}
    for form in plan.forms:
        template = form if plan.format == "form" else convert_guidance_to_comments(form)
        files[form.path] = write_template(template, plan.format)
    if plan.config:
        files[CONFIG_PATH] = write_chooser_config(plan.config)
    ensure_valid(files)
    body = f"{pull_request.render_body(plan, snapshot)}\n\n{render_marker(request)}\n"
    title, changes = pull_request.render_title(plan), tuple(map(escape_markdown, plan.changes))
    return Proposal(files=files, title=title, body=body, changes=changes, notes=notes)


def _generate_descriptions(plan: Plan, request: TemplateRequest, models: Models) -> Plan:
    instructions = [
        Instruction(
            name=form.name,
            about=form.about,
            headlines=tuple(field.headline for field in form.fields if field.description_pattern),
            summary=request.text or None,
        )
        for form in plan.forms
    ]
    if not any(instruction.headlines for instruction in instructions):
        return plan
    outputs = models.template_writer.describe_fields(instructions)
    forms = (
        replace(form, fields=tuple(_apply_description(field, output) for field in form.fields))
        for form, output in zip(plan.forms, outputs, strict=True)
    )
    return replace(plan, forms=tuple(forms))


def _apply_description(field: PlannedField, descriptions: Mapping[str, str]) -> PlannedField:
    """Keep the default if the model's text is irrelevant, a stock phrase, or repeats the label."""
    description = descriptions.get(field.headline, "")
    is_usable = (
        field.description_pattern
        and _INSTRUCTION_PATTERN.search(description)
        and re.search(field.description_pattern, description, re.IGNORECASE)
        and not _STOCK_PHRASE.search(description)
        and not repeats_headline(description, field.label)
    )
    return replace(field, description=description) if is_usable else field


def write_from_instruction(
    snapshot: Snapshot, instruction: Instruction, format: Format | None, *, models: Models
) -> Proposal:
    """Generate one template with the model, keeping only labels that exist in the repository."""
    format = format or ("form" if instruction.headline_style in (None, "form") else "markdown")
    project = detect_project(snapshot)
    template = models.template_writer.write(instruction, project=project.name)
    if instruction.labels is None:
        template = replace(template, labels=find_existing_labels(template.labels, snapshot))
    template, notes = apply_summary_edits(template, instruction, snapshot)
    files = render_files(template, format)
    ensure_valid(files)
    return Proposal(files=files, notes=notes)


def render_files(template: Template, format: Format) -> dict[str, str]:
    """Render a model-generated `template`, keyed by its path."""
    fields = template.fields
    if format == "form":
        fields = tuple(map(_strip_comment_delimiters, fields))
    stem = slugify(template.name).replace("-", "_")
    stem = "issue" if stem in ("", "config") else stem
    text = write_template(replace(template, fields=fields), format)
    return {f"{TEMPLATE_DIRECTORY}/{stem}{SUFFIXES[format]}": text}


def apply_summary_edits(
    template: Template, instruction: Instruction, snapshot: Snapshot
) -> tuple[Template, tuple[str, ...]]:
    """Apply the field edits in the summary, which the model may ignore, and list the rejected."""
    edits = [
        replace(edit, kinds=())
        for edit in parse_edits(instruction.summary or "")
        if edit.action in FIELD_EDITS or edit.action == Action.UNSUPPORTED
    ]
    if not edits:
        return template, ()
    forms = {"": import_template(template)}
    editor = TemplateEditor(snapshot=snapshot, project=detect_project(snapshot), forms=forms)
    editor.apply_edits(edits)
    return editor.forms[""], tuple(map(escape_markdown, editor.rejections))


def _strip_comment_delimiters(field: Field) -> Field:
    description = re.sub(r"<!--+ ?| ?(?<!-)--+>", "", field.description)
    return replace(field, description=description.strip())
