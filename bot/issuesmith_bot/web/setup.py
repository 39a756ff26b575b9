"""`/setup`: registers the App through GitHub's manifest flow."""

import asyncio
import json
import logging
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address

from aiohttp import web
from yarl import URL

from issuesmith.errors import IssuesmithError
from issuesmith.github.app import (
    AppInfo,
    Installation,
    NewApp,
    convert_manifest,
    get_app,
    list_installations,
)
from issuesmith.github.connection import GitHub
from issuesmith.github.credentials import load_app_credentials
from issuesmith.github.errors import NotFound
from issuesmith.github.permissions import REQUIRED_EVENTS, REQUIRED_PERMISSIONS
from issuesmith.github.urls import get_web_url
from issuesmith.settings import PREFIX, Settings
from issuesmith.stored_credentials import StoredCredentials, store_credentials
from issuesmith_bot.state import STATE
from issuesmith_bot.web.auth import TokenPurpose, get_secret, is_https, read_form, set_cookie
from issuesmith_bot.web.rendering import redirect, render, render_error

log = logging.getLogger(__name__)

SHARES_DATA_DIR = web.AppKey("shares_data_dir", bool)
# Binds the flow to one browser. Unlike the session cookie, it survives signing out.
SETUP_COOKIE = "issuesmith_setup"
MAX_NAME_LENGTH = 34
MAX_URL_LENGTH = 500
GITHUB_TIMEOUT_SECONDS = 4

