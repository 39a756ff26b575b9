"""The routes and middleware of the operator's pages."""

from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from redis import RedisError

from issuesmith_bot.state import STATE
from issuesmith_bot.web import auth, metrics, playground, setup, status
from issuesmith_bot.web.playground_form import REQUEST_MODELS
from issuesmith_bot.web.rendering import accepts_html, add_security_headers, redirect, render_error


def add_pages(app: web.Application, *, shares_data_dir: bool) -> None:
    """Add the pages to `app`. Set-up stores the credentials only if `shares_data_dir` is true."""
    app[setup.SHARES_DATA_DIR] = shares_data_dir
    app[metrics.WEBHOOK_STATUS_COUNTS] = metrics.create_status_counter()
    remove_trailing_slash = web.normalize_path_middleware(append_slash=False, remove_slash=True)
    app.middlewares.extend(
        [_handle_client_errors, remove_trailing_slash, auth.require_operator, _handle_redis_errors]
    )
    app.on_response_prepare.extend([add_security_headers, metrics.count_webhook_response])
    form_path = "/playground/{kind:" + "|".join(REQUEST_MODELS) + "}"
    app.add_routes(
        [
            web.get("/", _redirect_home),
            web.get("/sign-in", auth.sign_in),
            web.post("/sign-in", auth.sign_in),
            web.post("/sign-out", auth.sign_out),
            web.get("/setup", setup.show_form),
            web.post("/setup", setup.submit_form),
            web.get("/setup/review", setup.show_review),
            web.get("/setup/done", setup.finish_registration, allow_head=False),
            web.get("/playground", playground.show_form),
            web.post("/playground", playground.submit_form),
            web.get(form_path, playground.show_form),
            web.post(form_path, playground.submit_form),
            web.get("/playground/runs/{run_id:[0-9a-f]{16}}", playground.show_run),
            web.get("/status", status.show_status),
            web.post("/status/retry", status.retry_jobs),
            web.post(
                "/status/resume/{installation_id:[0-9]{1,20}}/{repository_id:[0-9]{1,20}}",
                status.resume_comments,
            ),
            web.get("/metrics", metrics.export_metrics),
            web.static("/static", Path(__file__).with_name("static")),
        ]
    )


async def _redirect_home(request: web.Request) -> web.Response:
    return redirect("/status" if setup.is_set_up(request.app[STATE].settings) else "/setup")


@web.middleware
async def _handle_client_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPClientError as error:
        if not accepts_html(request):
            raise
        if isinstance(error, web.HTTPNotFound | web.HTTPMethodNotAllowed):
            title, message = "Page not found", f"There is no page at {request.path}."
        else:
            title, message = "The request was rejected", error.text or error.reason
        return render_error(request, title, message, status=error.status)


@web.middleware
async def _handle_redis_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except RedisError:
        message = "No event is accepted until it recovers. Run `issuesmith doctor` for the cause."
        return render_error(request, "Redis is not available", message, status=503, can_retry=True)
