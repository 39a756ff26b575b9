"""The pages on which a user registers an App from a manifest, and installs it."""

import json
import re
import secrets
from functools import partial
from html import escape

from aiohttp import web
from yarl import URL

from issuesmith_cli.demo.fake_github.state import App


def build_registration_routes(github) -> list[web.RouteDef]:
    return [
        web.post("/settings/apps/new", partial(_register_app, github)),
        web.post("/organizations/{org}/settings/apps/new", partial(_register_app, github)),
        web.get("/apps/{slug}/installations/new", _show_install_form),
        web.post("/apps/{slug}/installations/new", partial(_install_app, github)),
    ]


async def _register_app(github, request: web.Request) -> web.Response:
    try:
        manifest = json.loads(str((await request.post())["manifest"]))
        homepage, redirect_url = manifest["url"], URL(manifest["redirect_url"])
        hook_url = URL(manifest["hook_attributes"]["url"])
    except KeyError, TypeError, ValueError:
        raise web.HTTPUnprocessableEntity(text="Invalid GitHub App configuration") from None
    # GitHub refuses every loopback URL. Here 127.0.0.1 must be accepted.
    if hook_url.host in {None, "localhost"}:
        raise web.HTTPUnprocessableEntity(text="Hook url isn't reachable over the public Internet")
    code = secrets.token_hex(20)
    github.manifest_codes[code] = App(
        slug=re.sub(r"[^a-z0-9]+", "-", manifest.get("name", homepage).lower()).strip("-"),
        owner=request.match_info.get("org", "operator"),
        webhook_url=str(hook_url),
        events=manifest.get("default_events", []),
        permissions={"metadata": "read", **manifest.get("default_permissions", {})},
    )
    raise web.HTTPFound(redirect_url.update_query(code=code, state=request.query.get("state", "")))


async def _show_install_form(request: web.Request) -> web.Response:
    form = '<form method="post"><button>Install</button></form>'
    return _render_page(f"Install {request.match_info['slug']} on all repositories", form)


async def _install_app(github, request: web.Request) -> web.Response:
    with github.lock:
        installed = {installation.account for installation in github.installations.values()}
        repositories = list(github.repositories.values())
        for owner in sorted({repository.owner for repository in repositories} - installed):
            github.install(
                *(repository for repository in repositories if repository.owner == owner)
            )
    return _render_page(f"{request.match_info['slug']} is installed")


def _render_page(title: str, content: str = "") -> web.Response:
    text = f"<!doctype html><title>Fake GitHub</title><h1>{escape(title)}</h1>{content}"
    return web.Response(text=text, content_type="text/html")
