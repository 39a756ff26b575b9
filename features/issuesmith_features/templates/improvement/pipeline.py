"""Builds the pull request that improves a repository's existing templates."""

from dataclasses import replace
from pathlib import PurePosixPath

from issuesmith.repository.snapshot import MAX_FILE_BYTES, Snapshot
from issuesmith.safe_yaml import YamlError
from issuesmith.templates.files import SUFFIXES, get_format, read_template, write_template
from issuesmith.templates.markdown import convert_guidance_to_comments
from issuesmith.templates.schema import Format, Template
from issuesmith.templates.validation.validator import validate_files
from issuesmith.text.escaping import as_code, escape_markdown
from issuesmith_features.templates.detection.project import ProjectProfile
from issuesmith_features.templates.edits.apply import TemplateEditor
from issuesmith_features.templates.edits.changes import describe_form_changes
from issuesmith_features.templates.edits.importing import import_template
from issuesmith_features.templates.edits.project_type import detect_requested_project
from issuesmith_features.templates.edits.request import (
    TemplateRequest,
    list_requests,
    render_marker,
)
from issuesmith_features.templates.history import read_history
from issuesmith_features.templates.improvement.conversion import convert_to_form
from issuesmith_features.templates.improvement.patching import patch_form
from issuesmith_features.templates.improvement.questions import (
    add_missing_questions,
    remove_stock_questions,
)
from issuesmith_features.templates.planning import existing
from issuesmith_features.templates.planning.catalog import load_forms
from issuesmith_features.templates.planning.fields import PlannedForm
from issuesmith_features.templates.planning.history_fields import add_fields_from_history
from issuesmith_features.templates.planning.project_fields import build_form_fields
from issuesmith_features.templates.proposal import Proposal, render_edit_report

_INTRODUCTION = (
    "This proposes changes to the existing issue templates, and keeps their wording. Revise it "
    "with a comment such as `/generate-template drop the logs`, or close it to say no."
)


def propose_improvements(snapshot: Snapshot, request: TemplateRequest) -> Proposal:
    """Convert Markdown templates to forms, fit the bug report's questions, and apply the edits."""
    if not all(earlier.improve for earlier in request.earlier):
        return Proposal(
            declined="The open pull request adds templates. Add `--reset` to replace it."
        )
    if not existing.list_templates(snapshot):
        return Proposal(declined="This repository has no templates of its own to improve.")
    project = detect_requested_project(snapshot, request)
    originals, notes = _import_forms(snapshot, request)
    forms = {
        kind: _fit_questions(form, snapshot, project) if kind == "bug" else form
        for kind, form in originals.items()
    }
    editor = TemplateEditor(snapshot=snapshot, project=project, forms=forms, has_fixed_forms=True)
    editor.apply_requests(request)
    notes += editor.rejections
    files, deleted_paths, changes = {}, [], []
    for kind, form in editor.forms.items():
        path, original = form.path, originals[kind]
        source_path = (
            kind
            if kind in snapshot.templates
            else existing.find_template(load_forms()[kind], snapshot)
        )
        assert source_path is not None
        form_changes = [*describe_form_changes(original, form)]
        if path != source_path:
            form_changes.insert(
                0, f"converted {as_code(PurePosixPath(source_path).name)} to a form"
            )
        if not form_changes:
            continue
        text = _write_form(snapshot.templates[source_path], source_path, original, form)
        if diagnostics := validate_files({path: text}):
            notes.append(
                f"{as_code(source_path)} would be invalid: {diagnostics[path][0].message}."
            )
            continue
        files[path] = text
        deleted_paths += [source_path] * (path != source_path)
        changes += [f"{form.name}: {change}." for change in form_changes]
    proposal = Proposal(
        files=files,
        deleted_paths=tuple(deleted_paths),
        title="Improve the issue templates",
        changes=tuple(map(escape_markdown, changes)),
        notes=tuple(map(escape_markdown, dict.fromkeys(notes))),
    )
    report = render_edit_report(proposal)
    if not files:
        return Proposal(declined="\n\n".join(["There is no change to propose.", *report]))
    return replace(
        proposal, body="\n\n".join([_INTRODUCTION, *report, render_marker(request)]) + "\n"
    )


def _import_forms(
    snapshot: Snapshot, request: TemplateRequest
) -> tuple[dict[str, PlannedForm], list[str]]:
    """Return the selected templates by kind, or else by path, and notes on the skipped ones."""
    kinds = {
        existing.find_template(form, snapshot): kind
        for kind, form in reversed(load_forms().items())
    }
    selected_kinds = list_requests(request)[0].kinds
    paths = sorted(existing.list_templates(snapshot), key=lambda path: kinds.get(path) != "bug")
    forms, notes = {}, []
    for path in (path for path in paths if not selected_kinds or kinds.get(path) in selected_kinds):
        try:
            forms[kinds.get(path, path)] = _import_form(path, snapshot, request.format or "form")
        except YamlError as error:
            notes.append(f"{as_code(path)} was skipped: {error.diagnostic.message}.")
    return forms, notes


def _import_form(path: str, snapshot: Snapshot, format: Format) -> PlannedForm:
    """Raise YamlError for a file that cannot be rewritten without losing content."""
    source = snapshot.templates[path]
    if not source or len(source.encode()) >= MAX_FILE_BYTES or "\ufffd" in source:
        raise YamlError(1, "it is empty, too large, not UTF-8 or was not read")
    template = read_template(path, source)
    if get_format(path) == "form":
        for diagnostic in validate_files({path: source}).get(path, ()):
            raise YamlError(diagnostic.line, diagnostic.message)
        form = import_template(template, path)
        patch_form(source, form, form)  # Rejects a layout that cannot be patched.
        return form
    if format == "markdown":
        return import_template(template, path)
    form_path = str(PurePosixPath(path).with_suffix(SUFFIXES["form"]))
    if form_path.lower() in map(str.lower, snapshot.templates):
        raise YamlError(1, "a form has the same file name")
    return import_template(convert_to_form(template), form_path)


def _fit_questions(form: PlannedForm, snapshot: Snapshot, project: ProjectProfile) -> PlannedForm:
    if project.type.rule.is_content:
        return remove_stock_questions(form, ())
    definition, history = load_forms()["bug"], read_history(snapshot.history)
    fields = add_fields_from_history(
        build_form_fields(definition, project), definition, project, history
    )
    planned = list(fields.values())
    return add_missing_questions(remove_stock_questions(form, planned), planned)


def _write_form(source: str, source_path: str, original: PlannedForm, form: PlannedForm) -> str:
    if get_format(source_path) == "form":
        return patch_form(source, original, form)
    if get_format(form.path) == "form":
        return write_template(form, "form")
    own_topics = {field.topic for field in original.fields}
    pairs = zip(form.fields, convert_guidance_to_comments(form).fields, strict=True)
    fields = tuple(field if field.topic in own_topics else commented for field, commented in pairs)
    template: Template = form
    return write_template(replace(template, fields=fields), "markdown")
