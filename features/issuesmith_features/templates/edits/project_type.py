"""Resolves a request's name for the project type, such as "Android app", to a detection rule."""

from contextlib import suppress

from issuesmith.repository.snapshot import Snapshot
from issuesmith_features.templates.detection.project import ProjectProfile, detect_project
from issuesmith_features.templates.detection.project_type import score_signals
from issuesmith_features.templates.detection.rules import ProjectType, load_detection_rules
from issuesmith_features.templates.detection.sources import build_sources
from issuesmith_features.templates.edits.parser import parse_edits
from issuesmith_features.templates.edits.request import TemplateRequest, list_requests
from issuesmith_features.templates.edits.schema import (
    Action,
    Edit,
    EditRejectedError,
    get_single_argument,
)

# Names that neither a type's own name nor its signals cover.
_ALIASES = {
    "browser-library": ("component library", "ui library", "frontend library"),
    "desktop-app": ("electron app", "gui", "mac app", "macos app", "windows app"),
    "library": ("package", "gem"),
    "mobile-library": ("react native library", "android library", "ios library", "flutter plugin"),
    "server": ("api", "backend", "daemon"),
    "web-app": ("website", "frontend"),
}


def resolve_project_type(edit: Edit) -> ProjectType:
    """Return the type whose id, name or signals match the edit. Raises EditRejectedError."""
    phrase = get_single_argument(edit.values, "kind of project").lower()
    rules = {rule.id: rule for rule in load_detection_rules().project_types if rule.signals}
    scores = score_signals(build_sources(Snapshot(name="project", description=f"A {phrase}.")))
    words = set(phrase.replace("-", " ").split())
    for type_id, rule in rules.items():
        names = [type_id, rule.name.lower().removeprefix("an ").removeprefix("a ")]
        names += _ALIASES.get(type_id, ())
        name_words = (set(name.replace("-", " ").split()) for name in names)
        scores[type_id] += max(2 * len(name) ** 2 * (name <= words) for name in name_words)
    best = max(rules, key=scores.__getitem__)
    if scores[best] <= 0:
        raise EditRejectedError("that kind of project is unknown; try `library` or `web app`")
    return rules[best]


def detect_requested_project(snapshot: Snapshot, request: TemplateRequest) -> ProjectProfile:
    """Detect the project, with the type of the last valid SET_PROJECT_TYPE edit, if any."""
    type_id = None
    for edit in (e for revision in list_requests(request) for e in parse_edits(revision.text)):
        if edit.action == Action.SET_PROJECT_TYPE:
            with suppress(EditRejectedError):
                type_id = resolve_project_type(edit).id
    return detect_project(snapshot, type_id)
