"""Authentication, permissions and rate limits."""

import math
import time

import jwt

from issuesmith_cli.demo.fake_github.routing import REPOSITORY, ApiError, NotFoundError
from tests.support.fake_github.state import RateLimit

API_VERSIONS = {"2022-11-28", "2026-03-10"}

# By the path segment that follows the repository's name. Other paths require `metadata`.
_PERMISSIONS = {
    "issues": "issues",
    "labels": "issues",
    "git": "contents",
    "compare": "contents",
    "pulls": "pull_requests",
}


def get_credential(headers):
    return headers.get("authorization", "").partition(" ")[2]


def authorize_request(request):
    """Reject a request that GitHub would reject, and set `request.repository`."""
    if "user-agent" not in request.headers:
        raise ApiError(403, "Please make sure your request has a User-Agent header")
    if request.headers.get("x-github-api-version", "2022-11-28") not in API_VERSIONS:
        raise ApiError(400, "The version you specified is not a supported version")
    segments = request.path_template.split("/")[1:]
    if segments[0] == "app":
        _check_jwt(request, request.github.app)
    elif segments[0] != "app-manifests":
        is_required = segments[0] == "installation" or request.method != "GET"
        _check_token(request, is_required=is_required)
    _check_rate_limit(get_rate_limit(request))
    if request.path_template.startswith(REPOSITORY):
        request.repository = _find_repository(request)
        permission = _PERMISSIONS.get("".join(segments[3:4]), "metadata")
        _check_permission(request, permission)
        if permission == "contents" and not request.repository.branches:
            raise ApiError(409, "Git Repository is empty.")


def get_rate_limit(request):
    """An installation's tokens share one limit; so do the App's JWTs and anonymous callers."""
    github, caller = request.github, request.installation_id or request.login
    rate_limit = github.rate_limits.get(caller)
    if rate_limit is None or rate_limit.resets_at <= time.time():
        rate_limit = github.rate_limits[caller] = RateLimit(limit=github.hourly_limit)
    return rate_limit


def build_rate_limit_headers(rate_limit):
    values = {
        "limit": rate_limit.limit,
        "remaining": max(rate_limit.limit - rate_limit.used, 0),
        "used": rate_limit.used,
        "reset": math.ceil(rate_limit.resets_at),
        "resource": "core",
    }
    return {f"x-ratelimit-{name}": str(value) for name, value in values.items()}


def is_visible(request, repository):
    return not repository.private or bool(request.token and request.token.can_access(repository))


def list_visible_repositories(request):
    return [item for item in request.github.repositories.values() if is_visible(request, item)]


def _check_rate_limit(rate_limit):
    if rate_limit.used >= rate_limit.limit:
        raise ApiError(403, "API rate limit exceeded for installation.")
    if (delay_seconds := rate_limit.blocked_until - time.time()) > 0:
        message = "You have exceeded a secondary rate limit."
        if rate_limit.sends_retry_after:
            raise ApiError(429, message, {"retry-after": str(math.ceil(delay_seconds))})
        raise ApiError(403, message)


def _check_jwt(request, app):
    scheme = request.headers.get("authorization", "").partition(" ")[0]
    try:
        claims = jwt.decode(
            get_credential(request.headers) if scheme.lower() == "bearer" else "",
            jwt.Key.load(app.key.public_key(), "RS256"),
            algorithms=["RS256"],
            issuer=[str(app.id), app.client_id],
            options={"require": ["iat", "exp"]},
        )
    except jwt.InvalidTokenError:
        raise ApiError(401, "A JSON web token could not be decoded") from None
    if claims["exp"] > time.time() + 600:
        raise ApiError(401, "'Expiration time' claim ('exp') is too far in the future")


def _check_token(request, *, is_required):
    token = request.token
    if token is None and get_credential(request.headers):
        raise ApiError(401, "Bad credentials")
    if token is None and is_required:
        raise ApiError(401, "Requires authentication")
    if token and token.expires_at <= time.time():
        raise ApiError(401, "Bad credentials")
    if token and token.installation and token.installation.suspended:
        raise ApiError(403, "This installation has been suspended")


def _find_repository(request):
    repositories = list_visible_repositories(request)
    if "repository_id" in request.parameters:
        for repository in repositories:
            if repository.id == int(request.parameters["repository_id"]):
                return repository
        raise NotFoundError
    name = "{owner}/{repo}".format_map(request.parameters)
    for repository in repositories:
        if repository.full_name.lower() == name.lower():
            return repository
    for repository in repositories:
        if name.lower() in map(str.lower, repository.former_names):
            new_path = f"/repositories/{repository.id}"
            raise request.build_redirect(str(request.url).replace(f"/repos/{name}", new_path, 1))
    raise NotFoundError


def _check_permission(request, permission):
    repository, token = request.repository, request.token
    level = "read" if request.method == "GET" else "write"
    if level == "read" and not repository.private:
        return
    if token and token.installation:
        granted_level = token.installation.permissions.get(permission)
        is_allowed = token.can_access(repository) and granted_level in {level, "write"}
    else:
        is_allowed = level == "read"
    if not is_allowed:
        caller = "integration" if request.installation_id else "personal access token"
        headers = {"x-accepted-github-permissions": f"{permission}={level}"}
        raise ApiError(403, f"Resource not accessible by {caller}", headers)
    if level == "write" and repository.archived:
        raise ApiError(403, "Repository was archived so is read-only.")
