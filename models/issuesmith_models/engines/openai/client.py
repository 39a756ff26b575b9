"""The model server's HTTP client, with timeouts and retries."""

from http import HTTPStatus
from typing import Any

import urllib3
from pydantic import BaseModel, ValidationError

from issuesmith.errors import IssuesmithError
from issuesmith.github.errors import TransientError
from issuesmith.settings import Settings

MAX_CONNECTIONS = 16
CONNECT_TIMEOUT_SECONDS = 5
RETRY_POLICY = urllib3.Retry(
    total=2,
    read=1,
    backoff_factor=0.5,
    allowed_methods=None,
    status_forcelist=(408, 429, *range(500, 600)),
    respect_retry_after_header=False,  # The queue handles long delays.
)


class ModelServerUnavailableError(TransientError):
    """The server is down, overloaded or too slow. The job is retried with backoff."""

    reason = "model_server_unavailable"


class ModelServerClient:
    """Errors include no response body, because a server may echo the API key or the prompt."""

    def __init__(self, settings: Settings) -> None:
        self.url = str(settings.engine_url).removesuffix("/v1")
        key = settings.engine_api_key
        self._pool = urllib3.PoolManager(
            maxsize=MAX_CONNECTIONS,
            headers={"Authorization": f"Bearer {key.get_secret_value()}"} if key else None,
            retries=RETRY_POLICY,
            # Both attempts must end before the job times out, which would count as a crash.
            timeout=urllib3.Timeout(
                connect=CONNECT_TIMEOUT_SECONDS, read=settings.job_timeout_seconds / 4
            ),
        )

    def get_optional[T: BaseModel](self, path: str, response_type: type[T]) -> T | None:
        """GET `path`, or return None if this server does not implement it."""
        response = self._send_request("GET", path, None)
        try:
            return (
                response_type.model_validate_json(response.data)
                if response.status == HTTPStatus.OK
                else None
            )
        except ValidationError:
            return None

    def post[T: BaseModel](self, path: str, body: dict[str, Any], response_type: type[T]) -> T:
        response = self._send_request("POST", path, body)
        if response.status != HTTPStatus.OK:
            raise IssuesmithError(
                f"POST {self.url}{path} returned HTTP {response.status}. Check "
                "ISSUESMITH_ENGINE_URL, ISSUESMITH_ENGINE_MODEL and the server's log."
            )
        try:
            return response_type.model_validate_json(response.data)
        except ValidationError:
            raise IssuesmithError(
                f"POST {self.url}{path} returned no OpenAI-compatible completion. "
                "Check ISSUESMITH_ENGINE_URL."
            ) from None

    def _send_request(
        self, method: str, path: str, body: dict[str, Any] | None
    ) -> urllib3.BaseHTTPResponse:
        try:
            response = self._pool.request(method, self.url + path, json=body, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", error)
            is_status = isinstance(cause, urllib3.exceptions.ResponseError)
            raise ModelServerUnavailableError(
                f"The model server at {self.url} is unavailable "
                f"({cause if is_status else type(cause).__name__})"
            ) from None
        # A gateway may forbid every path outside /v1, whatever the key.
        is_api_path = path.startswith("/v1/")
        if is_api_path and _is_gateway_response(response):
            raise ModelServerUnavailableError(
                f"The response from {self.url}{path} (HTTP {response.status}) is not from a model "
                "server. Check any proxy, and ISSUESMITH_ENGINE_URL."
            )
        if response.status == 401 or (response.status == 403 and is_api_path):
            raise IssuesmithError(
                f"The model server at {self.url} returned HTTP {response.status}. "
                "Check ISSUESMITH_ENGINE_API_KEY."
            )
        return response


def _is_gateway_response(response: urllib3.BaseHTTPResponse) -> bool:
    """A 401 is excluded, because a gateway may be what validates the API key."""
    is_html = response.data.lstrip().startswith(b"<")
    return response.status == 407 or (is_html and response.status != 401)
