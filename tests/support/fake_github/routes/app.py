"""The App, its installations, their tokens, and its deliveries."""

import secrets
import time

from issuesmith_cli.demo.fake_github.routing import ApiError, NotFoundError, Response, RouteTable
from issuesmith_cli.demo.fake_github.serializer import copy_fields
from issuesmith_cli.demo.fake_github.state import format_timestamp
from tests.support.fake_github.state import Token

routes = RouteTable()

REDELIVERY_WINDOW_SECONDS = 3 * 24 * 3600


@routes.register("POST", "/app-manifests/{code}/conversions")
def convert_manifest(request):
    app = request.github.manifest_codes.pop(request.parameters["code"], None)
    if app is None:
        raise NotFoundError
    request.github.app = app
    credentials = {
        "pem": app.private_key,
        "webhook_secret": app.webhook_secret,
        "client_secret": secrets.token_hex(20),
    }
    return Response(request.serializer.dump_app(app) | credentials, 201)


@routes.register("GET", "/app/hook/config")
def get_hook_config(request):
    url = request.github.app.webhook_url
    return Response({"url": url, "content_type": "json", "secret": "********", "insecure_ssl": "0"})


@routes.register("GET", "/app/installations")
def list_installations(request):
    github = request.github
    return request.paginate(
        list(github.installations.values()),
        lambda item: github.serializer.dump_installation(item, github.app),
    )


@routes.register("POST", "/app/installations/{installation_id}/access_tokens")
def create_token(request):
    github = request.github
    installation = github.installations.get(int(request.parameters["installation_id"]))
    if installation is None:
        raise NotFoundError
    if installation.suspended:
        raise ApiError(403, "This installation has been suspended")
    repository_ids = request.data.get("repository_ids")
    if set(repository_ids or ()) - {repository.id for repository in installation.repositories}:
        raise ApiError(
            422,
            "There is at least one repository that does not exist "
            "or is not accessible to the parent installation.",
        )
    token = Token(
        login=github.app.login,
        installation=installation,
        repository_ids=repository_ids,
        expires_at=time.time() + github.token_ttl_seconds,
    )
    secret = f"ghs_{github.app.id}_" + ".".join(secrets.token_urlsafe(126) for _ in range(3))
    github.tokens[secret] = token
    grant = {"token": secret, "expires_at": format_timestamp(token.expires_at)}
    return Response({**grant, "permissions": installation.permissions}, 201)


@routes.register("GET", "/installation/repositories")
def list_accessible_repositories(request):
    token = request.token
    if token is None or token.installation is None:
        raise ApiError(403, "You must authenticate with an installation access token")
    repositories = [item for item in request.github.repositories.values() if token.can_access(item)]
    page = request.paginate(repositories, request.serializer.dump_repository)
    return Response(
        {"total_count": len(repositories), "repositories": page.data}, 200, page.headers
    )


@routes.register("GET", "/app/hook/deliveries")
def list_deliveries(request):
    """The cursor is an id, so new deliveries do not shift a page."""
    cursor = int(request.url.query.get("cursor", 2**63))
    older = [delivery for delivery in _list_recent_deliveries(request) if delivery.id < cursor]
    page = sorted(older, key=lambda delivery: -delivery.id)[: request.page_size]
    headers = request.build_next_link(cursor=page[-1].id) if len(older) > len(page) else {}
    return Response([_dump_delivery(delivery) for delivery in page], 200, headers)


@routes.register("POST", "/app/hook/deliveries/{delivery_id}/attempts")
def redeliver_event(request):
    for delivery in _list_recent_deliveries(request):
        if delivery.id == int(request.parameters["delivery_id"]):
            request.github.redeliver(delivery)
            return Response({}, 202)
    raise ApiError(422, "The delivery cannot be redelivered")


def _list_recent_deliveries(request):
    oldest = format_timestamp(time.time() - REDELIVERY_WINDOW_SECONDS)
    return [item for item in request.github.webhooks.deliveries if item.delivered_at >= oldest]


def _dump_delivery(delivery):
    return {
        **copy_fields(delivery, "id guid event action redelivery delivered_at status status_code"),
        "duration": 0.0,
        "installation_id": delivery.payload.get("installation", {}).get("id"),
        "repository_id": delivery.payload.get("repository", {}).get("id"),
    }
