"""Serves the routes with fault injection, authorization, ETags and a request log."""

import hashlib
import json
import time
from functools import partial

from aiohttp import web

from issuesmith_cli.demo.fake_github import routes as demo
from issuesmith_cli.demo.fake_github.routing import REPOSITORY, ApiError
from issuesmith_cli.demo.fake_github.server import build_path_pattern
from tests.support.fake_github import access
from tests.support.fake_github.routes import app, git, issues, pulls, repositories
from tests.support.fake_github.state import Call, Request

ROUTES = demo.routes | app.routes | repositories.routes | issues.routes | git.routes | pulls.routes


def build_api_routes(github):
    return [
        web.route(method, build_path_pattern(alias), partial(_handle_request, github, path))
        for method, path in ROUTES
        for alias in {path, path.replace(REPOSITORY, "/repositories/{repository_id}")}
    ]


async def _handle_request(github, path_template, http_request):
    token = github.tokens.get(access.get_credential(http_request.headers))
    request = Request(
        github=github,
        method=http_request.method,
        path_template=path_template,
        url=http_request.url,
        headers=http_request.headers,
        parameters=http_request.match_info,
        token=token,
        login=token.login if token else "",
    )
    apply = partial(_apply_request, request, await http_request.read())
    request_line = f"{request.method} {request.path}"
    injection = next(
        (item for item in github.injections if item.should_trigger(request_line)), None
    )
    response = await injection.fault(request, apply) if injection else apply()
    http_response = web.Response() if response is None else _encode_response(request, response)
    github.calls.append(
        Call(
            method=request.method,
            path=request.path,
            status=http_response.status if response else 0,
            installation_id=request.installation_id,
            at=time.time(),
        )
    )
    if response is None and http_request.transport:
        http_request.transport.close()
    return http_response


def _apply_request(request, body):
    with request.github.lock:
        try:
            access.authorize_request(request)
            request.data = _parse_body(body)
            return ROUTES[request.method, request.path_template](request)
        except ApiError as error:
            return error.response


def _parse_body(body):
    try:
        data = json.loads(body or b"{}")
    except ValueError:
        data = None
    if not isinstance(data, dict):
        raise ApiError(400, "Problems parsing JSON")
    return data


def _encode_response(request, response):
    status, headers = response.status, dict(response.headers)
    if isinstance(response.data, bytes):
        return web.Response(body=response.data, status=status, content_type="text/html")
    text = json.dumps(response.data)
    if request.method == "GET" and status == 200:
        # As on GitHub, an ETag is valid for one credential only.
        credential = access.get_credential(request.headers)
        headers["etag"] = f'W/"{hashlib.sha256((credential + text).encode()).hexdigest()}"'
        if request.headers.get("if-none-match") == headers["etag"]:
            status = 304
    rate_limit = access.get_rate_limit(request)
    rate_limit.used += status != 304
    headers = access.build_rate_limit_headers(rate_limit) | headers
    if status in {204, 304}:
        return web.Response(status=status, headers=headers)
    return web.json_response(text=text, status=status, headers=headers)
