"""Pull requests."""

from issuesmith_cli.demo.fake_github import routes as demo
from issuesmith_cli.demo.fake_github.routes import PULLS
from issuesmith_cli.demo.fake_github.routing import NotFoundError, Response, RouteTable
from issuesmith_cli.demo.fake_github.state import Pull
from tests.support.fake_github.history import list_commits_ahead
from tests.support.fake_github.state import ValidationError

routes = RouteTable()


@routes.register("POST", PULLS)
def create_pull(request):
    repository, branches = request.repository, request.repository.branches
    if not repository.has_pull_requests:
        raise NotFoundError
    head = request.require_text("head").removeprefix(f"{repository.owner}:")
    base = request.require_text("base")
    for name, branch in {"head": head, "base": base}.items():
        if branch not in branches:
            raise ValidationError(name, f"{name} is invalid", "invalid")
    if any((pull.head, pull.base, pull.state) == (head, base, "open") for pull in repository.pulls):
        message = f"A pull request already exists for {repository.owner}:{head}."
        raise ValidationError("head", message)
    if not list_commits_ahead(repository.objects, branches[base], branches[head]):
        raise ValidationError("head", f"No commits between {base} and {head}")
    request.require_text("title")
    request.get_optional_text("body")
    return demo.create_pull(request)


@routes.register("PATCH", PULLS + "/{pull_number}")
def update_pull(request):
    pull = request.repository.issues.get(int(request.parameters["pull_number"]))
    if not isinstance(pull, Pull):
        raise NotFoundError
    title, body = request.get_optional_text("title"), request.get_optional_text("body")
    request.github.edit_issue(pull, title=title, body=body)
    return Response(request.serializer.dump_pull(pull))