_FORM_FIELDS = ("address", "name", "organization", "github")
# The receiver's own routes, which end a URL that was copied from the browser.
_ROUTE_SUFFIX = re.compile(
    r"(?:/(?:setup(?:/review|/done)?|playground(?:/comment|/template|/repository|/runs/\w+)?"
    r"|status|metrics|sign-in|healthz|readyz))?(?:/webhook)?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class AppStatus:
    """`app` is None if the request to GitHub failed, or the receiver has no private key."""

    app: AppInfo | None = None
    installations: list[Installation] = field(default_factory=list)
    error: str = ""


@dataclass(frozen=True)
class Registration:
    """The validated set-up form."""

    name: str
    organization: str
    webhook_url: URL
    api_url: str

    @classmethod
    def from_form(cls, form: Mapping[str, str], *, default_api_url: str) -> Registration:
        """Validate `form`. An error message starts with the label of the invalid field."""
        name = " ".join(form.get("name", "").split())
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            raise IssuesmithError(f"App name must have 1 to {MAX_NAME_LENGTH} characters.")
        organization = form.get("organization", "").strip().removeprefix("@")
        if not re.fullmatch(r"[A-Za-z0-9_-]{0,39}", organization):
            raise IssuesmithError("Organisation must be a login, such as acme in github.com/acme.")
        api_url = _parse_api_url(form.get("github", ""), default_api_url)
        webhook_url = _parse_webhook_url(form.get("address", ""), api_url)
        return cls(name, organization, webhook_url, api_url)

    def build_form_url(self, state: str) -> URL:
        """Return the GitHub URL to which the browser posts the manifest."""
        owner_path = f"organizations/{self.organization}/" if self.organization else ""
        return (get_web_url(self.api_url) / f"{owner_path}settings/apps/new").with_query(
            state=state
        )

    def build_manifest(self, browser_origin: URL) -> dict[str, object]:
        """Return the App manifest. GitHub redirects back to `browser_origin`."""
        permissions = {name: level for name, (level, _) in REQUIRED_PERMISSIONS.items()}
        return {
            "name": self.name,
            "description": "Summarizes new issues and writes issue templates.",
            "url": str(self.webhook_url.origin()),
            "hook_attributes": {"url": str(self.webhook_url)},
            "redirect_url": str(browser_origin / "setup/done"),
            "public": False,
            "default_permissions": permissions,
            "default_events": REQUIRED_EVENTS,
        }


def is_set_up(settings: Settings) -> bool:
    """Return whether `settings` holds an App's credentials."""
    return bool(settings.app_id or settings.webhook_secret)


async def fetch_app_status(settings: Settings) -> AppStatus:
    """Fetch the App and its installations. A failure is returned, so that pages still load."""
    if not (settings.private_key or settings.private_key_path):
        return AppStatus()
    try:
        github = GitHub(settings.github_api_url, credentials=load_app_credentials(settings))
        async with github, asyncio.timeout(GITHUB_TIMEOUT_SECONDS):
            client = github.create_app_client()
            return AppStatus(await get_app(client), await list_installations(client))
    except IssuesmithError as error:
        return AppStatus(error=str(error))
    except TimeoutError:
        return AppStatus(error=f"no response in {GITHUB_TIMEOUT_SECONDS} seconds")


async def show_form(request: web.Request) -> web.Response:
    """Show the form, with the submitted values if the review page links back to it."""
    settings = request.app[STATE].settings
    if is_set_up(settings):
        return await _render_completed(request, status=200)
    if form := _decode_form(request):
        return _render_form(request, form)
    origin = _get_browser_origin(request)
    defaults = {
        "address": "" if _is_private_host(origin) else str(origin),
        "name": f"issuesmith-{secrets.token_hex(2)}",
        "github": str(get_web_url(settings.github_api_url)),
    }
    return _render_form(request, defaults, is_pristine=True)


async def submit_form(request: web.Request) -> web.Response:
    """Validate the form and redirect to the review page, which Back and Reload can then load."""
    settings = request.app[STATE].settings
    if is_set_up(settings):
        return await _render_completed(request, status=409)
    form = await read_form(request)
    try:
        Registration.from_form(form, default_api_url=settings.github_api_url)
    except IssuesmithError as error:
        return _render_form(request, form, error=str(error))
    values = {name: " ".join(form.get(name, "").split()) for name in _FORM_FIELDS}
    payload = json.dumps(values | {"origin": str(_get_browser_origin(request))})
    token = TokenPurpose.SETUP_FORM.create_token(get_secret(request), payload)
    return redirect(URL("/setup/review").with_query(form=token))


async def show_review(request: web.Request) -> web.Response:
    """Show the requested permissions, with the form that posts the manifest to GitHub."""
    settings, form = request.app[STATE].settings, _decode_form(request)
    if is_set_up(settings) or not form:
        return redirect("/setup")
    registration = Registration.from_form(form, default_api_url=settings.github_api_url)
    browser_id = _get_browser_id(request) or secrets.token_hex(16)
    payload = f"{browser_id} {registration.api_url}"
    state = TokenPurpose.SETUP_STATE.create_token(get_secret(request), payload)
    action_url = registration.build_form_url(state)
    context = {
        "registration": registration,
        "action_url": action_url,
        "edit_url": URL("/setup").with_query(form=request.query["form"]),
        "manifest": json.dumps(registration.build_manifest(URL(form["origin"]))),
        "permissions": REQUIRED_PERMISSIONS,
    }
    response = render(request, "setup_review", context, form_action_origin=str(action_url.origin()))
    set_cookie(request, response, SETUP_COOKIE, browser_id)
    return response


async def finish_registration(request: web.Request) -> web.Response:
    """Exchange the single-use code in GitHub's redirect for the new App's credentials."""
    if is_set_up(request.app[STATE].settings):
        return await _render_completed(request, status=409)
    state, code = request.query.get("state", ""), request.query.get("code")
    payload = TokenPurpose.SETUP_STATE.verify_token(get_secret(request), state) or ""
    browser_id, _, api_url = payload.partition(" ")
    if not code or browser_id != _get_browser_id(request):
        message = "Open this URL in the browser in which set-up was started, or start again."
        return render_error(request, "This set-up link is not valid", message, status=400)
    try:
        async with GitHub(api_url) as github:
            app = await convert_manifest(github.create_user_client(), code)
    except NotFound:
        message = (
            "GitHub returns the credentials once, within an hour. If you have saved them, nothing "
            "is lost. Otherwise delete the App on GitHub, and start set-up again."
        )
        return render_error(request, "The set-up code is used or expired", message, status=502)
    except IssuesmithError as error:
        title = "The App's credentials did not arrive"
        message = f"The App exists on GitHub, and you can try again for an hour. Cause: {error}."
        return render_error(request, title, message, status=502, can_retry=True)
    return _save_credentials(request, app, api_url)


def _save_credentials(request: web.Request, app: NewApp, api_url: str) -> web.Response:
    """Store the credentials, or offer them as a download: the response has their only copy."""
    if not app.webhook_secret:
        message = f"Delete {app.name} on GitHub, and start set-up again."
        return render_error(request, "GitHub returned no webhook secret", message, status=502)
    credentials = StoredCredentials(
        app_id=str(app.id),
        private_key=app.pem.get_secret_value(),
        webhook_secret=app.webhook_secret.get_secret_value(),
        github_api_url=api_url,
    )
    log.info("registered the GitHub App %s", app.slug)
    storage_error = ""
    if request.app[SHARES_DATA_DIR]:
        try:
            store_credentials(request.app[STATE].settings, credentials)
            return redirect(f"{app.html_url}/installations/new")
        except (IssuesmithError, OSError) as error:
            storage_error = str(error)
    context = {"app": app, "env": _format_env_file(credentials), "storage_error": storage_error}
    return render(request, "setup_env", context)


def _format_env_file(credentials: StoredCredentials) -> str:
    """Use single quotes and escaped newlines, which a shell, Compose and systemd parse alike."""
    private_key = credentials.private_key.strip().replace("\n", "\\n")
    return (
        f"{PREFIX}GITHUB_API_URL={credentials.github_api_url}\n"
        f"{PREFIX}APP_ID={credentials.app_id}\n"
        f"{PREFIX}WEBHOOK_SECRET={credentials.webhook_secret}\n"
        f"{PREFIX}PRIVATE_KEY='{private_key}'\n"
    )


def _render_form(
    request: web.Request, form: Mapping[str, str], *, error: str = "", is_pristine: bool = False
) -> web.Response:
    context = {
        "form": form,
        "error": error,
        "is_pristine": is_pristine,
        "port": (request.get_extra_info("sockname") or ("", 8000))[1],
        "max_name_length": MAX_NAME_LENGTH,
    }
    return render(request, "setup", context, status=400 if error else 200)


async def _render_completed(request: web.Request, *, status: int) -> web.Response:
    app_status = await fetch_app_status(request.app[STATE].settings)
    return render(request, "setup_done", {"app_status": app_status}, status=status)


def _decode_form(request: web.Request) -> dict[str, str]:
    """Return the values in the `form` query parameter, or nothing if its token is invalid."""
    token = request.query.get("form", "")
    return dict(
        json.loads(TokenPurpose.SETUP_FORM.verify_token(get_secret(request), token) or "{}")
    )


def _get_browser_id(request: web.Request) -> str | None:
    browser_id = request.cookies.get(SETUP_COOKIE, "")
    return browser_id if re.fullmatch("[0-9a-f]{32}", browser_id) else None


def _get_browser_origin(request: web.Request) -> URL:
    """Prefer the Origin header, because a proxy may rewrite Host."""
    origin = request.headers.get("Origin", "")
    if origin.startswith(("http://", "https://")):
        return URL(origin).origin()
    return request.url.origin().with_scheme("https" if is_https(request) else "http")


def _is_private_host(url: URL) -> bool:
    host = (url.host or "").rstrip(".")
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal", ".lan"))


def _is_github_cloud(url: URL) -> bool:
    return url.host == "github.com" or (url.host or "").endswith(".ghe.com")


def _parse_api_url(text: str, default: str) -> str:
    origin = _parse_url(text, "GitHub URL").origin() if text.strip() else get_web_url(default)
    if origin.host in {"www.github.com", "api.github.com"}:
        origin = origin.with_host("github.com")
    if origin == get_web_url(default):
        return default
    return f"https://api.{origin.host}" if _is_github_cloud(origin) else str(origin / "api/v3")


def _parse_webhook_url(text: str, api_url: str) -> URL:
    url = _parse_url(text, "Public URL")
    if _is_private_host(url) and _is_github_cloud(get_web_url(api_url)):
        raise IssuesmithError(
            f"Public URL has the host {url.host}, which GitHub cannot reach. "
            "Enter a public host, or start a tunnel."
        )
    if url.host == "smee.io":  # A channel receives deliveries at its own URL.
        return url
    return url.with_path(_ROUTE_SUFFIX.sub("", url.path.rstrip("/"), count=1) + "/webhook")


def _parse_url(text: str, field_label: str) -> URL:
    text = text.strip()
    try:
        url = URL(text if "://" in text else f"https://{text}")
        has_valid_host = re.fullmatch(r"[a-z0-9._:-]+", url.raw_host or "") and not url.user
        if has_valid_host and url.scheme in {"http", "https"} and len(text) < MAX_URL_LENGTH:
            return url
    except ValueError:
        pass
    raise IssuesmithError(f"{field_label} must be an HTTP URL, such as https://host.example.com.")
