"""The HTTP client: authentication, retries, redirects, conditional requests and pagination."""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Protocol

import aiohttp
from cachetools import TTLCache
from gidgethub import GitHubException, sansio
from pydantic import TypeAdapter
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt
from yarl import URL

from issuesmith.errors import IssuesmithError
from issuesmith.github import errors
from issuesmith.github.pacing import Quota, RateLimiter
from issuesmith.proxy import get_proxy_url
from issuesmith.settings import PREFIX

API_VERSION = "2022-11-28"
TIMEOUT_SECONDS = 20.0  # GitHub aborts a request after 10 seconds; the rest is transfer time.
MAX_REDIRECTS = 3
PAGE_SIZE = 100
CACHE_CAPACITY_BYTES = 16 * 2**20
# Only one worker handles an uninstall, so the other workers' entries must expire.
CACHE_MAX_AGE_SECONDS = 24 * 3600
_CACHE_ENTRY_OVERHEAD_BYTES = 2048
_REDIRECT_STATUSES = {301, 302, 307, 308}

Variables = Mapping[str, Any]


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True)
class Page[T]:
    """One page of a list. `next_cursor` can be stored, and is None on the last page."""

    items: list[T]
    next_cursor: str | None


@dataclass(frozen=True)
class Scope:
    """The installation and repository of a request. Scopes never share cached responses."""

    installation_id: int | None = None
    repository_id: int | None = None


@dataclass(frozen=True)
class Token:
    """A bearer token. Times are `time.time()` values."""

    value: str = field(repr=False)
    expires_at: float = float("inf")
    retry_times: tuple[float, ...] = ()
    """When to repeat a request that was denied because the token may not have replicated yet."""


class TokenSource(Protocol):
    async def get_token(self) -> Token | None:
        """Return the token for the next request, or None for an anonymous request."""

    def invalidate_token(self) -> bool:
        """Discard a token that GitHub rejected. Return whether a new one can be created."""


@dataclass(frozen=True)
class CacheEntry:
    response: Response
    fresh_until: float

    def get_size(self) -> int:
        return len(self.response.body) + _CACHE_ENTRY_OVERHEAD_BYTES


type ResponseCache = TTLCache[tuple[Scope, URL], CacheEntry]


def create_response_cache() -> ResponseCache:
    return TTLCache(CACHE_CAPACITY_BYTES, CACHE_MAX_AGE_SECONDS, getsizeof=CacheEntry.get_size)


class Transport:
    """Sends single requests, and only to URLs under `api_url`."""

    def __init__(self, api_url: str, *, timeout: float) -> None:
        self.base = _parse_api_url(api_url)
        self._timeout = aiohttp.ClientTimeout(total=timeout)
        self._session: aiohttp.ClientSession | None = None

    def resolve_url(self, reference: str) -> URL:
        """Make `reference` absolute. Raise `UntrustedUrlError` if it is outside the API URL."""
        base = self.base
        try:
            url = base.join(URL(reference))
            is_trusted = (
                (url.scheme, url.host, url.port) == (base.scheme, base.host, base.port)
                and url.user is None
                and url.raw_path.startswith(base.raw_path)
            )
        except ValueError:
            is_trusted = False
        if not is_trusted:
            raise errors.UntrustedUrlError(
                f"a response links to a URL outside {base}, which was not followed; "
                f"set {PREFIX}GITHUB_API_URL to the URL that GitHub itself uses"
            )
        return url

    def get_api_path(self, url: URL) -> str:
        """Return the path of `url` without Enterprise Server's `/api/v3` prefix."""
        return "/" + url.raw_path.removeprefix(self.base.raw_path)

    async def send(
        self, method: str, url: URL, headers: Mapping[str, str], body: bytes
    ) -> Response:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                timeout=self._timeout,
                cookie_jar=aiohttp.DummyCookieJar(),
                proxy=get_proxy_url(self.base),
                headers=sansio.create_headers("issuesmith", accept="application/vnd.github+json")
                | {"x-github-api-version": API_VERSION},
            )
        try:
            async with self._session.request(
                method, url, headers=headers, data=body or None, allow_redirects=False
            ) as response:
                return Response(response.status, response.headers, await response.read())
        # Not chained: aiohttp's exceptions can contain the request headers.
        except aiohttp.ClientHttpProxyError as error:
            raise errors.TransientError(
                f"the proxy returned HTTP {error.status} for {self.base}; check HTTPS_PROXY"
            ) from None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise errors.TransientError(
                f"no answer from {self.base} ({type(error).__name__}); "
                f"check the network and {PREFIX}GITHUB_API_URL"
            ) from None

    async def close(self) -> None:
        session, self._session = self._session, None
        if session is not None:
            await session.close()


@dataclass(frozen=True)
class _Request:
    method: str
    url: URL
    headers: Mapping[str, str]
    body: bytes = b""
    idempotent: bool = True
    expect_not_found: bool = False


