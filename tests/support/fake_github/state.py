"""Tokens, rate limits, the request log, and a request that knows its caller."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from issuesmith_cli.demo.fake_github import routing
from issuesmith_cli.demo.fake_github.routing import ApiError
from issuesmith_cli.demo.fake_github.serializer import API_PATH
from issuesmith_cli.demo.fake_github.state import Installation

MAX_TEXT_CHARACTERS = 65_536


@dataclass(eq=False, kw_only=True)
class Token:
    """An installation token, or a read-only personal token."""

    login: str
    installation: Installation | None = None
    repository_ids: list[int] | None = None
    expires_at: float = float("inf")

    def can_access(self, repository):
        if self.installation is None:
            return repository.get_role(self.login) != "none"
        is_in_scope = self.repository_ids is None or repository.id in self.repository_ids
        return is_in_scope and repository in self.installation.repositories


@dataclass(kw_only=True)
class RateLimit:
    limit: int
    used: int = 0
    resets_at: float = field(default_factory=lambda: time.time() + 3600)
    blocked_until: float = 0
    sends_retry_after: bool = True


@dataclass(frozen=True, kw_only=True)
class Call:
    """An entry of the request log. A dropped response has status 0."""

    method: str
    path: str
    status: int
    installation_id: int | None
    at: float

    def __str__(self):
        return f"{self.method} {self.path}"


class ValidationError(ApiError):
    def __init__(self, field, message, code="custom"):
        errors = [{"resource": "Request", "code": code, "field": field, "message": message}]
        super().__init__(422, "Validation Failed", errors=errors)


@dataclass(kw_only=True)
class Request(routing.Request):
    method: str
    path_template: str
    headers: Mapping[str, str]
    token: Token | None

    @property
    def path(self):
        return self.url.path.removeprefix(API_PATH)

    @property
    def installation_id(self):
        return self.token.installation.id if self.token and self.token.installation else None

    def require_text(self, name):
        """Return the body field `name`, which must be a non-blank string."""
        value = self.data.get(name)
        if not isinstance(value, str) or not value.strip():
            raise ValidationError(name, f"{name} cannot be blank", "missing_field")
        if len(value) > MAX_TEXT_CHARACTERS:
            message = f"{name} is too long (maximum is {MAX_TEXT_CHARACTERS} characters)"
            raise ValidationError(name, message)
        return value

    def get_optional_text(self, name):
        return self.require_text(name) if self.data.get(name) else None

    def build_redirect(self, location):
        status = 301 if self.method == "GET" else 307
        return ApiError(status, "Moved Permanently", {"location": location}, url=location)
