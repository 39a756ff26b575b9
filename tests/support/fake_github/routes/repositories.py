"""An account's repositories, and a user's permission."""

from issuesmith_cli.demo.fake_github import routes as demo
from issuesmith_cli.demo.fake_github.routing import REPOSITORY, ApiError, NotFoundError, RouteTable
from tests.support.fake_github.access import list_visible_repositories

routes = RouteTable()


@routes.register("GET", "/orgs/{org}/repos")
@routes.register("GET", "/users/{username}/repos")
def list_repositories(request):
    """Every account here is both a user and an organization."""
    (account,) = map(str.lower, request.parameters.values())
    owned = [item for item in list_visible_repositories(request) if item.owner.lower() == account]
    if not owned:
        raise NotFoundError
    return request.paginate(owned, request.serializer.dump_repository)


@routes.register("GET", REPOSITORY + "/collaborators/{username}/permission")
def get_permission(request):
    if request.token is None:
        raise ApiError(401, "Requires authentication")
    return demo.get_permission(request)
