"""Selects the paths that describe a project, and the few files to read."""

import heapq
import re
from collections.abc import Iterable

from issuesmith_features.templates.detection.rules import load_detection_rules
from issuesmith_features.templates.detection.signals import compile_glob

MAX_FILES = 10
MAX_DEPTH = 6
MAX_RELEVANT_PATHS = 5_000

_README = re.compile(
    r"(\.github/|docs/)?readme(\.(md|mkd|markdown|rst|txt|adoc|org))?", re.IGNORECASE
)
_SECURITY_POLICY = re.compile(r"(\.github/|docs/)?security\.(md|rst|txt|adoc)", re.IGNORECASE)
_EXCLUDED_DIRECTORY = re.compile(
    r"(^|/)(\.(?!github/|storybook/)[^/]+|node_modules|vendor|third[-_]?party|external|deps|venv"
    r"|site-packages|target|dist|_*tests?_*|testdata|spec|fixtures|e2e|bench(es|marks?)?"
    r"|examples?|samples?|demos?|playground)/",
    re.IGNORECASE,
)
# Directories that may contain the product's manifest, and directories that never do.
_PRODUCT_DIRECTORIES = ("app", "src", "source", "core", "extension")
_AUXILIARY_DIRECTORY = re.compile(
    r"(docs?|website|site|scripts|tools|ci|build|docker)/", re.IGNORECASE
)


def is_excluded_path(path: str) -> bool:
    """Return whether `path` is in a directory of dependencies, build output, tests or examples."""
    return bool(_EXCLUDED_DIRECTORY.search(path))


def filter_relevant_paths(paths: Iterable[str]) -> list[str]:
    """Return the shallowest non-excluded `paths` and their directories, ordered by depth."""
    included = (path for path in paths if "\n" not in path and not is_excluded_path(path))
    shallowest = set(heapq.nsmallest(MAX_RELEVANT_PATHS, included, key=_get_depth_key))
    directories = {
        path[: slash.end()] for path in shallowest for slash in re.finditer("/", path[:200])
    }
    return sorted(shallowest | directories, key=_get_depth_key)


def select_files(paths: Iterable[str], name: str = "") -> list[str]:
    """Select the README, manifests, guides and entry point of the repository `name`."""
    relevant_paths, names = filter_relevant_paths(paths), get_name_variants(name)
    listing = "\n".join(relevant_paths)
    rules = load_detection_rules()
    entry_points = (glob for ecosystem in rules.ecosystems for glob in ecosystem.entry_points)
    return [
        *sorted(filter(is_readme, relevant_paths), key=_rank_readme)[:1],
        *find_manifests(listing, names)[: MAX_FILES - 5],
        *match_globs(rules.guides, listing)[:2],
        *match_globs(rules.desktop_entries, listing)[:1],
        *match_globs(entry_points, listing, names)[:1],
        *match_globs(rules.manual_pages, listing, names)[:1],
    ][:MAX_FILES]


def find_manifests(listing: str, names: tuple[str, ...]) -> list[str]:
    """Find the product's manifests: in a directory of its name, at the root, or in a usual one."""
    rules = load_detection_rules()
    globs = [
        *(glob for ecosystem in rules.ecosystems for glob in ecosystem.manifests),
        *rules.other_manifests,
    ]
    name_pattern = compile_glob("{name}", names)
    paths_by_rank: dict[int, list[str]] = {0: [], 1: [], 2: [], 3: []}
    for path in match_globs(("{,*/,*/*/}" + glob for glob in globs), listing):
        directory = path.rpartition("/")[0]
        if not directory:
            paths_by_rank[1].append(path)
        elif not _AUXILIARY_DIRECTORY.match(path):
            has_project_name = name_pattern.match(directory.rpartition("/")[2])
            paths_by_rank[
                0 if has_project_name else 2 if directory.lower() in _PRODUCT_DIRECTORIES else 3
            ].append(path)
    primary = paths_by_rank[0] + paths_by_rank[1] + paths_by_rank[2]
    has_package = any(not path.endswith("Dockerfile") for path in primary)
    return primary if has_package else primary + paths_by_rank[3][:3]


def match_globs(globs: Iterable[str], listing: str, names: tuple[str, ...] = ()) -> list[str]:
    matches = (match[0] for glob in globs for match in compile_glob(glob, names).finditer(listing))
    return list(dict.fromkeys(matches))


def get_name_variants(full_name: str) -> tuple[str, ...]:
    """Return the name with and without language affixes: `python-left.js` and `left`."""
    name = full_name.rpartition("/")[2]
    base_name = re.sub(
        r"^(python|py|go|node|rust|nvim|vim)-|[.-](js|rs|py|go|nvim|vim|el|jl)$", "", name
    )
    return tuple(filter(None, dict.fromkeys((name, base_name))))


def is_readme(path: str) -> bool:
    return bool(_README.fullmatch(path))


def has_security_policy(paths: Iterable[str]) -> bool:
    return any(_SECURITY_POLICY.fullmatch(path) for path in paths)


def _rank_readme(readme: str) -> tuple[bool, bool]:
    """Rank an extensionless `README` last: it is often a stub that Automake requires."""
    return "/" in readme, "." not in readme


def _get_depth_key(path: str) -> tuple[int, str]:
    return path.rstrip("/").count("/"), path
