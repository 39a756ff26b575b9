"""Finds a project's own documentation, support and release links."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import quote

from issuesmith.repository.snapshot import Snapshot
from issuesmith_features.templates.detection.readme import Link, extract_links
from issuesmith_features.templates.detection.signals import (
    SignalSources,
    compile_glob,
    substitute_names,
)

# Excludes credentials and every character that could end a Markdown link.
_SAFE_URL = re.compile(r"https?://[\w.-]{1,100}(?:[/?#][\w./?#%&=+:@~!-]{0,150})?", re.ASCII)
_RELATIVE_PATH = re.compile(r"(?:\.?/)?((?:\w[\w.-]{0,60}/?){1,6}+)")
_SERVICES = {
    "chat": {
        "Discord": r"discord\.gg/\w|discord(app)?\.com/invite/\w",
        "Matrix": r"matrix\.to/#/(#|%23)",
        "Slack": r"join\.slack\.com/t/|(?!api\.|hooks\.)[\w-]+\.slack\.com|slack\.[\w-]+\.\w+/?$",
        "Zulip": r"[\w-]+\.zulipchat\.com",
        "Gitter": r"(app\.)?gitter\.im/.",
        "Telegram": r"t\.me/(?![\w-]*(bot|father)\b).",
    },
    "forum": {
        "Forum": r"(forums?|discuss|discourse)\.[\w.-]+(/?$|/(c|tags?)/)",
        "Mailing list": r"groups\.google\.com/(g|group|forum)/(?!.*(/c/|topic|msg|announce))",
        "Stack Overflow": r"stackoverflow\.com/questions/tagged/[\w.-]*{name}",
    },
}
# A badge for one of these is often stale, or leads to announcements and not to support.
_TEXT_ONLY_SERVICES = ("Gitter", "Telegram", "Slack")
_DOCUMENTATION_TEXT = re.compile(r"\b(docs|documentation|manual|user guide)\b|^(the )?wiki$")
_DOCUMENTATION_URL = re.compile(r"https?://(docs\.[\w.-]+|[\w-]+\.readthedocs\.\w+)/?$|.*/docs/?$")
# Pages of one topic, and files of code, are not the documentation's index.
_NON_INDEX_URL = re.compile(
    r"#|\.(svg|png)$|/badge|/license|/(blob|tree)/.{0,150}(?<!guide)(?<!manual)(?<!readme)(?<!index)\.\w+$|/wiki/.",
    re.IGNORECASE,
)
_DOCUMENTATION_HOST = re.compile(
    r"docs\.rs|pkg\.go\.dev|hexdocs\.pm|rubydoc\.info|swiftpackageindex\.com|javadoc\.io"
    r"|registry\.terraform\.io|\.(github|gitbook)\.io"
)
_FAQ_NAMES = {
    "troubleshooting guide": r"troubleshooting( guide)?",
    "FAQ": r"faqs?|frequently asked questions",
}


@dataclass(frozen=True)
class ProjectLink:
    name: str
    url: str


def detect_links(snapshot: Snapshot, sources: SignalSources) -> dict[str, ProjectLink]:
    """Return the first link of each category, from the repository's settings and its README."""
    links: dict[str, ProjectLink] = {}
    for category, link in (
        *_iter_github_links(snapshot, sources),
        *_iter_readme_links(snapshot, sources),
    ):
        if _SAFE_URL.fullmatch(link.url) or (snapshot.url and link.url.startswith(snapshot.url)):
            links.setdefault(category, link)
    return links


def _iter_github_links(
    snapshot: Snapshot, sources: SignalSources
) -> Iterator[tuple[str, ProjectLink]]:
    url, readme = snapshot.url, sources.readme[1]
    if url:
        yield "issues", ProjectLink("Issues", f"{url}/issues?q=is%3Aissue")
    if url and f"{snapshot.name}/releases".lower() in readme.lower():
        yield "releases", ProjectLink("Releases", f"{url}/releases")
    if url and snapshot.has_discussions:
        yield "discussions", ProjectLink("Questions and ideas", f"{url}/discussions")
    if url and snapshot.has_security_policy:
        yield "security", ProjectLink("Security vulnerabilities", f"{url}/security/policy")


def _iter_readme_links(
    snapshot: Snapshot, sources: SignalSources
) -> Iterator[tuple[str, ProjectLink]]:
    url, links = snapshot.url, extract_links(*sources.readme)
    for link in links:
        yield from _match_services(link, sources)
    # A link named just "Documentation" ranks first, then the shortest URL, which is the index.
    for link in sorted(links, key=lambda link: (not _is_documentation_title(link), len(link.url))):
        if not (target := _resolve_project_url(link, snapshot, sources)):
            continue
        text = _normalize_text(link)
        is_documentation = _DOCUMENTATION_TEXT.search(text) or _DOCUMENTATION_URL.match(target)
        if is_documentation and target.count("/") < 8 and not _NON_INDEX_URL.search(target):
            yield "documentation", ProjectLink("Documentation", target)
        for name, pattern in _FAQ_NAMES.items():
            if re.fullmatch(pattern, text):
                yield "faq", ProjectLink(name, target)
    for name, stem in zip(_FAQ_NAMES, ("troubleshooting", "faq"), strict=True):
        if url and (path := compile_glob(f"{stem}.md").search(sources.listing)):
            yield "faq", ProjectLink(name, f"{url}/blob/HEAD/{path[0]}")


def _match_services(link: Link, sources: SignalSources) -> Iterator[tuple[str, ProjectLink]]:
    location = link.url.partition("://")[2].removeprefix("www.")
    for category, services in _SERVICES.items():
        for name, pattern in services.items():
            is_eligible = not (link.is_badge and name in _TEXT_ONLY_SERVICES)
            if is_eligible and re.match(substitute_names(pattern, sources.names), location, re.I):
                yield category, ProjectLink(name, link.url.partition("?utm_")[0])


def _resolve_project_url(link: Link, snapshot: Snapshot, sources: SignalSources) -> str:
    """Return the absolute URL of `link`, or an empty string if it may be another project's."""
    if relative := _RELATIVE_PATH.fullmatch(link.url):
        exists = snapshot.url and f"\n{relative[1]}" in f"\n{sources.listing}"
        return f"{snapshot.url}/blob/HEAD/{quote(relative[1])}" if exists else ""
    url = link.url.partition("?")[0]
    if not _SAFE_URL.fullmatch(url):
        return ""
    host, owner = url.split("/")[2], snapshot.name.rpartition("/")[0]
    if host == "github.com":
        return url if f"/{snapshot.name}/".lower() in url.lower() else ""
    # On a shared host, or on the owner's, the path identifies the project.
    is_shared = _DOCUMENTATION_HOST.search(host) or _contains_name(host, [owner])
    is_header_link = link.is_in_header and _is_documentation_title(link) and "utm_" not in link.url
    return (
        url if is_header_link or _contains_name(url if is_shared else host, sources.names) else ""
    )


def _contains_name(text: str, names: Iterable[str]) -> bool:
    letters = re.sub(r"[\W_]", "", text.lower())
    return any(name and re.sub(r"[\W_]", "", name.lower()) in letters for name in names)


def _is_documentation_title(link: Link) -> bool:
    return _normalize_text(link).removeprefix("read ").removeprefix("the ") in (
        "docs",
        "documentation",
    )


def _normalize_text(link: Link) -> str:
    return " ".join(re.findall(r"[^\W_]+", link.text.lower()))
