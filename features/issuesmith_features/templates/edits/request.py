"""Parses `/generate-template` arguments, and stores requests in a pull request's hidden marker."""

import base64
import re
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from issuesmith.errors import IssuesmithError
from issuesmith.github.markers import Marker, find_markers
from issuesmith.templates.schema import Format
from issuesmith_features.templates.edits.parser import parse_edits
from issuesmith_features.templates.edits.schema import Action
from issuesmith_features.templates.planning.catalog import find_kind, find_topic, load_forms

MAX_REQUEST_LENGTH = 500

_FORMATS: dict[str, Format] = {
    **dict.fromkeys(("form", "forms", "yaml", "yml"), "form"),
    **dict.fromkeys(("markdown", "md"), "markdown"),
}
# Autocorrect replaces two hyphens with a dash.
_OPTION_PREFIX = r"(?<!\S)(?:--|[—–](?=\w))"
_FORMAT_OPTION = re.compile(_OPTION_PREFIX + r"format(?:\s*=\s*|\s+|$)(\S*)", re.IGNORECASE)
_RESET_OPTION = re.compile(_OPTION_PREFIX + r"reset(?!\S)", re.IGNORECASE)
_IMPROVE_OPTION = re.compile(_OPTION_PREFIX + r"improve(?!\S)", re.IGNORECASE)
_OTHER_OPTION = re.compile(rf"`[^`]*`|({_OPTION_PREFIX}\w|(?<!\S)-[a-z](?!\S))", re.IGNORECASE)
_LEADING_KIND = re.compile(
    r"(\w+)(?:[ _-](?:report|request)s?)?(?: (?:form|template)s?)?"
    r"(?:\s*[,:;.!?|&+]\s*|\s+|$)(?:and (?:the |an? )?)?",
    re.IGNORECASE,
)
# Matches the start of "Please add a question template that asks for ...".
_KIND_PREFIX = re.compile(
    r"(?:(?:please|also|just|can|could|we|you|I|have|need|want|add|create|generate|write|an?) )+"
    r"(?:(?:form|template) for |(?=\w+ (?:report|request|form|template)\b))",
    re.IGNORECASE,
)
_ONLY_PREFIX = re.compile(
    r"(?:(?:please|we|I|need|want|keep) )*(?:only|just) (?:(?:need|want|keep|the|an?) )*"
    r"(?=\w+(?: (?:report|request|form|template)s?)?(?:$|[,.;]| (?:and|please)\b))",
    re.IGNORECASE,
)
_KIND_SUFFIX = re.compile(r"^(?:for [\w ]+? )?(?:that|which) |^(?:only|please)(?:$|[,.] ?)", re.I)
_FORMAT_PHRASE = re.compile(
    r"(?:(?:in|as|use|switch to|(?:I|we) prefer) )?(markdown|yaml)(?: format| forms| templates)?"
    r"(?: instead(?: of \w+)?)?(?: please)?",
    re.IGNORECASE,
)
_LINKING_VERB = re.compile(
    r"(?:is|are|isn['’]?t|can be|looks?|should|must|needs?|go|belongs?|titles?|links?)\b",
    re.IGNORECASE,
)


class RequestError(IssuesmithError):
    """The arguments are invalid. The message never quotes them, so it is safe to post."""


@dataclass(frozen=True, kw_only=True)
class TemplateRequest:
    """A parsed command. Its field names are stored in pull request bodies.

    Empty `kinds` selects the defaults, and `only` discards those of previous requests. `text`
    describes edits. `earlier` holds the requests of the pull request that this one revises.
    """

    kinds: tuple[str, ...] = ()
    format: Format | None = None
    text: str = ""
    reset: bool = False
    only: bool = False
    improve: bool = False
    earlier: tuple[TemplateRequest, ...] = ()


def parse_request(arguments: str) -> TemplateRequest:
    """Parse `[kinds] [--format markdown] [--improve] [--reset] [text]`. Raises RequestError."""
    if len(arguments) > MAX_REQUEST_LENGTH:
        raise RequestError(f"The command has over {MAX_REQUEST_LENGTH} characters; shorten it.")
    formats = [parse_format(name) for name in _FORMAT_OPTION.findall(arguments)]
    remainder, reset_count = _RESET_OPTION.subn("", _FORMAT_OPTION.sub("", arguments))
    remainder, improve_count = _IMPROVE_OPTION.subn("", remainder)
    if any(_OTHER_OPTION.findall(remainder)):
        raise RequestError(
            "The options are `--format`, `--improve` and `--reset`. Put a command in backticks."
        )
    kinds, only, remainder = _parse_leading_kinds(" ".join(remainder.split()))
    if format_match := _FORMAT_PHRASE.fullmatch(remainder):
        remainder, formats = "", [parse_format(format_match[1]), *formats]
    if remainder and not kinds and " " not in remainder:
        raise _build_unknown_kind_error()
    return TemplateRequest(
        kinds=tuple(dict.fromkeys(kinds)),
        format=formats[-1] if formats else None,
        text=re.sub(r'^["“] ?([^"“”]*?) ?["”]$', r"\1", remainder),
        reset=bool(reset_count),
        only=only,
        improve=bool(improve_count),
    )


