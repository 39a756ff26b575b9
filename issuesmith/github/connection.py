"""A process's GitHub state: the connection pool, the bot's identity and the response cache."""

from dataclasses import replace
from typing import Self

from issuesmith.github.auth import AppAuth, GitHubAuth, StaticTokenSource
from issuesmith.github.client import (
    TIMEOUT_SECONDS,
    Client,
    Scope,
    Transport,
    create_response_cache,
)
from issuesmith.github.credentials import AppCredentials
from issuesmith.github.errors import BadCredentials
from issuesmith.github.pacing import RateLimiter
from issuesmith.settings import PREFIX


class GitHub:
    """Creates clients. Use one instance for each process, and one client for each job.

    `credentials=c` is short for `auth=AppAuth(c)`. Leaving `async with` closes the connections but
    keeps the tokens and cached responses, so an instance can serve successive event loops.
    """

    def __init__(
        self,
        api_url: str,
        *,
        credentials: AppCredentials | None = None,
        auth: GitHubAuth | None = None,
        pacer: RateLimiter | None = None,
        timeout: float = TIMEOUT_SECONDS,
        retry_delays: tuple[float, ...] = (0.2, 1.0),
    ) -> None:
        self._auth = AppAuth(credentials) if credentials else auth
        self._client = Client(
            transport=Transport(api_url, timeout=timeout),
            token_source=StaticTokenSource(),
            cache=create_response_cache(),
            retry_delays=retry_delays,
            pacer=pacer,
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.transport.close()

    def create_user_client(self, token: str | None = None) -> Client:
        """Return a client with its own cache, for a personal `token` or for anonymous requests."""
        token_source = StaticTokenSource(token)
        return replace(self._client, token_source=token_source, cache=create_response_cache())

    def create_app_client(self) -> Client:
        """Return a client for the `/app` endpoints."""
        return self._require_auth().authenticate_app(self._client)

    def create_installation_client(self, installation_id: int, repository_id: int) -> Client:
        """Return a client for one repository, paced by its installation's rate limits."""
        scope = Scope(installation_id, repository_id)
        return self._require_auth().authenticate_repository(self._client, scope)

    async def get_bot_login(self) -> str:
        """Return the login that GitHub shows as the author of the bot's writes."""
        return await self._require_auth().get_bot_login(self._client)

    def forget(self, installation_id: int) -> None:
        """Discard an installation's tokens and cached responses."""
        if self._auth:
            self._auth.discard_tokens(installation_id)
        for scope, url in list(self._client.cache):
            if scope.installation_id == installation_id:
                self._client.cache.pop((scope, url), None)

    def _require_auth(self) -> GitHubAuth:
        if self._auth is None:
            raise BadCredentials(
                f"the App is not set up; set {PREFIX}APP_ID and {PREFIX}PRIVATE_KEY_PATH"
            )
        return self._auth
