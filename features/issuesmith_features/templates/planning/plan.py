"""Plans a repository's templates and their fields."""

from collections import defaultdict
from dataclasses import dataclass

from issuesmith.repository.labels import select_labels
from issuesmith.repository.snapshot import Snapshot
from issuesmith.templates.chooser import ChooserConfig
from issuesmith.templates.files import SUFFIXES, TEMPLATE_DIRECTORY
from issuesmith.templates.schema import Format
from issuesmith_features.templates.detection.project import ProjectProfile
from issuesmith_features.templates.detection.signals import format_code
from issuesmith_features.templates.edits.apply import TemplateEditor
from issuesmith_features.templates.edits.parser import parse_edits
from issuesmith_features.templates.edits.project_type import detect_requested_project
from issuesmith_features.templates.edits.request import TemplateRequest, list_requests
from issuesmith_features.templates.edits.schema import Action
from issuesmith_features.templates.history import read_history
from issuesmith_features.templates.planning import existing
from issuesmith_features.templates.planning.catalog import FormDefinition, load_forms
from issuesmith_features.templates.planning.fields import PlannedForm
from issuesmith_features.templates.planning.guidance import build_chooser_config, build_notice
from issuesmith_features.templates.planning.history_fields import (
    add_fields_from_history,
    find_additional_forms,
    find_issue_type,
    find_title_prefix,
)
from issuesmith_features.templates.planning.layout import select_fields
from issuesmith_features.templates.planning.project_fields import build_form_fields

MAX_ADDITIONAL_FORMS = 2


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The planned forms. `changes` are the latest request's, and `notes` list rejected edits."""

    project: ProjectProfile
    format: Format
    forms: tuple[PlannedForm, ...]
    config: ChooserConfig | None
    changes: tuple[str, ...]
    notes: tuple[str, ...]


def build_plan(snapshot: Snapshot, request: TemplateRequest) -> Plan:
    """Plan the forms that `request` selects, customized for `snapshot`, with its edits applied."""
    project = detect_requested_project(snapshot, request)
    format, history = request.format or "form", read_history(snapshot.history)
    notes, forms = [], {}
    for kind, definition in _select_forms(snapshot, request).items():
        form = definition.for_content() if project.type.rule.is_content else definition
        if path := existing.find_template(form, snapshot):
            name = form.name.lower()
            notes.append(f"{format_code(path)} is already this repository's {name} template.")
            continue
        fields = add_fields_from_history(build_form_fields(form, project), form, project, history)
        forms[kind] = PlannedForm(
            path=f"{TEMPLATE_DIRECTORY}/{form.file}{SUFFIXES[format]}",
            name=form.name,
            about=form.about.format(name=project.name),
            title=find_title_prefix(kind, snapshot.history),
            type=find_issue_type(kind, snapshot.history),
            labels=select_labels(form.name_patterns, snapshot),
            fields=(build_notice(form, project), *select_fields(fields.values())),
            evidence=form.evidence,
        )
    config = build_chooser_config(snapshot, project)
    editor = TemplateEditor(snapshot=snapshot, project=project, forms=forms, config=config)
    editor.apply_requests(request)
    return Plan(
        project=project,
        format=format,
        forms=tuple(editor.forms.values()),
        config=editor.config,
        changes=tuple(dict.fromkeys(editor.changes)),
        notes=tuple(dict.fromkeys(notes + editor.rejections)),
    )


def _select_forms(snapshot: Snapshot, request: TemplateRequest) -> dict[str, FormDefinition]:
    """Return the requested forms by kind, plus the default ones if the first request named none."""
    requests, forms = list_requests(request), {}
    if not requests[0].kinds and not existing.list_templates(snapshot):
        additional = find_additional_forms(snapshot.history)
        if snapshot.has_discussions:  # A contact link replaces the question form.
            additional.pop("question", None)
        forms = {kind: load_forms()[kind] for kind in ("bug", "feature")}
        forms.update(list(additional.items())[:MAX_ADDITIONAL_FORMS])
    for revision in requests:
        kinds: dict[Action, list[str]] = defaultdict(list)
        for edit in parse_edits(revision.text):
            kinds[edit.action] += [kind for kind in edit.kinds if kind in forms | load_forms()]
        requested = [*revision.kinds, *kinds[Action.ADD_FORM], *kinds[Action.KEEP_ONLY_FORMS]]
        forms |= {kind: load_forms()[kind] for kind in requested if kind not in forms}
        excluded = set(kinds[Action.DROP_FORM])
        if revision.only or kinds[Action.KEEP_ONLY_FORMS]:
            excluded |= forms.keys() - requested
        forms = {kind: forms[kind] for kind in forms if kind not in excluded} or forms
    return forms
