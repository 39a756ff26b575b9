"""Builds a form's fields from the project profile."""

import re
from collections.abc import Iterator
from dataclasses import replace

from issuesmith.templates.schema import Field
from issuesmith_features.templates.detection.project import ProjectProfile
from issuesmith_features.templates.detection.rules import Dependency, DetectionRule
from issuesmith_features.templates.detection.signals import format_code
from issuesmith_features.templates.planning.catalog import FormDefinition
from issuesmith_features.templates.planning.fields import (
    FieldsByTopic,
    PlannedField,
    Priority,
    build_custom_field,
    build_field,
)

_MAX_COMPONENT_OPTIONS = 100
_MINIMUM_VERSION = re.compile(
    r"(?:[>~][=>] ?v?|\^)?(\d[\d.]*?)(?:(?<=\d\.\d)\.0|(?<=\d\.\d\d)\.0)?"
)


def build_form_fields(form: FormDefinition, project: ProjectProfile) -> FieldsByTopic:
    """Build the fields of `form` for `project`. Within one priority, earlier fields rank higher."""
    fields: FieldsByTopic = {}
    for field_id in form.fields:
        priority = Priority.FALLBACK if field_id == "context" else Priority.CORE
        field = build_field(field_id, project, priority)
        fields[field.topic] = field
    for field in _iter_project_fields(form, project):
        generic = fields.setdefault(field.topic, field)
        if generic.definition_id == generic.topic != field.definition_id:
            field = replace(field, required=generic.required, priority=generic.priority)
            fields[field.topic] = field
    inputs = (f for f in fields.values() if f.kind == "input" and f.priority == Priority.PROJECT)
    primary = next((field for field in inputs if field.topic not in ("part", "install")), None)
    if primary and form.customization == "setup":
        fields[primary.topic] = replace(primary, required=True)
    return {topic: customize_field(field, project) for topic, field in fields.items()}


def customize_field(field: PlannedField, project: ProjectProfile) -> PlannedField:
    """Insert the project's commands, examples and options into a catalog `field`."""
    match field.definition_id:
        case "version":
            return _customize_version(field, project)
        case "os" if len(project.platforms) == 1:
            name, example = project.platforms[0].name, project.platforms[0].example
            return replace(field, label=f"{name} version", description="", placeholder=example)
        case "os":
            return replace(field, placeholder=", ".join(p.example for p in project.platforms))
        case "logs" if option := project.verbose_option:
            hint = f"Run with `{option.value}` for details."
            return field.append_description(hint).add_evidence(option.evidence)
        case "install" if len(methods := project.install_methods) > 1:
            excerpts = ", ".join(method.evidence for method in methods[:2])
            field = field.to_dropdown([*(method.rule.name for method in methods), "Other"])
            return replace(field, evidence=(f"{len(methods)} ways to install, such as {excerpts}",))
        case "logs" if hint := project.type.rule.logs_hint:
            return field.append_description(hint).add_evidence(_describe_project_type(project))
    return field


def _iter_project_fields(form: FormDefinition, project: ProjectProfile) -> Iterator[PlannedField]:
    project_type = project.type.rule
    if form.customization in ("setup", "usage") and project_type.components and project.components:
        yield _build_component_field(project_type.components.label, project)
    if form.customization == "usage":
        for field_id in project_type.feature_fields:
            yield build_field(field_id, project).add_evidence(_describe_project_type(project))
    if form.customization == "setup":
        yield from _iter_setup_fields(project)


def _iter_setup_fields(project: ProjectProfile) -> Iterator[PlannedField]:
    project_type = project.type.rule
    traits = [(t.rule, f"the project {t.rule.name} ({t.evidence})") for t in project.traits]
    commands = [(trait.diagnostics, evidence) for trait, evidence in traits if trait.diagnostics]
    if documented := project.diagnostics_command:
        commands.insert(0, (documented.value, documented.evidence))
    for command, evidence in commands[:1]:
        field = build_field("diagnostics", project)
        yield field.append_description(f"Output of `{command}`.").add_evidence(evidence)
    yield from _iter_runtime_fields(project)
    rules: list[tuple[DetectionRule, str]] = [(project_type, _describe_project_type(project))]
    for rule, evidence in [*rules, *traits]:
        for dependency in rule.dependencies:
            if dependency.name.lower() != project.name.lower():
                yield _build_dependency_field(dependency).add_evidence(evidence)
        for field_id in rule.fields:
            if field_id != "install" or len(project.install_methods) != 1:
                yield build_field(field_id, project).add_evidence(evidence)
    if project_type.has_releases:
        yield build_field("regression", project, Priority.FALLBACK)


def _describe_project_type(project: ProjectProfile) -> str:
    return f"the project is {project.type.rule.name}" if project.type.rule.signals else ""


def _build_dependency_field(dependency: Dependency) -> PlannedField:
    output = f"Output of `{dependency.command}`." if dependency.command else ""
    description = f"{output} {dependency.hint}".strip()
    field = Field(kind="input", label=f"{dependency.name} version", description=description)
    return replace(build_custom_field(field), command=dependency.command)


def _iter_runtime_fields(project: ProjectProfile) -> Iterator[PlannedField]:
    if not project.ecosystem or any(trait.rule.bundles_runtime for trait in project.traits):
        return
    ecosystem, policy = project.ecosystem.rule, project.type.rule.runtime
    if policy == "never" or (policy == "interpreted" and ecosystem.compiled):
        return
    evidence = f"written for {ecosystem.name} ({project.ecosystem.evidence})"
    for index, runtime in enumerate(ecosystem.runtimes):
        field = _build_dependency_field(runtime)
        minimum = project.requires and _MINIMUM_VERSION.fullmatch(project.requires.value)
        if index == 0 and project.requires and minimum:
            field = replace(field, placeholder=f"{minimum[1]} or later")
            yield field.add_evidence(project.requires.evidence)
        else:
            yield field.add_evidence(evidence)


def _customize_version(field: PlannedField, project: ProjectProfile) -> PlannedField:
    project_type, command, package = project.type.rule, project.version_command, project.package
    lookup = project.ecosystem.rule.version_lookup if project.ecosystem else ""
    description, evidence = field.description, ""
    if project_type.is_dependency and lookup and package and not project.components:
        description = f"`{lookup.format(package=package.value)}` shows it."
        evidence = package.evidence
    elif command and project_type.has_executable:
        description, evidence = f"Output of `{command.value}`.", command.evidence
    elif project_type.version_hint:
        description, evidence = project_type.version_hint, _describe_project_type(project)
    label = project_type.version_label or field.label
    placeholder = project.release.value if project.release and not project.components else ""
    field = replace(field, label=label, description=description, placeholder=placeholder)
    return replace(field, required=field.required and project_type.has_releases).add_evidence(
        evidence
    )


def _build_component_field(label: str, project: ProjectProfile) -> PlannedField:
    names, field = project.components, build_field("part", project)
    if len(names) <= _MAX_COMPONENT_OPTIONS:
        field = field.to_dropdown([*names, "Other or not sure"])
    evidence = f"{len(names)} directories, such as {format_code(names[0])}"
    return replace(field, label=label, description="Which one is this about?", evidence=(evidence,))
