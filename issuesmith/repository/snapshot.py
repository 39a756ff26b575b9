"""The repository data that template planning reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field

MAX_FILE_BYTES = 200_000
MAX_HISTORY_ISSUES = 200


@dataclass(frozen=True)
class PastComment:
    """A comment. `association` is `author_association`, or None if the source has no authors."""

    body: str
    association: str | None = None
    by_reporter: bool = False


@dataclass(frozen=True, kw_only=True)
class PastIssue:
    """An issue with its comments, excluding those of bots."""

    title: str
    body: str = ""
    labels: tuple[str, ...] = ()
    type: str = ""
    comments: tuple[PastComment, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """A repository's metadata, paths, selected files and recent issues.

    `paths` may be a subset of a large tree; directories end in a slash. `templates` maps the
    repository's template paths to their text, and `inherited_templates` lists those of the owner's
    `.github` repository. `labels` is None if unknown.
    """

    name: str
    description: str = ""
    url: str = ""
    topics: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    labels: tuple[str, ...] | None = None
    has_discussions: bool = False
    has_security_policy: bool = False
    history: tuple[PastIssue, ...] = ()
    templates: Mapping[str, str] = field(default_factory=dict)
    inherited_templates: tuple[str, ...] = ()