@dataclass(frozen=True, kw_only=True)
class Client:
    """Sends requests in one scope. Paths are URI templates, as in GitHub's API reference."""

    transport: Transport
    token_source: TokenSource
    cache: ResponseCache
    retry_delays: tuple[float, ...]
    scope: Scope = field(default_factory=Scope)
    pacer: RateLimiter | None = None
    redirect_repository_id: int | None = None

    def within(self, repository_id: int | None) -> Client:
        """Return a client that follows redirects only to the repository `repository_id`."""
        return replace(self, redirect_repository_id=repository_id)

    async def get[T](
        self,
        response_model: type[T],
        path: str,
        variables: Variables,
        *,
        cache_ttl_seconds: float = 0,
        expect_not_found: bool = False,
    ) -> T:
        """Fetch one resource. A cached response older than `cache_ttl_seconds` is revalidated.

        With `expect_not_found`, GitHub's 404 raises `NotFound` at once, even on a new token.
        """
        url = self._format_url(path, variables)
        return (await self._get(response_model, url, cache_ttl_seconds, expect_not_found))[0]

    async def get_page[T](
        self,
        item_model: type[T],
        path: str,
        variables: Variables,
        *,
        cursor: str | None = None,
        page_size: int = PAGE_SIZE,
    ) -> Page[T]:
        """Fetch the first page of a list, or the page at an earlier page's `next_cursor`."""
        first_url = self._format_url(path, variables).update_query(per_page=page_size)
        url = self.transport.resolve_url(cursor) if cursor else first_url
        items, next_url = await self._get(list[item_model], url)  # type: ignore[valid-type]
        if next_url is None and len(items) == page_size:
            # Its ETag would still match after a further page appears, and hide that page.
            self.cache.pop((self.scope, url), None)
        return Page(items, str(next_url) if items and next_url not in {None, url} else None)

    async def iter_items[T](
        self, item_model: type[T], path: str, variables: Variables, *, limit: int | None = None
    ) -> AsyncIterator[T]:
        """Yield up to `limit` items of a list, fetching each page on demand."""
        page_size = min(limit or PAGE_SIZE, PAGE_SIZE)
        cursor: str | None = None
        visited_cursors: set[str | None] = set()
        item_count = 0
        # The first page's cursor is None, so the last page's None also ends the loop.
        while cursor not in visited_cursors and item_count != limit:
            visited_cursors.add(cursor)
            page = await self.get_page(
                item_model, path, variables, cursor=cursor, page_size=page_size
            )
            for item in page.items[: None if limit is None else limit - item_count]:
                item_count += 1
                yield item
            cursor = page.next_cursor

    async def write[T](
        self,
        response_model: type[T],
        method: str,
        path: str,
        variables: Variables,
        data: object = None,
        *,
        idempotent: bool = False,
    ) -> T:
        """Send `data` and parse the response. Only an `idempotent` write is retried."""
        response = await self.send(method, path, variables, data, idempotent=idempotent)
        return parse_response(response_model, response)[0]

    async def send(
        self, method: str, path: str, variables: Variables, data: object, *, idempotent: bool
    ) -> Response:
        """Send `data` as JSON and return the unparsed response."""
        url = self._format_url(path, variables)
        body = b"" if data is None else json.dumps(data).encode()
        headers = {"content-type": "application/json"}
        return await self._follow_redirects(_Request(method, url, headers, body, idempotent))

    def _format_url(self, path: str, variables: Variables) -> URL:
        url = sansio.format_url(path, variables, base_url=str(self.transport.base))
        return self.transport.resolve_url(url)

    async def _get[T](
        self,
        response_model: type[T],
        url: URL,
        cache_ttl_seconds: float = 0,
        expect_not_found: bool = False,
    ) -> tuple[T, URL | None]:
        key = (self.scope, url)
        entry = self.cache.get(key)
        if entry is None or entry.fresh_until <= time.monotonic():
            etag = entry and entry.response.headers.get("etag")
            headers = {"if-none-match": etag} if etag else {}
            request = _Request("GET", url, headers, expect_not_found=expect_not_found)
            response = await self._follow_redirects(request)
            if entry and response.status == 304:
                response = entry.response
            entry = CacheEntry(response, time.monotonic() + cache_ttl_seconds)
        # An entry returns to the cache only after it has passed validation.
        self.cache.pop(key, None)
        data, next_link = parse_response(response_model, entry.response)
        next_url = self.transport.resolve_url(next_link) if next_link else None
        is_reusable = cache_ttl_seconds or "etag" in entry.response.headers
        if is_reusable and entry.get_size() <= self.cache.maxsize // 16:
            self.cache[key] = entry
        return data, next_url

    async def _follow_redirects(self, request: _Request) -> Response:
        """Keep the method and body: a POST that became a GET would look successful."""
        for _ in range(MAX_REDIRECTS + 1):
            response = await self._send_with_retries(request)
            if response.status not in _REDIRECT_STATUSES:
                return response
            request = replace(request, url=self._get_redirect_url(response))
        path = self.transport.get_api_path(request.url)
        raise errors.TransientError(
            f"more than {MAX_REDIRECTS} redirects; try again later ({path})"
        )

    def _get_redirect_url(self, response: Response) -> URL:
        url = self.transport.resolve_url(response.headers.get("location", ""))
        path = self.transport.get_api_path(url)
        repository_id = self.redirect_repository_id
        if repository_id is None or f"{path}/".startswith(f"/repositories/{repository_id}/"):
            return url
        if path.startswith(("/repositories/", "/repos/")):
            raise errors.Moved(f"it was transferred to another repository ({path})")
        raise errors.create_unexpected_response_error(response.status)

    async def _send_with_retries(self, request: _Request) -> Response:
        delays = (*self.retry_delays, 0) if request.idempotent else (0,)
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(errors.TransientError),
            stop=stop_after_attempt(len(delays)),
            wait=lambda state: delays[state.attempt_number - 1],
            reraise=True,
        )
        return await retrying(self._send_authenticated, request)

    async def _send_authenticated(self, request: _Request) -> Response:
        """Repeat a denied request, which GitHub did not apply, while its token may be the cause."""
        is_renewed = False
        while True:
            token = await self.token_source.get_token()
            sent_at = time.time()
            try:
                return await self._send_once(request, token)
            except (errors.BadCredentials, errors.Forbidden, errors.NotFound) as error:
                if request.expect_not_found and isinstance(error, errors.NotFound):
                    raise
                if token and (retry_times := [t for t in token.retry_times if t > sent_at]):
                    await asyncio.sleep(retry_times[0] - time.time())
                    continue
                can_renew = isinstance(error, errors.BadCredentials) and not is_renewed
                if not (can_renew and self.token_source.invalidate_token()):
                    raise
                is_renewed = True

    async def _send_once(self, request: _Request, token: Token | None) -> Response:
        method, installation_id = request.method, self.scope.installation_id
        if self.pacer and installation_id is not None:
            await self.pacer.before_request(
                installation_id,
                write=method != "GET",
                repository_id=self.scope.repository_id,
                delete=method == "DELETE",
            )
        authorization = {"authorization": f"Bearer {token.value}"} if token else {}
        headers = {**request.headers, **authorization}
        response = await self.transport.send(method, request.url, headers, request.body)
        error = None
        if response.status >= 400:
            endpoint = f"{method} {_redact_path(self.transport.get_api_path(request.url))}"
            error = errors.create_error(
                endpoint, response.status, response.headers, response.body, now=time.time()
            )
        if self.pacer and installation_id is not None:
            limited = error if isinstance(error, errors.RateLimitError) else None
            quota = _parse_quota(response)
            await self.pacer.record_response(installation_id, quota=quota, limited=limited)
        if error:
            raise error
        return response


