"""The typed edit that a clause of a request is parsed into."""

from dataclasses import dataclass
from enum import StrEnum, auto

ALL_FORMS = "all"


class Action(StrEnum):
    ADD_FIELD = auto()
    KEEP_FIELD = auto()
    KEEP_ONLY_FIELDS = auto()
    REQUIRE_FIELD = auto()
    RELAX_FIELD = auto()
    DROP_FIELD = auto()
    REPLACE_FIELD = auto()
    RENAME_FIELD = auto()
    SET_DESCRIPTION = auto()
    EXTEND_DESCRIPTION = auto()
    SET_PLACEHOLDER = auto()
    ADD_OPTION = auto()
    REMOVE_OPTION = auto()
    MOVE_FIELD = auto()
    SWAP_FIELDS = auto()
    SHORTEN_FORM = auto()
    ADD_CHECKBOX = auto()
    ADD_NOTICE = auto()
    REMOVE_NOTICE = auto()
    ADD_LINK = auto()
    REMOVE_LINK = auto()
    ADD_LABEL = auto()
    SET_LABELS = auto()
    REMOVE_LABEL = auto()
    ADD_ASSIGNEE = auto()
    SET_TITLE_PREFIX = auto()
    REMOVE_TITLE_PREFIX = auto()
    DISABLE_BLANK_ISSUES = auto()
    ENABLE_BLANK_ISSUES = auto()
    SET_PROJECT_TYPE = auto()
    ADD_FORM = auto()
    DROP_FORM = auto()
    KEEP_ONLY_FORMS = auto()
    RENAME_FORM = auto()
    COMMENT = auto()
    UNSUPPORTED = auto()


@dataclass(frozen=True, kw_only=True)
class Edit:
    """An edit. Every argument is a substring of `clause`, or of the previous clause for "it".

    `fields` name the fields to change, and `anchors` those that they are placed next to, replace
    or exclude. `values` are names, labels or prefixes, and `texts` are sentences. `kinds` are the
    target forms, if named. `keywords` are the words outside the arguments, such as "required".
    """

    action: Action
    clause: str
    fields: tuple[str, ...] = ()
    anchors: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    urls: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    keywords: frozenset[str] = frozenset()

    def has_keyword(self, *words: str) -> bool:
        return not self.keywords.isdisjoint(words)


class EditRejectedError(Exception):
    """An edit cannot be applied. The message completes "... changed nothing: "."""


def get_single_argument(arguments: tuple[str, ...], name: str) -> str:
    """Return the only item of `arguments`. Raises EditRejectedError."""
    if len(arguments) != 1:
        raise EditRejectedError(f"it needs one {name}; put that in quotes")
    return arguments[0]
