"""Parsing of repository names, repository URLs and issue URLs."""

import re

from yarl import URL

from issuesmith.errors import IssuesmithError
from issuesmith.github.repositories import is_full_name
from issuesmith.settings import PREFIX


def get_web_url(api_url: str) -> URL:
    """Return the web origin for `api_url`, on github.com, ghe.com or Enterprise Server."""
    api = URL(api_url.strip())
    if api.path.strip("/"):
        return api.origin()
    return api.origin().with_host((api.host or "").removeprefix("api."))


def parse_repository(text: str, api_url: str) -> str:
    """Return `OWNER/REPO` from `text`: that name, or the URL of any page of the repository."""
    path = _parse_web_path(text, api_url) if "://" in text else text.strip().strip("/")
    full_name = "/".join(path.split("/")[:2]) if "://" in text else path
    full_name = full_name.removesuffix(".git")
    if not is_full_name(full_name):
        raise IssuesmithError(f"{text[:80]!r} is not a repository; write it as OWNER/REPO")
    return full_name


def parse_issue_url(text: str, api_url: str) -> tuple[str, int]:
    """Return `OWNER/REPO` and the issue number from the issue URL `text`."""
    match = re.fullmatch(
        r"(.+?)/(?:issues|pull)/([0-9]{1,10})(?:/.*)?", _parse_web_path(text, api_url)
    )
    if not match or not is_full_name(match[1]):
        raise IssuesmithError(
            f"{text[:80]!r} is not an issue; write it as {get_web_url(api_url)}/OWNER/REPO/issues/1"
        )
    return match[1], int(match[2])


def _parse_web_path(text: str, api_url: str) -> str:
    site = get_web_url(api_url)
    try:
        url = URL(text.strip())
    except ValueError:
        raise IssuesmithError(f"{text[:80]!r} is not a URL; copy it again") from None
    if (url.host or "").removeprefix("www.") != site.host:
        raise IssuesmithError(
            f"{url.host} is not {site.host}; for another GitHub, set {PREFIX}GITHUB_API_URL"
        )
    return url.path.strip("/")
