"""Derives fields, additional forms, title prefixes and types from the issue history."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from issuesmith.repository.labels import normalize_label
from issuesmith.repository.snapshot import PastIssue
from issuesmith.templates.schema import Field
from issuesmith_features.templates.detection.project import ProjectProfile
from issuesmith_features.templates.history import MIN_ISSUE_COUNT, History
from issuesmith_features.templates.planning import catalog
from issuesmith_features.templates.planning.catalog import FormDefinition
from issuesmith_features.templates.planning.fields import (
    FieldsByTopic,
    PlannedField,
    Priority,
    build_custom_field,
    build_field,
)
from issuesmith_features.templates.planning.project_fields import customize_field

_MIN_KIND_COUNT, _MIN_KIND_SHARE = 8, 0.05
_TITLE_TAG = re.compile(r"\W{0,3}([a-z ]{3,20}?) ?[\]):]", re.IGNORECASE)
_TITLE_PREFIX = re.compile(r"\[([A-Za-z ]{3,20})\]:?|([A-Za-z ]{3,20}):")
_MIN_PREFIX_SHARE = 0.3


def add_fields_from_history(
    fields: FieldsByTopic, form: FormDefinition, project: ProjectProfile, history: History
) -> FieldsByTopic:
    """Add history evidence to `fields`, and frequently requested fields to a setup form."""
    is_setup_form, first_setup_index = (
        form.customization == "setup",
        catalog.get_field_index("version"),
    )
    updated: FieldsByTopic = {}
    for count, field in sorted(_count_requested_fields(project, history), key=lambda p: -p[0]):
        if field.topic in updated or count < MIN_ISSUE_COUNT:
            continue
        evidence = f"asked for in {count} of {history.issue_count} issues"
        if existing := fields.get(field.topic):
            priority = min(existing.priority, Priority.HISTORY)
            updated[field.topic] = replace(existing, priority=priority).add_evidence(evidence)
        elif is_setup_form and catalog.get_field_index(field.definition_id) > first_setup_index:
            updated[field.topic] = customize_field(field, project).add_evidence(evidence)
    return updated | {topic: field for topic, field in fields.items() if topic not in updated}


def find_additional_forms(issues: tuple[PastIssue, ...]) -> dict[str, FormDefinition]:
    """Return the forms of frequent kinds other than bugs and features, most frequent first."""
    forms = {}
    for kind, count in Counter(map(_classify_past_issue, issues)).most_common():
        if kind is None or kind in ("bug", "feature"):
            continue
        form = catalog.load_forms().get(kind) or _build_request_form(kind)
        if form.from_history and count >= max(_MIN_KIND_COUNT, _MIN_KIND_SHARE * len(issues)):
            evidence = f"{count} of {len(issues)} recent issues are of this kind"
            forms[kind] = form.model_copy(update={"evidence": evidence})
    return forms


def _classify_past_issue(issue: PastIssue) -> str | None:
    """Classify by labels, then by title. A tag such as `model request` is a kind of its own."""
    title_tag, forms = _TITLE_TAG.match(issue.title), catalog.load_forms()
    tags = [*map(normalize_label, issue.labels), *([title_tag[1].lower()] if title_tag else [])]
    tag_kinds = set(map(catalog.find_kind, tags))
    by_label = (kind for kind in forms if kind in tag_kinds)
    by_request = (t for t in tags if re.fullmatch(r"(?!pull|change)[a-z]{3,20} request", t))
    by_title = (k for k in forms if re.search(forms[k].title_pattern or "(?!)", issue.title, re.I))
    return next(chain(by_label, by_request, by_title), None)


def _build_request_form(kind: str) -> FormDefinition:
    subject = kind.removesuffix(" request")
    return FormDefinition(
        file=f"{subject}_request",
        name=kind.capitalize(),
        about=f"Ask for {{name}} to support another {subject}",
        name_patterns=(kind,),
        fields=("addition", "reason"),
    )


def _count_requested_fields(
    project: ProjectProfile, history: History
) -> Iterator[tuple[int, PlannedField]]:
    for command, count in history.count_commands().items():
        if not re.search(r"version$|-V$", command):
            field = Field(label=f"Output of `{command}`", render="text")
            yield count, build_custom_field(field, Priority.HISTORY)
    project_names = {project.name.lower(), *re.findall(r"\w+", project.name.lower())}
    dependency_patterns = ["(?!)"]
    for subject, count in history.count_subjects().items():
        name = subject.lower().removesuffix(" version")
        if name in project_names or catalog.find_topic(subject):
            continue
        field = Field(kind="input", label=subject, description="Which one do you use?")
        yield count, build_custom_field(field, Priority.HISTORY)
        dependency_patterns.append(rf"versions? of \W?{re.escape(name)}|{re.escape(name)} version")
    for field_id, definition in catalog.load_fields().items():
        patterns = [definition.request_pattern] if definition.request_pattern else []
        if definition.name_pattern and definition.match_name_in_history:
            patterns.append(f"(?<![a-z])(?:{definition.name_pattern})(?![a-z])")
        if patterns:
            ignore_pattern = "|".join(dependency_patterns[:50]) if field_id == "version" else "(?!)"
            count = history.count_requests("|".join(patterns), ignore_pattern=ignore_pattern)
            yield count, build_field(field_id, project, Priority.HISTORY)


def find_title_prefix(kind: str, issues: Sequence[PastIssue]) -> str:
    """Return the usual title prefix of `kind`, such as `[Bug]: `, if titles commonly have one."""
    matches = [m for issue in issues if (m := _TITLE_PREFIX.match(issue.title))]
    tagged = [(m[0], tag_kind) for m in matches if (tag_kind := catalog.find_kind(m[1] or m[2]))]
    if len(tagged) < _MIN_PREFIX_SHARE * len(issues):
        return ""
    prefix = _find_most_common(prefix for prefix, tag_kind in tagged if tag_kind == kind)
    return prefix and f"{prefix} "


def find_issue_type(kind: str, issues: Sequence[PastIssue]) -> str:
    """Return the issue type that `issues` commonly use for `kind`."""
    names = (issue.type for issue in issues if issue.type)
    return _find_most_common(
        name for name in names if catalog.find_kind(normalize_label(name)) == kind
    )


def _find_most_common(values: Iterable[str]) -> str:
    counts = Counter(values).most_common(1)
    return counts[0][0] if counts and counts[0][1] >= MIN_ISSUE_COUNT else ""
