"""Applies edits to planned forms, and records each change and each rejected edit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from issuesmith.repository.snapshot import Snapshot
from issuesmith.templates.chooser import ChooserConfig
from issuesmith.text.escaping import as_code
from issuesmith_features.templates.detection.project import ProjectProfile
from issuesmith_features.templates.edits import lookup
from issuesmith_features.templates.edits.changes import (
    describe_chooser_changes,
    describe_form_changes,
)
from issuesmith_features.templates.edits.field_edits import FIELD_EDITS
from issuesmith_features.templates.edits.header_edits import (
    CHOOSER_ACTIONS,
    edit_chooser,
    edit_header,
)
from issuesmith_features.templates.edits.parser import parse_edits
from issuesmith_features.templates.edits.project_type import resolve_project_type
from issuesmith_features.templates.edits.request import TemplateRequest, list_requests
from issuesmith_features.templates.edits.schema import ALL_FORMS, Action, Edit, EditRejectedError
from issuesmith_features.templates.planning.catalog import find_kind, load_forms
from issuesmith_features.templates.planning.fields import PlannedForm

_PER_FIELD_ACTIONS = frozenset(
    {
        Action.ADD_FIELD,
        Action.REQUIRE_FIELD,
        Action.RELAX_FIELD,
        Action.DROP_FIELD,
        Action.KEEP_FIELD,
    }
)
_MAX_COURTESY_WORDS = 4
_UNSUPPORTED_REASON = "it is not an edit that issuesmith recognizes; reword it, or edit the file"


@dataclass(kw_only=True)
class TemplateEditor:
    """The forms by kind and the chooser after the edits so far. Messages are unescaped Markdown."""

    snapshot: Snapshot
    project: ProjectProfile
    forms: dict[str, PlannedForm]
    config: ChooserConfig | None = None
    has_fixed_forms: bool = False
    changes: list[str] = field(default_factory=list)
    rejections: list[str] = field(default_factory=list)

    def apply_requests(self, request: TemplateRequest) -> None:
        """Replay the earlier requests, then apply `request`, whose changes alone are recorded."""
        for revision in list_requests(request):
            self.changes.clear()
            self.apply_edits(parse_edits(revision.text), revision.kinds)

    def apply_edits(self, edits: Iterable[Edit], default_kinds: Sequence[str] = ()) -> None:
        """Apply `edits` in order. A rejected edit, or field of a list, changes nothing."""
        for edit in edits:
            is_list = edit.action in _PER_FIELD_ACTIONS and len(edit.fields) > 1
            for item in _split_field_list(edit) if is_list else [edit]:
                try:
                    self._apply_edit(item, default_kinds)
                except EditRejectedError as error:
                    self.rejections.append(f"{as_code(item.clause)} changed nothing: {error}.")

    def _apply_edit(self, edit: Edit, default_kinds: Sequence[str]) -> None:
        match edit.action:
            case Action.UNSUPPORTED:
                raise EditRejectedError(_UNSUPPORTED_REASON)
            case Action.COMMENT:
                if len(edit.clause.split()) > _MAX_COURTESY_WORDS:
                    raise EditRejectedError("it reads as a remark")
            case Action.SET_PROJECT_TYPE:  # The planner has applied it.
                self.changes.append(f"The project counts as {resolve_project_type(edit).name}.")
            case Action.ADD_FORM | Action.DROP_FORM | Action.KEEP_ONLY_FORMS:
                self._check_form_selection(edit)
            case action if action in CHOOSER_ACTIONS:
                before, self.config = self.config, edit_chooser(self.config, edit)
                assert before is not None
                changes = describe_chooser_changes(before, self.config)
                self._record_changes([f"Chooser: {change}." for change in changes], edit)
            case _:
                self._edit_forms(edit, self._resolve_kinds(edit, default_kinds))

    def _check_form_selection(self, edit: Edit) -> None:
        """Report on an edit that the planner has applied by selecting the forms."""
        if self.has_fixed_forms:
            raise EditRejectedError("`--improve` neither adds nor removes a template")
        if not edit.kinds or not set(edit.kinds) <= {*load_forms(), *self.forms}:
            raise EditRejectedError(f"the kinds are {', '.join(map(as_code, load_forms()))}")
        if edit.action == Action.DROP_FORM and set(edit.kinds) >= self.forms.keys():
            raise EditRejectedError("a pull request needs at least one template")
        self.changes.append(
            f"Templates: {', '.join(as_code(f.name) for f in self.forms.values())}."
        )

    def _edit_forms(self, edit: Edit, kinds: Sequence[str]) -> None:
        """Apply `edit` to each of `kinds`. It is rejected only if every one of them rejects it."""
        changes, errors = [], []
        for kind in kinds:
            try:
                form = self._edit_form(kind, edit)
            except EditRejectedError as error:
                errors.append(error)
            else:
                changes += [
                    f"{form.name}: {c}." for c in describe_form_changes(self.forms[kind], form)
                ]
                self.forms[kind] = form
        if len(errors) == len(kinds):
            raise errors[0] if errors else EditRejectedError("there is no template to change")
        self._record_changes(changes, edit)

    def _edit_form(self, kind: str, edit: Edit) -> PlannedForm:
        if (form := self.forms.get(kind)) is None:
            raise EditRejectedError(f"there is no {as_code(kind)} template to change")
        if edit.action not in FIELD_EDITS:
            form = edit_header(form, edit, self.snapshot)
            if any(form.name == other.name for k, other in self.forms.items() if k != kind):
                raise EditRejectedError("another template has that name")
            return form
        fields = FIELD_EDITS[edit.action](list(form.fields), edit, self.project)
        if all(item.kind == "markdown" for item in fields):
            raise EditRejectedError("a form needs at least one field")
        return replace(form, fields=tuple(fields))

    def _record_changes(self, changes: Sequence[str], edit: Edit) -> None:
        if not changes and edit.action != Action.KEEP_FIELD:
            raise EditRejectedError("that is already the case")
        self.changes += changes

    def _resolve_kinds(self, edit: Edit, default_kinds: Sequence[str]) -> Sequence[str]:
        """Use the named kinds, else the first form that has the edit's fields, else the first."""
        if ALL_FORMS in edit.kinds:
            return list(self.forms)
        if kinds := edit.kinds or default_kinds:
            return kinds
        if edit.action in (Action.ADD_LABEL, Action.SET_LABELS, Action.SET_TITLE_PREFIX):
            implied = [find_kind(value.strip("[]:` ")) for value in edit.values]
            if kinds := [kind for kind in implied if kind and kind in self.forms][:1]:
                return kinds
        names = (*edit.fields, *edit.anchors)
        is_global = edit.has_keyword("forms", "templates") or any(
            map(lookup.is_all_fields, edit.fields)
        )
        is_global |= edit.action in (Action.REMOVE_LABEL, Action.REMOVE_TITLE_PREFIX)
        is_global |= edit.action in (Action.ADD_LABEL, Action.ADD_ASSIGNEE) and edit.has_keyword(
            "issues", "issue"
        )
        if is_global:
            return list(self.forms)
        with_fields = [
            kind
            for kind, form in self.forms.items()
            if edit.action != Action.ADD_FIELD
            and all(lookup.find_field(lookup.expand_merged_fields(form.fields), n) for n in names)
        ]
        topics = set(map(lookup.find_catalog_topic, names))
        with_topic = [
            k for k in self.forms if k in load_forms() and topics & {*load_forms()[k].fields}
        ]
        return [*with_fields, *with_topic, *self.forms][:1]


def _split_field_list(edit: Edit) -> list[Edit]:
    """Return an edit per field. Options belong to the last field of the list."""
    return [
        replace(edit, clause=name, fields=(name,), options=edit.options * (name == edit.fields[-1]))
        for name in edit.fields
    ]
