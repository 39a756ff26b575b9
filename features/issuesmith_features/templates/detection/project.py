"""Detects a repository's project type, ecosystem, traits and commands."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from issuesmith.repository.snapshot import Snapshot
from issuesmith_features.templates.detection import commands, readme
from issuesmith_features.templates.detection.links import ProjectLink, detect_links
from issuesmith_features.templates.detection.project_type import (
    classify_project,
    select_project_type,
)
from issuesmith_features.templates.detection.rules import (
    Ecosystem,
    InstallMethod,
    Platform,
    ProjectType,
    Trait,
    load_detection_rules,
)
from issuesmith_features.templates.detection.signals import (
    Signal,
    SignalMatch,
    SignalSources,
    format_code,
)
from issuesmith_features.templates.detection.sources import build_sources
from issuesmith_features.templates.snapshot.file_selection import match_globs

_MIN_TRAIT_WEIGHT = 3
_COMPONENT_NAME = re.compile(
    r"(?!example|(.*[-_])?(docs?|website|playground|demo|tests?|tsconfig|config|internal|scripts"
    r"|platform_interface)$)\w[\w.-]{0,50}"
)
_MAX_NAME_LENGTH = 214  # npm's limit.
_GENERIC_NAMES = frozenset(
    {"android", "api", "app", "backend", "book", "charts", "cli", "client", "core", "desktop"}
    | {"docs", "firmware", "frontend", "ios", "mobile", "sdk", "server", "web", "website"}
    | {"helm", "v2", "v3"}
    | {"browser-extension", "chrome-extension", "extension", "firefox-extension", "manifests"}
)
_RELEASE = Signal(
    file="{pyproject.toml,package.json,Cargo.toml,pubspec.yaml,Project.toml,DESCRIPTION}",
    text=r"""^(?:[ \t]{0,4}")?version"? ?[:=] ?["']?((?!0\.0\.0)\d+\.\d+\.\d+)""",
)
# A browser extension's `package.json` often describes only its build tools.
_EXTENSION_RELEASE = Signal(file="manifest.json", text=_RELEASE.text)


@dataclass(frozen=True)
class Detection[T]:
    """A rule that matches the repository, with Markdown evidence."""

    rule: T
    evidence: str


@dataclass(frozen=True, kw_only=True)
class ProjectProfile:
    """`package` is the published package. `confidence` is the probability of `type`."""

    name: str
    type: Detection[ProjectType]
    confidence: float
    ecosystem: Detection[Ecosystem] | None
    traits: tuple[Detection[Trait], ...]
    package: SignalMatch | None
    release: SignalMatch | None
    requires: SignalMatch | None
    version_command: SignalMatch | None
    diagnostics_command: SignalMatch | None
    verbose_option: SignalMatch | None
    install_methods: tuple[Detection[InstallMethod], ...]
    platforms: tuple[Platform, ...]
    components: tuple[str, ...]
    links: Mapping[str, ProjectLink]


def detect_project(snapshot: Snapshot, type_id: str | None = None) -> ProjectProfile:
    """Detect the profile of `snapshot`. `type_id` overrides the classified project type."""
    rules, sources = load_detection_rules(), build_sources(snapshot)
    ecosystem = _detect_ecosystem(sources)
    probabilities = {type_id: 1.0} if type_id else classify_project(sources)
    project_type, confidence = select_project_type(probabilities)
    declared = sources.find(ecosystem.rule.package) if ecosystem else None
    declared = declared if declared and len(declared.value) <= _MAX_NAME_LENGTH else None
    executables = commands.detect_executables(sources, ecosystem.rule if ecosystem else None)
    package = _detect_published_package(sources, ecosystem.rule, declared) if ecosystem else None
    aliases = [_get_package_alias(declared)] if declared else []
    sources = replace(sources, names=tuple(dict.fromkeys((*aliases, *executables, *sources.names))))
    evidence = sources.score(project_type.signals)[1]
    # The contributing guide describes development setup, not installation.
    guides = {p: text for p, text in sources.guides.items() if "contributing" not in p.lower()}
    return ProjectProfile(
        name=_get_display_name(snapshot.name, "\n".join(sources.about.values()), declared),
        type=Detection(project_type, evidence or (declared.evidence if declared else "")),
        confidence=confidence,
        ecosystem=ecosystem,
        traits=_detect_traits(sources, project_type),
        package=package,
        release=sources.find([_EXTENSION_RELEASE, *([_RELEASE] if declared else [])]),
        requires=sources.find(ecosystem.rule.requires) if ecosystem else None,
        version_command=commands.detect_version_command(sources, executables),
        diagnostics_command=commands.detect_diagnostics_command(sources),
        verbose_option=commands.detect_verbose_option(sources),
        install_methods=tuple(
            Detection(method, match.evidence)
            for method in rules.install_methods
            if (match := replace(sources, guides=guides).find(method.signals))
        ),
        platforms=_detect_platforms(sources, project_type),
        components=_detect_components(sources, project_type),
        links=detect_links(snapshot, sources),
    )


def _get_package_alias(package: SignalMatch) -> str:
    return re.sub(r"/v\d+$", "", package.value).rpartition("/")[2]


def _get_display_name(full_name: str, about: str, package: SignalMatch | None) -> str:
    """Prefix a generic name with the owner, and replace a directory name with the package's."""
    owner, _, name = full_name.rpartition("/")
    alias = _get_package_alias(package) if package else ""
    if not owner and alias and not re.search(rf"\b{re.escape(name)}\b", about, re.IGNORECASE):
        name = alias
    if owner and name.lower() in _GENERIC_NAMES:
        return f"{readme.find_spelling(owner, about)} {readme.find_spelling(name, about)}"
    # `serde-rs/json` is known as `serde_json`.
    return readme.find_spelling(alias if alias.endswith(f"_{name}") else name, about)


def _detect_ecosystem(sources: SignalSources) -> Detection[Ecosystem] | None:
    """Select the ecosystem by its manifest and its share of the source files."""
    ecosystems = load_detection_rules().ecosystems
    source_paths = (path for path in sources.listing.split("\n") if path not in sources.manifests)
    counts = Counter(path.rpartition(".")[2].lower() for path in source_paths if "." in path)
    total = sum(counts[suffix] for suffix in {s for e in ecosystems for s in e.suffixes})
    manifests = "\n".join(sources.manifests)
    scores: list[tuple[float, Detection[Ecosystem]]] = []
    for ecosystem in ecosystems:
        paths = match_globs(("**/" + glob for glob in ecosystem.manifests), manifests)
        paths += match_globs(ecosystem.markers, sources.listing)
        suffix = max(ecosystem.suffixes, key=counts.__getitem__)
        # The smoothing keeps a few scripts from outweighing a manifest.
        share = sum(counts[s] for s in ecosystem.suffixes) / (total + 3)
        package = sources.find(ecosystem.package) if paths else None
        has_name = package and sources.names[-1].lower() in package.value.lower().replace("_", "-")
        evidence = format_code(paths[0]) if paths else f"its `.{suffix}` files"
        weight = share * (4 if paths else 2.5) + 2 * bool(paths) + bool(has_name)
        scores.append((weight, Detection(ecosystem, evidence)))
    weight, best = max(scores, key=lambda pair: pair[0])
    return best if weight > 0.6 else None


def _detect_traits(
    sources: SignalSources, project_type: ProjectType
) -> tuple[Detection[Trait], ...]:
    traits = []
    for trait in load_detection_rules().traits:
        if project_type.id in (trait.project_types or [project_type.id]):
            weight, evidence = sources.score(trait.signals, trait.prerequisites)
            if weight >= _MIN_TRAIT_WEIGHT:
                traits.append(Detection(trait, evidence))
    return tuple(traits)


def _detect_components(sources: SignalSources, project_type: ProjectType) -> tuple[str, ...]:
    globs = [project_type.components.path] if project_type.components else []
    names = [manifest.split("/")[-2] for manifest in match_globs(globs, sources.listing)]
    valid_names = sorted({name for name in names if _COMPONENT_NAME.fullmatch(name)})
    return tuple(valid_names) if len(valid_names) > 1 else ()


def _detect_published_package(
    sources: SignalSources, ecosystem: Ecosystem, declared: SignalMatch | None
) -> SignalMatch | None:
    """Prefer the name that the README installs: a manifest's name may never be published."""
    if not ecosystem.published_package:
        return declared
    for names in ((declared.value,) if declared else (), sources.names):
        if published := replace(sources, names=names).find(ecosystem.published_package):
            return published
    return None


def _detect_platforms(sources: SignalSources, project_type: ProjectType) -> tuple[Platform, ...]:
    """Return the only platform that the project can run on, or else those that it mentions."""
    platforms = [p for p in load_detection_rules().platforms if p.name in project_type.platforms]
    exclusive = tuple(p for p in platforms if sources.find(p.exclusive_signals))
    is_portable = project_type.runtime != "never" or sources.find(load_detection_rules().portable)
    if len(exclusive) == 1 and not is_portable:
        return exclusive
    mentioned = tuple(platform for platform in platforms if sources.find(platform.signals))
    return mentioned if len(mentioned) > 1 else tuple(platforms)
