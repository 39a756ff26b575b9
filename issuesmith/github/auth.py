"""Authentication: as a GitHub App, or with a fixed token such as `GITHUB_TOKEN`."""

import asyncio
import math
import re
import time
from dataclasses import dataclass, replace
from typing import Protocol
from weakref import WeakValueDictionary

from cachetools import TLRUCache
from gidgethub.apps import get_jwt
from pydantic import AwareDatetime, SecretStr

from issuesmith.errors import IssuesmithError
from issuesmith.github.app import get_app
from issuesmith.github.client import Client, Scope, Token, parse_response
from issuesmith.github.credentials import AppCredentials
from issuesmith.github.errors import BadCredentials, NotFound, NotInstalled, get_server_time
from issuesmith.github.schemas import ApiModel

JWT_TTL_SECONDS = 7 * 60  # A JWT is valid for nine minutes, because it is backdated by one.
TOKEN_EXPIRY_MARGIN_SECONDS = 120
# Until a new installation token has replicated, GitHub can answer it with 401, 403 or 404.
# Such a request is repeated with the same token, when the token reaches each of these ages.
TOKEN_RETRY_AGES_SECONDS: tuple[float, ...] = (1, 3, 10, 30)


class GitHubAuth(Protocol):
    """The bot's identity. Each `client` argument is anonymous, and is not modified."""

    def authenticate_app(self, client: Client) -> Client:
        """Return a client for the `/app` endpoints, or raise `BadCredentials`."""

    def authenticate_repository(self, client: Client, scope: Scope) -> Client:
        """Return a client for the repository in `scope`."""

    async def get_bot_login(self, client: Client) -> str:
        """Return the login that GitHub shows as the author of the bot's writes."""

    def discard_tokens(self, installation_id: int) -> None:
        """Discard the cached tokens of an installation."""


class StaticTokenSource:
    """Supplies one token that cannot be renewed. An empty `token` makes requests anonymous."""

    def __init__(self, token: str | None = None) -> None:
        value = (token or "").strip()
        if not re.fullmatch("[!-~]*", value):
            raise IssuesmithError(
                "the token contains whitespace or a non-ASCII character; copy it again"
            )
        self._token = Token(value) if value else None

    async def get_token(self) -> Token | None:
        return self._token

    def invalidate_token(self) -> bool:
        return False


class TokenAuth:
    """Authenticates with `token`, whose writes are authored by `bot_login`."""

    def __init__(self, token: str, *, bot_login: str) -> None:
        self._token_source = StaticTokenSource(token)
        self._bot_login = bot_login

    def authenticate_app(self, client: Client) -> Client:
        raise BadCredentials("the /app endpoints require an App ID and private key, not a token")

    def authenticate_repository(self, client: Client, scope: Scope) -> Client:
        return replace(client, token_source=self._token_source, scope=scope)

    async def get_bot_login(self, client: Client) -> str:
        return self._bot_login

    def discard_tokens(self, installation_id: int) -> None:
        pass


class AppAuth:
    """Authenticates as an App, with one in-memory installation token for each repository."""

    def __init__(self, credentials: AppCredentials) -> None:
        self._jwt_source = _JwtSource(credentials)
        self._tokens = TLRUCache[Scope, Token](
            math.inf, lambda _scope, token, _now: token.expires_at, timer=time.time
        )
        self._locks: WeakValueDictionary[Scope, asyncio.Lock] = WeakValueDictionary()

    def authenticate_app(self, client: Client) -> Client:
        return replace(client, token_source=self._jwt_source)

    def authenticate_repository(self, client: Client, scope: Scope) -> Client:
        lock = self._locks.setdefault(scope, asyncio.Lock())
        source = _InstallationTokenSource(self.authenticate_app(client), scope, self._tokens, lock)
        return replace(client, token_source=source, scope=scope)

    async def get_bot_login(self, client: Client) -> str:
        return (await get_app(self.authenticate_app(client))).login

    def discard_tokens(self, installation_id: int) -> None:
        for scope in list(self._tokens):
            if scope.installation_id == installation_id:
                self._tokens.pop(scope, None)


@dataclass
class _JwtSource:
    credentials: AppCredentials
    token: Token | None = None

    async def get_token(self) -> Token:
        if self.token is None or self.token.expires_at <= time.time():
            jwt = get_jwt(app_id=self.credentials.app_id, private_key=self.credentials.private_key)
            self.token = Token(jwt, time.time() + JWT_TTL_SECONDS)
        return self.token

    def invalidate_token(self) -> bool:
        self.token = None
        return True


class _AccessTokenResponse(ApiModel):
    token: SecretStr
    expires_at: AwareDatetime


@dataclass(frozen=True)
class _InstallationTokenSource:
    app_client: Client
    scope: Scope
    tokens: TLRUCache[Scope, Token]
    lock: asyncio.Lock
    """One for each scope, so that concurrent jobs create a single token."""

    async def get_token(self) -> Token:
        async with self.lock:
            token = self.tokens.get(self.scope)
            if token is None:
                token = self.tokens[self.scope] = await self._create_token()
            return token

    def invalidate_token(self) -> bool:
        self.tokens.pop(self.scope, None)
        return True

    async def _create_token(self) -> Token:
        try:
            response = await self.app_client.send(
                "POST",
                "/app/installations/{id}/access_tokens",
                {"id": self.scope.installation_id},
                {"repository_ids": [self.scope.repository_id]},
                idempotent=True,
            )
        except NotFound:
            raise NotInstalled(
                f"installation {self.scope.installation_id} no longer exists; install the App again"
            ) from None
        access_token, _ = parse_response(_AccessTokenResponse, response)
        now = time.time()
        lifetime = access_token.expires_at.timestamp() - get_server_time(response.headers, now)
        usable_seconds = lifetime - TOKEN_EXPIRY_MARGIN_SECONDS
        return Token(
            access_token.token.get_secret_value(),
            expires_at=now + usable_seconds,
            retry_times=tuple(
                now + age for age in TOKEN_RETRY_AGES_SECONDS if age < usable_seconds
            ),
        )
