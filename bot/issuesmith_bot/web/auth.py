"""Operator authentication: signed tokens, sessions and CSRF protection.

The client's IP address is never trusted, because a tunnel makes every request look local.
"""

import base64
import hmac
import re
import secrets
from enum import Enum

from aiohttp import web
from aiohttp.typedefs import Handler
from cryptography.fernet import Fernet, InvalidToken
from pydantic import SecretStr

from issuesmith.state.keys import DAY, HOUR
from issuesmith_bot.state import STATE
from issuesmith_bot.web.rendering import CSRF_TOKEN, accepts_html, redirect, render, render_error

SESSION_COOKIE = "issuesmith_session"
MAX_FORM_BYTES = 2 * 2**20
MAX_SIGN_IN_BYTES = 4096
PUBLIC_PREFIXES = {"/webhook", "/healthz", "/readyz", "/sign-in", "/static"}
PAGE_PREFIXES = ("/setup", "/playground", "/status", "/metrics")

_PAGE_URL = re.compile(rf"(?:{'|'.join(PAGE_PREFIXES)})(?:[/?][\w/?&=%+.~-]*)?", re.ASCII)


class TokenPurpose(Enum):
    """The purpose and lifetime of a signed token. A token is valid for one purpose only.

    The keys derive from the operator token and nothing is stored, so every receiver accepts
    every token, and changing the operator token revokes them all.
    """

    LINK = ("link", HOUR)
    SESSION = ("session", 14 * DAY)
    CSRF = ("form", 14 * DAY)
    SETUP_FORM = ("setup-form", 14 * DAY)
    # GitHub expires the code itself. A shorter lifetime could only discard a new App's key.
    SETUP_STATE = ("setup", 14 * DAY)
    FLASH_MESSAGE = ("flash", 60)

    def __init__(self, key_label: str, ttl_seconds: int) -> None:
        self.key_label = key_label
        self.ttl_seconds = ttl_seconds

    def create_token(self, secret: SecretStr, payload: str = "") -> str:
        """Encrypt and sign `payload` as a URL-safe token."""
        return self._build_fernet(secret).encrypt(payload.encode()).decode().rstrip("=")

    def verify_token(self, secret: SecretStr, token: str) -> str | None:
        """Return the payload of `token`, or None if it is invalid or has expired."""
        try:
            padded_token = token + "=" * (-len(token) % 4)
            return self._build_fernet(secret).decrypt(padded_token, ttl=self.ttl_seconds).decode()
        except InvalidToken, ValueError:
            return None

    def _build_fernet(self, secret: SecretStr) -> Fernet:
        key = hmac.digest(secret.get_secret_value().encode(), self.key_label.encode(), "sha256")
        return Fernet(base64.urlsafe_b64encode(key))


