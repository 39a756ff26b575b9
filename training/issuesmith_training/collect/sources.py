"""Resolves a command-line name or URL to a source of reports."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import aiohttp
from yarl import URL

from issuesmith.errors import IssuesmithError
from issuesmith.github.client import Client
from issuesmith.github.urls import get_web_url, parse_repository
from issuesmith_training.collect.bugzilla import BugzillaSource
from issuesmith_training.collect.checkpoint import Page
from issuesmith_training.collect.github import GitHubSource

_OWNER = re.compile(r"(?:orgs/(?=.))?([a-z\d][\w-]*)", re.ASCII | re.IGNORECASE)


class Source(Protocol):
    async def list_projects(self) -> list[str]:
        """List the projects. Each is paginated and limited separately."""

    async def get_page(self, project: str, cursor: str | None) -> Page: ...


@dataclass(frozen=True, kw_only=True)
class SourceFactory:
    api_url: str
    github: Client
    session: aiohttp.ClientSession
    products: Sequence[str]
    bugzilla_key: str | None

    def create_source(self, text: str) -> Source:
        """Create the source for `text`. A URL outside GitHub is treated as Bugzilla's."""
        path = text.strip().strip("/")
        if "://" in text:
            url, github = _parse_url(text), get_web_url(self.api_url)
            if ((url.host or "").removeprefix("www."), url.port) != (github.host, github.port):
                products = self.products or url.query.getall("product", [])
                return BugzillaSource(self.session, _get_base_url(url), products, self.bugzilla_key)
            path = url.path.strip("/")
        elif "." in path.partition("/")[0]:
            raise IssuesmithError(f"{text!r} is not a name on GitHub. Put https:// before it.")
        owner = _OWNER.fullmatch(path)
        return GitHubSource(
            self.github, owner[1] if owner else parse_repository(text, self.api_url)
        )


def _parse_url(text: str) -> URL:
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host or url.user:
        raise IssuesmithError("Write a tracker's URL as https://HOST/PATH, with no password.")
    return url


def _get_base_url(url: URL) -> URL:
    """Strip a page name or an API path from `url`."""
    return url.with_path(re.sub(r"/(?:rest(?:/.*)?|[\w-]+\.cgi.*|home)?$", "", url.path))
