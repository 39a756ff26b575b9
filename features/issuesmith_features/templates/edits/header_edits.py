"""Edits of a form's name, title, labels and assignees, and of the chooser's `config.yml`."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from issuesmith.repository.labels import find_existing_labels, normalize_label
from issuesmith.repository.snapshot import Snapshot
from issuesmith.templates.chooser import ChooserConfig, ContactLink
from issuesmith.templates.schema import Template
from issuesmith_features.templates.detection.signals import format_code
from issuesmith_features.templates.edits.schema import (
    Action,
    Edit,
    EditRejectedError,
    get_single_argument,
)
from issuesmith_features.templates.edits.wording import capitalize_text, check_plain_text

CHOOSER_ACTIONS = frozenset(
    {Action.ADD_LINK, Action.REMOVE_LINK, Action.DISABLE_BLANK_ISSUES, Action.ENABLE_BLANK_ISSUES}
)
MAX_NAME_LENGTH = 64
MAX_PREFIX_LENGTH = 40

_LOGIN = re.compile(r"[A-Za-z\d][A-Za-z\d-]{0,38}")


def edit_header[T: Template](form: T, edit: Edit, snapshot: Snapshot) -> T:
    """Return `form` with `edit` applied to its header. Raises EditRejectedError."""
    values = tuple(value.strip("`") for value in edit.values)
    match edit.action:
        case Action.ADD_LABEL | Action.SET_LABELS if values:
            existing = form.labels if edit.action == Action.ADD_LABEL else ()
            labels = (*existing, *(_resolve_label(value, snapshot) for value in values))
            return replace(form, labels=tuple(dict.fromkeys(labels)))
        case Action.REMOVE_LABEL:
            removed = set(map(normalize_label, values or form.labels))
            return replace(
                form,
                labels=tuple(
                    label for label in form.labels if normalize_label(label) not in removed
                ),
            )
        case Action.ADD_ASSIGNEE if values:
            logins = [value.removeprefix("@") for value in values]
            if not all(map(_LOGIN.fullmatch, logins)) or "me" in logins:
                raise EditRejectedError("an assignee must be a user's login")
            return replace(form, assignees=tuple(dict.fromkeys((*form.assignees, *logins))))
        case Action.SET_TITLE_PREFIX:
            prefix = get_single_argument(values, "prefix").strip()
            if not 0 < len(prefix) <= MAX_PREFIX_LENGTH:
                raise EditRejectedError(f"a prefix has 1 to {MAX_PREFIX_LENGTH} characters")
            return replace(form, title=f"{prefix} ")
        case Action.REMOVE_TITLE_PREFIX:
            return replace(form, title="")
        case Action.RENAME_FORM:
            name = check_plain_text(get_single_argument(values, "name"), MAX_NAME_LENGTH)
            if len(name) < 4:
                raise EditRejectedError("GitHub hides a template whose name is that short")
            return replace(form, name=capitalize_text(name))
    raise EditRejectedError("it names no value; put that in quotes")


def edit_chooser(config: ChooserConfig | None, edit: Edit) -> ChooserConfig:
    """Return `config` with `edit` applied. Raises EditRejectedError."""
    if config is None:
        raise EditRejectedError("`config.yml` is not part of this pull request; edit it by hand")
    if edit.action == Action.ADD_LINK:
        link = _build_link(edit)
        other_links = (other for other in config.contact_links if other.url != link.url)
        return replace(config, contact_links=(*other_links, link))
    if edit.action == Action.REMOVE_LINK:
        name = "".join(edit.values[:1]).lower().replace("docs", "doc")
        links = tuple(
            link for link in config.contact_links if name not in f"{link.name} {link.url}".lower()
        )
        if links == config.contact_links:
            raise EditRejectedError("the chooser has no such link")
        return replace(config, contact_links=links)
    return replace(config, blank_issues_enabled=edit.action == Action.ENABLE_BLANK_ISSUES)


def _resolve_label(name: str, snapshot: Snapshot) -> str:
    """GitHub skips a label that the repository lacks. A local directory has no label list."""
    if snapshot.labels is None or name in snapshot.labels:
        return name
    if labels := find_existing_labels([name], snapshot):
        return labels[0]
    raise EditRejectedError(f"the repository has no label {format_code(name)}; create it first")


def _build_link(edit: Edit) -> ContactLink:
    if len(edit.urls) != 1:
        raise EditRejectedError("it needs one URL that starts with `https://`")
    try:
        host = urlsplit(edit.urls[0]).netloc
    except ValueError:
        raise EditRejectedError("the URL is invalid") from None
    name = capitalize_text(next(iter((*edit.values, *edit.texts)), host))
    about = f"For {edit.texts[0]}." if edit.texts else f"Opens {host}."
    return ContactLink(name=name, url=edit.urls[0], about=about)
