"""The request, the response and the route table of the fake REST API."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from yarl import URL

from issuesmith_cli.demo.fake_github.serializer import Json, ResponseSerializer
from issuesmith_cli.demo.fake_github.state import Repository

if TYPE_CHECKING:
    from issuesmith_cli.demo.fake_github.server import DemoGitHub

REPOSITORY = "/repos/{owner}/{repo}"


@dataclass(frozen=True)
class Response:
    data: Any
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


class ApiError(Exception):
    def __init__(
        self, status: int, message: str, headers: Mapping[str, str] | None = None, **fields: Any
    ) -> None:
        data = {"message": message, "documentation_url": "https://docs.github.com/rest", **fields}
        self.response = Response(data, status, headers or {})


class NotFoundError(ApiError):
    def __init__(self) -> None:
        super().__init__(404, "Not Found")


@dataclass(kw_only=True)
class Request:
    github: DemoGitHub
    url: URL
    parameters: Mapping[str, str]
    login: str
    data: Json = field(default_factory=dict)
    repository: Repository = field(init=False)

    @property
    def serializer(self) -> ResponseSerializer:
        return self.github.serializer

    @property
    def page_size(self) -> int:
        return min(int(self.url.query.get("per_page", 30)), 100)

    def build_next_link(self, **query: int) -> dict[str, str]:
        return {"link": f'<{self.url.update_query(query)}>; rel="next"'}

    def paginate[T](self, items: Sequence[T], serialize: Callable[[T], Json]) -> Response:
        page_number = int(self.url.query.get("page", 1))
        end = page_number * self.page_size
        headers = self.build_next_link(page=page_number + 1) if end < len(items) else {}
        return Response(list(map(serialize, items[end - self.page_size : end])), 200, headers)


Handler = Callable[[Request], Response]


class RouteTable(dict[tuple[str, str], Handler]):
    """Handlers by HTTP method and path template."""

    def register(self, method: str, path: str) -> Callable[[Handler], Handler]:
        def add_handler(handler: Handler) -> Handler:
            self[method, path] = handler
            return handler

        return add_handler
