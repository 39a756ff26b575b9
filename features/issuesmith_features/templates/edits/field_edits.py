"""Edits of a form's fields. Each returns the new fields, or raises EditRejectedError."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from issuesmith.templates.schema import Field, FieldKind
from issuesmith.templates.validation.rules import slugify
from issuesmith_features.templates.detection.project import ProjectProfile
from issuesmith_features.templates.edits import lookup, wording
from issuesmith_features.templates.edits.field_list import (
    Fields,
    get_catalog_position,
    insert_field,
    remove_field,
    substitute_field,
)
from issuesmith_features.templates.edits.schema import (
    Action,
    Edit,
    EditRejectedError,
    get_single_argument,
)
from issuesmith_features.templates.planning.fields import (
    REQUESTED,
    PlannedField,
    Priority,
    build_custom_field,
    build_field,
)
from issuesmith_features.templates.planning.project_fields import customize_field

REQUIRED_KEYWORDS = ("required", "mandatory", "compulsory", "obligatory")
MAX_CHECKBOX_LENGTH = 200
_NUMBERS = {"two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "seven": "7"}
_LONG_ANSWER = re.compile(
    r"^(how|why|what)\b|\b(logs?|output|files?|config\w*|code|steps|dump|trace|details|list"
    r"|description|examples?|query|schema|data)\b|\w\.(ya?ml|json|toml|ini|conf|xml)$",
    re.IGNORECASE,
)
_INCOMPLETE_NAME = re.compile(
    r"whether|if|what|which|how|to|of|for|they\b.*|(.+ )?(an?|the|and|or)"
)
_YES_OR_NO = re.compile(r"(whether|if) (?!.* or )", re.IGNORECASE)


def add_field(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    """Add the field unless it exists, and set its options and `required` flag if `edit` does."""
    name = get_single_argument(edit.fields, "field")
    if lookup.is_all_fields(name):
        return _set_all_required(fields, edit, required=True)
    is_required = edit.action == Action.REQUIRE_FIELD or edit.has_keyword(*REQUIRED_KEYWORDS)
    find = lookup.find_field if is_required or edit.options else lookup.find_exact_field
    if (field := find(lookup.expand_merged_fields(fields), name)) not in fields:
        fields = remove_field(fields, field) if field else fields
        field = field or _create_field(name, project)
        field = replace(field, priority=Priority.REQUEST, required=False).add_evidence(REQUESTED)
        fields = insert_field(fields, field, edit, get_catalog_position(fields, field))
    assert field is not None
    updated = replace(
        field, required=is_required or (field.required and not edit.has_keyword("optional"))
    )
    if edit.has_keyword("dropdown") and not (edit.options or field.options):
        raise EditRejectedError("a dropdown needs its options, as in `ask for X: A, B or C`")
    # "Logs (stdout or stderr)" must remain a textarea.
    if edit.options and (field.kind != "textarea" or field.definition_id == "other"):
        options = edit.options[0].split("/") if len(edit.options) == 1 else edit.options
        updated = replace(_set_options(updated, options), description="", description_pattern="")
        updated = replace(updated, multiple=edit.has_keyword("multi-select"))
    return substitute_field(fields, field, updated)


def relax_field(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    if all(map(lookup.is_all_fields, edit.fields)) and (edit.fields or edit.anchors):
        return _set_all_required(fields, edit, required=False)
    field = _get_target(fields, edit)
    return substitute_field(fields, field, replace(field, required=False))


def drop_field(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    if any(map(lookup.is_all_fields, edit.fields)):
        return []
    return remove_field(fields, _get_target(fields, edit))


def keep_field(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    _get_target(fields, edit)
    return fields


def keep_only_fields(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    for name in edit.fields:
        if not lookup.find_field(fields, name):
            fields = add_field(fields, replace(edit, fields=(name,), keywords=frozenset()), project)
    retained_fields = [lookup.get_field(fields, name) for name in edit.fields]
    return [field for field in fields if field in retained_fields or field.kind == "markdown"]


def replace_field(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    name = get_single_argument(edit.anchors, "field to replace")
    replaced = lookup.get_field(lookup.expand_merged_fields(fields), name)
    return add_field(remove_field(fields, replaced), replace(edit, anchors=()), project)


def rename_field(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    label = wording.check_label(wording.capitalize_text(get_single_argument(edit.values, "label")))
    field = _get_target(fields, edit)
    if any(slugify(other.label) == slugify(label) for other in fields if other != field):
        raise EditRejectedError("another field has that label")
    return substitute_field(fields, field, replace(field, label=label))


def set_description(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    text = wording.format_sentence(get_single_argument(edit.texts, "text"), edit.clause)
    fields, field = _get_standalone_target(fields, edit, project)
    base = field if edit.action == Action.EXTEND_DESCRIPTION else replace(field, description="")
    return substitute_field(fields, field, base.append_description(text))


def set_placeholder(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    fields, field = _get_standalone_target(fields, edit, project)
    if field.kind not in ("input", "textarea"):
        raise EditRejectedError("only a text field has a placeholder")
    placeholder = get_single_argument(edit.values, "placeholder").strip("`")
    return substitute_field(fields, field, replace(field, placeholder=placeholder))


def add_options(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    fields, field = _get_standalone_target(fields, edit, project)
    if field.kind != "dropdown" or not edit.options:
        raise EditRejectedError("that is not a dropdown; list every option: `ask for X: A, B or C`")
    existing = [option.lower() for option in field.options]
    added = [wording.check_plain_text(o) for o in edit.options if o.lower() not in existing]
    index = len(existing) - existing[-1].startswith("other")
    options = (*field.options[:index], *added, *field.options[index:])
    return substitute_field(fields, field, field.to_dropdown(options))


def remove_options(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    removed = {option.lower() for option in edit.options}
    expanded = lookup.expand_merged_fields(fields)
    candidates = [_get_target(fields, edit)] if edit.fields else expanded
    matches = [f for f in candidates if removed and removed <= set(map(str.lower, f.options))]
    if len(matches) != 1 or len(matches[0].options) == len(removed):
        raise EditRejectedError("it must name some, but not all, of one dropdown's options")
    options = tuple(option for option in matches[0].options if option.lower() not in removed)
    return substitute_field(fields, matches[0], replace(matches[0], options=options))


def move_fields(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    previous_field = None
    for name in edit.fields:
        fields, field = _get_standalone_target(fields, replace(edit, fields=(name,)), project)
        step = edit.has_keyword("down", "lower") - edit.has_keyword("up", "higher")
        default_index = max(fields.index(field) + step, 0) if step else None
        fields = remove_field(fields, field)
        if previous_field is None:
            fields = insert_field(fields, field, edit, default_index)
        else:
            fields.insert(fields.index(previous_field) + 1, field)
        previous_field = field
    return fields


def swap_fields(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    if len(names := (*edit.fields, *edit.anchors)) != 2:
        raise EditRejectedError("it needs two fields to swap")
    first, second = (lookup.get_field(fields, name) for name in names)
    return [{first: second, second: first}.get(field, field) for field in fields]


def shorten_form(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    """Remove optional fields that were not requested, least important first."""
    inputs = [field for field in fields if field.kind != "markdown"]
    optional = [f for f in inputs if not f.required and REQUESTED not in f.evidence]
    ranked = sorted(optional, key=lambda field: field.priority)[::-1]
    count = len(ranked) if edit.has_keyword("optional", "required") else (len(ranked) + 1) // 2
    if edit.values:
        limit = _NUMBERS.get(edit.values[0].lower(), edit.values[0])
        if not limit.isdecimal() or (count := max(len(inputs) - int(limit), 0)) > len(ranked):
            raise EditRejectedError("too few fields are optional; name the fields to drop")
    return [field for field in fields if field not in ranked[:count]]


def add_checkboxes(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    """Add each statement to the requested checklist with the same `required` flag, or a new one."""
    if not edit.texts:
        raise EditRejectedError("it needs the checkbox's text; put that in quotes")
    statements = [
        text
        if wording.is_quoted(text, edit.clause)
        else wording.capitalize_text(
            wording.replace_pronouns(re.sub(r"^(whether|if) ", "", text), "I")
        )
        for text in edit.texts
    ]
    existing = {slugify(option) for field in fields for option in field.options}
    options = {
        slugify(text): wording.check_plain_text(text, MAX_CHECKBOX_LENGTH)
        for text in statements
        if slugify(text) not in existing
    }
    is_required = not edit.has_keyword("optional") and any(
        word.startswith(("confirm", "acknowledg", "requir", "must", "force", *REQUIRED_KEYWORDS))
        for word in edit.keywords
    )
    label = "Checklist" if is_required else "Optional checks"
    if checklist := next(
        (f for f in fields if f.kind == "checkboxes" and f.id == slugify(label)), None
    ):
        updated = replace(checklist, options=(*checklist.options, *options.values()))
        return substitute_field(fields, checklist, updated)
    field = Field(
        kind="checkboxes", label=label, options=tuple(options.values()), required=is_required
    )
    planned = build_custom_field(field, Priority.REQUEST).add_evidence(REQUESTED)
    return insert_field(fields, planned, edit, len(fields)) if options else fields


def add_notice(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    text = wording.format_sentence(get_single_argument(edit.texts, "text"), edit.clause)
    if any(field.description == text for field in fields):
        return fields
    notice = PlannedField(
        kind="markdown", description=text, topic=slugify(edit.texts[0]), evidence=(REQUESTED,)
    )
    return insert_field(fields, notice, edit, 0)


def remove_notice(fields: Fields, edit: Edit, project: ProjectProfile) -> Fields:
    notices = [field for field in fields if field.kind == "markdown"]
    if not notices:
        raise EditRejectedError("the form has no notice")
    return remove_field(fields, notices[0])


def _get_target(fields: Fields, edit: Edit) -> PlannedField:
    name = get_single_argument(edit.fields, "field")
    expanded = lookup.expand_merged_fields(fields)
    return lookup.find_field(expanded, name) or lookup.get_field(expanded, name.removesuffix("s"))


def _get_standalone_target(
    fields: Fields, edit: Edit, project: ProjectProfile
) -> tuple[Fields, PlannedField]:
    """Return the fields and the target, which is extracted if it is an Environment line."""
    if (field := _get_target(fields, edit)) not in fields:
        fields = remove_field(fields, field)
        fields.insert(get_catalog_position(fields, field), field := replace(field, required=False))
    return fields, field


def _create_field(name: str, project: ProjectProfile) -> PlannedField:
    if _INCOMPLETE_NAME.fullmatch(name):
        raise EditRejectedError("it names no field")
    label = wording.format_label(name)
    if topic := lookup.find_catalog_topic(name):
        field = customize_field(build_field(topic, project, Priority.REQUEST), project)
        # Keep the requester's wording, such as "GPU model".
        is_specific = field.kind != "textarea" and re.fullmatch(r"\S+ \S+|.+ and .+", name)
        return replace(field, label=label) if is_specific else field
    field = build_custom_field(Field(label=wording.check_label(label)), Priority.REQUEST)
    if _YES_OR_NO.match(name):
        return field.to_dropdown(("Yes", "No", "Not sure"))
    if re.search(r"^output of |` output$", name, re.IGNORECASE):
        return replace(field, render="text")
    # The model's description is accepted if it contains every word of the label.
    pattern = "".join(rf"(?=.*\b{word})" for word in re.findall(r"\w{3,}", name))
    kind: FieldKind = "textarea" if _LONG_ANSWER.search(name) else "input"
    return replace(field, kind=kind, description_pattern=pattern, headline=field.label)


def _set_options(field: PlannedField, options: Sequence[str]) -> PlannedField:
    dropdown = field.to_dropdown(wording.check_plain_text(option.strip()) for option in options)
    if len(dropdown.options) < 2:
        raise EditRejectedError("a dropdown needs two options or more")
    return dropdown


def _set_all_required(fields: Fields, edit: Edit, *, required: bool) -> Fields:
    """Set `required` on every field, and its opposite on those in `edit.anchors`."""
    if required and edit.action != Action.REQUIRE_FIELD:
        raise EditRejectedError("it names no field")
    exceptions = [lookup.find_field(fields, name) for name in edit.anchors]
    return [
        f if f.kind == "markdown" else replace(f, required=required != (f in exceptions))
        for f in fields
    ]


FIELD_EDITS: dict[Action, Callable[[Fields, Edit, ProjectProfile], Fields]] = {
    Action.ADD_FIELD: add_field,
    Action.REQUIRE_FIELD: add_field,
    Action.RELAX_FIELD: relax_field,
    Action.DROP_FIELD: drop_field,
    Action.KEEP_FIELD: keep_field,
    Action.KEEP_ONLY_FIELDS: keep_only_fields,
    Action.REPLACE_FIELD: replace_field,
    Action.RENAME_FIELD: rename_field,
    Action.SET_DESCRIPTION: set_description,
    Action.EXTEND_DESCRIPTION: set_description,
    Action.SET_PLACEHOLDER: set_placeholder,
    Action.ADD_OPTION: add_options,
    Action.REMOVE_OPTION: remove_options,
    Action.MOVE_FIELD: move_fields,
    Action.SWAP_FIELDS: swap_fields,
    Action.SHORTEN_FORM: shorten_form,
    Action.ADD_CHECKBOX: add_checkboxes,
    Action.ADD_NOTICE: add_notice,
    Action.REMOVE_NOTICE: remove_notice,
}
