"""Loads the YAML detection rules for ecosystems, project types and distribution."""

from functools import cache
from importlib.resources import files
from typing import Any, Literal

from issuesmith.safe_yaml import load_yaml
from issuesmith_features.templates.detection.signals import RuleModel, Signal


class Dependency(RuleModel):
    """A dependency whose version reporters provide, and how to look it up."""

    name: str
    command: str = ""
    hint: str = ""


class Ecosystem(RuleModel):
    name: str
    manifests: tuple[str, ...]
    markers: tuple[str, ...] = ()
    suffixes: tuple[str, ...]
    compiled: bool = False
    render: str = "text"
    trace_name: str = "stack trace"
    version_lookup: str = ""
    runtimes: tuple[Dependency, ...]
    published_package: tuple[Signal, ...] = ()
    package: tuple[Signal, ...] = ()
    command_tables: tuple[Signal, ...] = ()
    command: tuple[Signal, ...] = ()
    requires: tuple[Signal, ...] = ()
    entry_points: tuple[str, ...] = ()


class DetectionRule(RuleModel):
    """The signals of a project type or trait, and the bug form fields that it adds."""

    name: str
    signals: tuple[Signal, ...]
    prerequisites: tuple[Signal, ...] = ()
    fields: tuple[str, ...] = ()
    dependencies: tuple[Dependency, ...] = ()


class Components(RuleModel):
    label: str
    path: str


class ProjectType(DetectionRule):
    """`fallback` is the id of a broader type, used when this one is uncertain."""

    id: str
    runtime: Literal["always", "interpreted", "never"] = "never"
    is_dependency: bool = False
    has_executable: bool = False
    is_content: bool = False
    has_releases: bool = True
    fallback: str = ""
    platforms: tuple[str, ...] = ("Linux", "macOS", "Windows")
    feature_fields: tuple[str, ...] = ()
    components: Components | None = None
    version_label: str = ""
    version_hint: str = ""
    logs_hint: str = ""


class Trait(DetectionRule):
    project_types: tuple[str, ...] = ()
    diagnostics: str = ""
    bundles_runtime: bool = False


class InstallMethod(RuleModel):
    name: str
    signals: tuple[Signal, ...]


class Platform(InstallMethod):
    example: str
    exclusive_signals: tuple[Signal, ...] = ()


class DetectionRules(RuleModel):
    ecosystems: tuple[Ecosystem, ...]
    project_types: tuple[ProjectType, ...]
    traits: tuple[Trait, ...]
    install_methods: tuple[InstallMethod, ...]
    platforms: tuple[Platform, ...]
    other_manifests: tuple[str, ...]
    desktop_entries: tuple[str, ...]
    portable: tuple[Signal, ...]
    usage_lines: tuple[Signal, ...]
    manual_pages: tuple[str, ...]
    guides: tuple[str, ...]
    version_commands: tuple[Signal, ...]
    version_flags: tuple[Signal, ...]
    diagnostics_commands: tuple[Signal, ...]


def load_resource(package: str, name: str) -> Any:
    return load_yaml(files(package).joinpath(f"{name}.yml").read_text(encoding="utf-8")).data


@cache
def load_detection_rules() -> DetectionRules:
    rule_lists = {
        name: load_resource(__name__, name) for name in ("ecosystems", "project_types", "traits")
    }
    return DetectionRules(**rule_lists, **load_resource(__name__, "distribution"))
