"""Bugs of a Bugzilla server as rows, through the REST API of version 5 and later."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import aiohttp
from pydantic import BaseModel, ValidationError
from yarl import URL

from issuesmith.errors import IssuesmithError
from issuesmith.github.errors import RateLimitError, TransientError
from issuesmith.github.schemas import Text
from issuesmith.proxy import get_proxy_url
from issuesmith.settings import PREFIX
from issuesmith_training.collect.checkpoint import Page

PAGE_SIZE = 100
TIMEOUT = aiohttp.ClientTimeout(total=120, connect=15)

Query = Sequence[tuple[str, str | int]]


class _Bug(BaseModel):
    id: int
    summary: Text
    product: str
    component: str | list[str] = ""  # A list on Red Hat's servers.
    priority: Text = ""
    severity: Text = ""
    keywords: list[str] = []


class _Bugs(BaseModel):
    bugs: list[_Bug]


class _Comment(BaseModel):
    count: int
    text: Text


class _Thread(BaseModel):
    comments: list[_Comment] = []


class _Threads(BaseModel):
    bugs: dict[int, _Thread]


class _ErrorResponse(BaseModel):
    error: bool
    message: str


@dataclass(frozen=True)
class BugzillaSource:
    session: aiohttp.ClientSession
    site: URL
    products: Sequence[str] = ()
    api_key: str | None = field(default=None, repr=False)

    async def list_projects(self) -> list[str]:
        return [f"{self.site} {product}".strip() for product in self.products or [""]]

    async def get_page(self, project: str, cursor: str | None) -> Page:
        """Fetch one page, newest first. `cursor` is a bug id, because offsets can shift."""
        product = project.partition(" ")[2]
        query: list[tuple[str, str | int]] = [
            ("include_fields", ",".join(_Bug.model_fields)),
            ("order", "bug_id DESC"),
            ("limit", PAGE_SIZE),
            ("f1", "bug_id"),
            ("o1", "lessthan" if cursor else "greaterthan"),
            ("v1", cursor or 0),
            *([("product", product)] if product else []),
        ]
        bugs = (await self._get(_Bugs, "bug", query)).bugs
        if not bugs:
            return Page([], None)
        ids = [bug.id for bug in bugs]
        if ids != sorted(ids, reverse=True) or (cursor and ids[0] >= int(cursor)):
            raise IssuesmithError(f"{self.site} does not search by id. Bugzilla 5 or later does.")
        threads = await self._get(_Threads, f"bug/{ids[0]}/comment", [("ids", n) for n in ids])
        rows = [self._build_row(bug, threads.bugs.get(bug.id, _Thread())) for bug in bugs]
        return Page(rows, str(ids[-1]))

    def _build_row(self, bug: _Bug, thread: _Thread) -> dict[str, Any]:
        """Convert a bug. `body` is comment 0, or empty if that comment is private."""
        component = bug.component
        return {
            "tracker": "bugzilla",
            "repo": f"{self.site.host}/{bug.product}",
            "number": bug.id,
            "title": bug.summary,
            "body": next((comment.text for comment in thread.comments if comment.count == 0), ""),
            "labels": bug.keywords,
            "product": bug.product,
            "component": component if isinstance(component, str) else ", ".join(component),
            "importance": f"{bug.priority} {bug.severity}".strip(),
        }

    async def _get[T: BaseModel](self, response_model: type[T], path: str, query: Query) -> T:
        """Redirects are not followed, so that `api_key` reaches no other host."""
        headers = {"accept": "application/json", "user-agent": "issuesmith"}
        url = (self.site / "rest" / path).with_query(query)
        if self.api_key:
            # Bugzilla 5.0 and 5.2 read only the parameter, and ignore the header.
            headers["x-bugzilla-api-key"] = self.api_key
            url = url.extend_query(Bugzilla_api_key=self.api_key)
        try:
            async with self.session.get(
                url,
                headers=headers,
                allow_redirects=False,
                timeout=TIMEOUT,
                proxy=get_proxy_url(url),
            ) as response:
                body = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            # Not chained or quoted: aiohttp's exceptions contain the URL, and so the key.
            raise TransientError(
                f"{self.site} did not answer ({type(error).__name__}). Check the URL."
            ) from None
        try:
            return response_model.model_validate_json(body)
        except ValidationError:
            raise self._create_error(response, body) from None

    def _create_error(self, response: aiohttp.ClientResponse, body: bytes) -> IssuesmithError:
        site, status = self.site, response.status
        retry_after = response.headers.get("retry-after", "")
        if status == 429 or (status == 503 and retry_after):
            message = f"{site} limits the rate of requests"
            if retry_after.isdecimal():
                return RateLimitError(message, wait=int(retry_after))
            return RateLimitError(message, stated=False)
        if status >= 500:
            return TransientError(f"{site} answered {status}. Try again later.")
        if location := response.headers.get("location"):
            target = self._redact_key(location.partition("?")[0].partition("/rest/")[0])
            return IssuesmithError(f"{site} redirects to {target}. If that is the tracker, use it.")
        try:
            message = _ErrorResponse.model_validate_json(body).message
        except ValidationError:  # A wrong URL, or a proxy's error page.
            return TransientError(
                f"{site}/rest is not Bugzilla's REST API ({status}). Use the tracker's base URL "
                f"or, for another GitHub, set {PREFIX}GITHUB_API_URL."
            )
        message = " ".join(self._redact_key(message).split())
        return IssuesmithError(f"{site} refused: {message[:300]}")

    def _redact_key(self, text: str) -> str:
        return text.replace(self.api_key, "[redacted]") if self.api_key else text