@web.middleware
async def require_operator(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Require a session or a bearer token for every route outside `PUBLIC_PREFIXES`."""
    prefix = "/" + request.rel_url.raw_path.removeprefix("/").partition("/")[0]
    is_unknown_route = request.match_info.http_exception and prefix not in PAGE_PREFIXES
    if prefix in PUBLIC_PREFIXES or is_unknown_route:
        return await handler(request)
    # Keep the query: that of /setup/done holds the only code for a new App's key.
    next_url = request.raw_path if request.method == "GET" else prefix
    secret = request.app[STATE].settings.operator_token
    if secret is None:
        return _render_sign_in(request, next_url)
    scheme, _, credential = request.headers.get("Authorization", "").partition(" ")
    is_bearer = scheme.lower() == "bearer" and _matches_secret(credential, secret)
    session_id = "bearer" if is_bearer else _get_session_id(request, secret)
    if session_id is None:
        return _render_sign_in(request, next_url)
    request = request.clone(client_max_size=MAX_FORM_BYTES)
    request[CSRF_TOKEN] = TokenPurpose.CSRF.create_token(secret, session_id)
    # Browsers never attach a bearer token by themselves. Signing out must work from a stale tab.
    if request.method == "POST" and not is_bearer and prefix != "/sign-out":
        form = await read_form(request)
        if TokenPurpose.CSRF.verify_token(secret, form.get("csrf", "")) != session_id:
            message = "It came from another site or an earlier session. Go back and resubmit it."
            return render_error(request, "The form was rejected", message, status=403)
    return await handler(request)


async def read_form(request: web.Request) -> dict[str, str]:
    """Return the posted fields, with CRLF normalized to LF."""
    # No page uploads files, and /sign-in is public, so the multipart parser is never exposed.
    if request.content_type.startswith("multipart/"):
        raise web.HTTPBadRequest(text="Send the form as application/x-www-form-urlencoded.\n")
    try:
        form = await request.post()
    except ValueError, LookupError:
        raise web.HTTPBadRequest(text="The body is not a form in UTF-8.\n") from None
    return {key: text.replace("\r\n", "\n") for key, text in form.items() if isinstance(text, str)}


async def sign_in(request: web.Request) -> web.Response:
    """Start a session from the sign-in link or form. The redirect removes the token from the URL.

    An existing session is kept, so that the CSRF tokens in open tabs stay valid.
    """
    fields = dict(request.query)
    if request.method == "POST":
        fields = await read_form(request.clone(client_max_size=MAX_SIGN_IN_BYTES))
    credential, next_url = fields.get("token", ""), fields.get("next", "")
    secret = request.app[STATE].settings.operator_token
    if secret is None:
        return _render_sign_in(request, next_url)
    session_id = _get_session_id(request, secret)
    response = redirect(next_url if _PAGE_URL.fullmatch(next_url) else "/")
    is_valid_link = TokenPurpose.LINK.verify_token(secret, credential) is not None
    if is_valid_link or _matches_secret(credential, secret):
        token = TokenPurpose.SESSION.create_token(secret, session_id or secrets.token_hex(16))
        set_cookie(request, response, SESSION_COOKIE, token)
    elif session_id is None:
        return _render_sign_in(request, next_url, is_rejected=bool(credential))
    return response


async def sign_out(_: web.Request) -> web.Response:
    """Delete the session cookie."""
    response = redirect("/sign-in")
    response.del_cookie(SESSION_COOKIE)
    return response


def set_cookie(request: web.Request, response: web.Response, name: str, value: str) -> None:
    """Set an HTTP-only cookie with the lifetime of a session."""
    response.set_cookie(
        name,
        value,
        max_age=TokenPurpose.SESSION.ttl_seconds,
        httponly=True,
        samesite="Lax",  # Strict would omit it when GitHub redirects to /setup/done.
        secure=is_https(request),
    )


def get_secret(request: web.Request) -> SecretStr:
    """Return the operator token, in a handler behind `require_operator`."""
    secret = request.app[STATE].settings.operator_token
    assert secret is not None, "require_operator rejects every request if operator_token is unset"
    return secret


def is_https(request: web.Request) -> bool:
    """Return whether the browser connected over HTTPS, directly or through a proxy."""
    return request.secure or request.headers.get("X-Forwarded-Proto", "").startswith("https")


def _get_session_id(request: web.Request, secret: SecretStr) -> str | None:
    return TokenPurpose.SESSION.verify_token(secret, request.cookies.get(SESSION_COOKIE, ""))


def _matches_secret(credential: str, secret: SecretStr) -> bool:
    expected = secret.get_secret_value().encode()
    return hmac.compare_digest(credential.strip().encode(errors="replace"), expected)


def _render_sign_in(
    request: web.Request, next_url: str, *, is_rejected: bool = False
) -> web.Response:
    if accepts_html(request):
        context = {
            "next_url": next_url if _PAGE_URL.fullmatch(next_url) else "",
            "has_token": request.app[STATE].settings.operator_token is not None,
            "is_rejected": is_rejected,
        }
        response = render(request, "sign_in", context, status=401)
    else:
        response = web.Response(status=401, text="Send `Authorization: Bearer OPERATOR_TOKEN`.\n")
    response.headers["WWW-Authenticate"] = 'Bearer realm="issuesmith"'
    return response
