"""Replaces a template's URLs, e-mail addresses, logins and project name with tokens."""

import re
from dataclasses import replace

from issuesmith.templates.schema import Field, Template
from issuesmith_models.template import prompt
from issuesmith_models.template.checks import is_grounded

_IMAGE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|<img\b[^<>]*>", re.I)
_URL = re.compile(r"\b(?:https?://|www\.)[^\s<>()\[\]\"'`]*[^\s<>()\[\]\"'`.,;:!?*]", re.I)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[a-z][\w-]*(?:\.[\w-]+)*\.[a-z]{2,}\b", re.I)
_MENTION = re.compile(r"(?<![\w`/\"'])@([a-z][\w-]+)(?![\w/-])", re.I)


def anonymize_template(template: Template, repo: str) -> Template:
    """Replace identifying text with tokens. Assignees are numbered before mentions."""
    logins = list(dict.fromkeys(name.removeprefix("@").casefold() for name in template.assignees))
    assignees = tuple(prompt.format_user_token(number + 1) for number in range(len(logins)))
    project = _compile_project_pattern(repo)

    def replace_mention(mention: re.Match[str]) -> str:
        if mention[1].casefold() not in logins:
            logins.append(mention[1].casefold())
        return prompt.format_user_token(logins.index(mention[1].casefold()) + 1)

    def anonymize_text(text: str) -> str:
        text = _EMAIL.sub(prompt.EMAIL, _URL.sub(prompt.URL, _IMAGE.sub(prompt.IMAGE, text)))
        return project.sub(prompt.REPO_NAME, _MENTION.sub(replace_mention, text))

    return replace(
        template,
        name=anonymize_text(template.name),
        about=anonymize_text(template.about),
        title=anonymize_text(template.title),
        labels=tuple(map(anonymize_text, template.labels)),
        assignees=assignees,
        fields=tuple(
            Field(label=anonymize_text(field.label), description=anonymize_text(field.text))
            for field in template.fields
        ),
    )


def _compile_project_pattern(repo: str) -> re.Pattern[str]:
    """Match the repository's or owner's name with any separator: `vue-cli`, `Vue CLI`.

    A name that is a plain word, such as `core`, counts only when capitalised inside a sentence.
    """
    owner, _, name = repo.rpartition("/")
    names = {name, owner, re.sub(r"[-.]?js$", "", name, flags=re.I)}
    alternatives = ["(?!)"]
    for candidate in sorted(names, key=lambda candidate: (-len(candidate), candidate)):
        parts = re.findall(r"[^\W_]+", candidate)
        if len(candidate) < 2 or not parts:
            continue
        if len(parts) == 1 and is_grounded(parts[0].lower(), ""):
            alternatives.append(f"(?<=[a-z] ){parts[0].capitalize()}")
        else:
            alternatives.append(f"(?i:{'[-_. ]?'.join(parts)})")
    return re.compile(rf"(?<![\w|])(?:{'|'.join(alternatives)})(?![\w|])")
