"""Template rendering, redirects and security headers."""

import time
from collections.abc import Mapping
from datetime import UTC, datetime
from urllib.parse import quote

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from yarl import URL

from issuesmith.queue.health import describe_next_attempt, format_duration
from issuesmith_bot.web.markdown import render_markdown

CSRF_TOKEN = web.RequestKey("csrf_token", str)

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
)
_SECURITY_HEADERS = {
    "Content-Security-Policy": _CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
    # Omits the URL's query, which may hold a token. A stricter policy posts `Origin: null`.
    "Referrer-Policy": "strict-origin",
    "Cache-Control": "no-store",
}


def _render_code_spans(text: str) -> Markup:
    """Escape `text`, and wrap each span between backticks in a code element."""
    return Markup().join(
        Markup("<code>{}</code>").format(segment) if index % 2 else escape(segment)
        for index, segment in enumerate(text.split("`"))
    )


_environment = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.globals["now"] = time.time
_environment.filters |= {
    "markdown": render_markdown,
    "code_spans": _render_code_spans,
    "duration": format_duration,
    "next_attempt": describe_next_attempt,
    "utc": lambda timestamp: datetime.fromtimestamp(timestamp, UTC),
    "data_url": lambda text: "data:application/octet-stream," + quote(text),
    "thousands": "{:,}".format,
}


def render(
    request: web.Request,
    template_name: str,
    context: Mapping[str, object],
    *,
    status: int = 200,
    form_action_origin: str = "",
) -> web.Response:
    """Render a page. `form_action_origin` is the one other origin that its forms may post to."""
    template = _environment.get_template(f"{template_name}.html")
    html = template.render(context, csrf=request.get(CSRF_TOKEN, ""), path=request.path)
    policy = f"{_CONTENT_SECURITY_POLICY} {form_action_origin}".strip()
    return web.Response(
        body=html.encode(errors="replace"),
        status=status,
        content_type="text/html",
        charset="utf-8",
        headers={"Content-Security-Policy": policy},
    )


def render_error(
    request: web.Request, title: str, message: str, *, status: int, can_retry: bool = False
) -> web.Response:
    """Render an error page. With `can_retry`, a GET request gets a link that repeats it."""
    retry_url = request.rel_url if can_retry and request.method == "GET" else None
    context = {"title": title, "message": message, "retry_url": retry_url}
    return render(request, "error", context, status=status)


def redirect(location: str | URL) -> web.Response:
    """Return a 303 redirect to `location`."""
    return web.Response(status=303, headers={"Location": str(location)})


def accepts_html(request: web.Request) -> bool:
    """Return whether the request comes from a browser's navigation."""
    return "text/html" in request.headers.get("Accept", "")


async def add_security_headers(_: web.Request, response: web.StreamResponse) -> None:
    """Add each security header that `response` does not set itself."""
    for name, value in _SECURITY_HEADERS.items():
        response.headers.setdefault(name, value)