def _parse_leading_kinds(text: str) -> tuple[list[str], bool, str]:
    """Return the leading kinds, whether they are exclusive, and the remaining text."""
    only = _ONLY_PREFIX.match(text)
    prefix = only or _KIND_PREFIX.match(text)
    kinds, remainder = [], text[prefix.end() :] if prefix else text
    while (word := _LEADING_KIND.match(remainder)) and (kind := find_kind(word[1])):
        if _starts_free_text(word, kind):
            break
        kinds.append(kind)
        remainder = remainder[word.end() :]
    if not kinds:
        return [], False, text
    return (
        kinds,
        bool(only or re.match(r"(?i)only(?:$|[,.])", remainder)),
        _KIND_SUFFIX.sub("", remainder),
    )


def _starts_free_text(word: re.Match[str], kind: str) -> bool:
    """Detect "support for ARM", "installation method" and "feature request is not needed"."""
    remainder = word.string[word.end() :]
    next_word = re.split(r"\W", remainder)[0]
    if not next_word or word[0] != f"{word[1]} ":
        return bool(_LINKING_VERB.match(remainder))
    if find_topic(f"{word[1]} {next_word}") or _LINKING_VERB.match(remainder):
        return True
    is_alias = word[1].lower()[:3] != kind[:3]
    is_edit = any(
        e.action not in (Action.UNSUPPORTED, Action.COMMENT) for e in parse_edits(remainder)[:1]
    )
    return is_alias and not (is_edit or find_kind(next_word) or _KIND_SUFFIX.match(remainder))


def parse_format(name: str) -> Format:
    if (format := _FORMATS.get(name.lower().strip("\"'`.,"))) is None:
        raise RequestError("`--format` takes `form` or `markdown`.")
    return format


def parse_kind(word: str) -> str:
    if (kind := find_kind(re.sub(r"[_-]", " ", word.strip()))) is None:
        raise _build_unknown_kind_error()
    return kind


def render_help() -> str:
    """Render the command's usage as Markdown."""
    return (
        "`/generate-template [kind] [--format markdown] [--improve] [--reset] [what to change]`\n\n"
        f"- The kinds are {_format_kinds()}. Without one, you get a bug report "
        "and a feature request.\n"
        "- Say in words what to change: `ask for the GPU model`, `drop the logs`, "
        "`make the operating system required`, `disable blank issues`.\n"
        "- `--improve` proposes changes to the templates that the repository has.\n"
        "- While the pull request is open, each command revises it. "
        "`--reset` forgets the earlier ones."
    )


def _format_kinds() -> str:
    return ", ".join(f"`{kind}`" for kind in load_forms())


def _build_unknown_kind_error() -> RequestError:
    return RequestError(f"The kinds of template are {_format_kinds()}.")


MAX_REQUESTS = 20

_REQUESTS_ADAPTER = TypeAdapter(tuple[TemplateRequest, ...])


def merge_previous_requests(request: TemplateRequest, body: str) -> TemplateRequest:
    """Return `request` as a revision of the pull request with this `body`."""
    earlier = () if request.reset else _read_marker(body)
    if not earlier:
        return request
    format, improve = request.format or earlier[-1].format, request.improve or earlier[-1].improve
    return replace(request, format=format, improve=improve, earlier=earlier)


def list_requests(request: TemplateRequest) -> tuple[TemplateRequest, ...]:
    """List the requests to apply, oldest first. A duplicate keeps its last position."""
    first, *revisions_in_order = (*request.earlier, replace(request, earlier=(), reset=False))
    distinct = [*reversed(dict.fromkeys(reversed(revisions_in_order)))]
    revisions = distinct[1 - MAX_REQUESTS :]
    return (first,) if revisions == [first] else (first, *revisions)


def render_marker(request: TemplateRequest) -> str:
    data = _REQUESTS_ADAPTER.dump_json(list_requests(request), exclude_defaults=True)
    return str(Marker("requests", (base64.b64encode(data).decode(),)))


def _read_marker(body: str) -> tuple[TemplateRequest, ...]:
    """Treat an invalid marker as absent, because users can edit `body`."""
    markers = find_markers(body, "requests")  # Ours is the last: quoted code can imitate one.
    data = "".join(markers[-1].fields) if markers else ""
    try:
        requests = _REQUESTS_ADAPTER.validate_json(base64.b64decode(data))
    except ValueError:
        return ()
    is_valid = all(
        len(r.text) <= MAX_REQUEST_LENGTH and set(r.kinds) <= set(load_forms()) for r in requests
    )
    return requests if is_valid else ()