def parse_response[T](response_model: type[T], response: Response) -> tuple[T, str | None]:
    """Validate a successful response. Return its data and the URL of its next page."""
    try:
        data, _, next_link = sansio.decipher_response(
            response.status, response.headers, response.body
        )
        if response.body and not isinstance(data, dict | list):
            raise ValueError("the body is not JSON")
        return _get_type_adapter(response_model).validate_python(data), next_link  # type: ignore[arg-type]
    except ValueError, LookupError, GitHubException:
        # Not chained: a validation error quotes its input, which may be an issue or a token.
        raise errors.create_unexpected_response_error(response.status) from None


@cache
def _get_type_adapter[T](response_model: type[T]) -> TypeAdapter[T]:
    return TypeAdapter(response_model)


def _parse_api_url(api_url: str) -> URL:
    try:
        url = URL(api_url.strip().rstrip("/") + "/")
    except ValueError:
        url = URL()
    if url.scheme not in {"http", "https"} or not url.host or url.user or url.query_string:
        raise IssuesmithError(
            f"{PREFIX}GITHUB_API_URL is not an API URL; "
            "expected a value like https://api.github.com or https://HOST/api/v3"
        )
    return url


def _parse_quota(response: Response) -> Quota | None:
    try:
        rate_limit = sansio.RateLimit.from_http(response.headers)
    except ValueError, OverflowError:
        return None
    if rate_limit is None:
        return None
    server_time = errors.get_server_time(response.headers, time.time())
    resets_in = max(rate_limit.reset_datetime.timestamp() - server_time, 0)
    return Quota(limit=rate_limit.limit, remaining=rate_limit.remaining, resets_in=resets_in)


def _redact_path(path: str) -> str:
    """Hide the manifest code, which can be exchanged for the App's private key."""
    return re.sub(r"^/app-manifests/[^/]+", "/app-manifests/CODE", path)
