"""Issues, labels, events, comments and reactions."""

from functools import partial

from issuesmith_cli.demo.fake_github import routes as demo
from issuesmith_cli.demo.fake_github.routes import ISSUE, ISSUES
from issuesmith_cli.demo.fake_github.routing import ApiError, NotFoundError, Response, RouteTable
from issuesmith_cli.demo.fake_github.state import Pull
from tests.support.fake_github.access import is_visible
from tests.support.fake_github.serializer import REACTIONS
from tests.support.fake_github.state import ValidationError

routes = RouteTable()

COMMENT = ISSUES + "/comments/{comment_id}"


@routes.register("GET", ISSUE)
def get_issue(request):
    find_available_issue(request)
    return demo.get_issue(request)


@routes.register("PATCH", ISSUE)
def update_issue(request):
    request.github.edit_issue(find_available_issue(request), title=request.require_text("title"))
    return demo.get_issue(request)


@routes.register("GET", ISSUE + "/comments")
def list_comments(request):
    find_available_issue(request)
    return demo.list_comments(request)


@routes.register("POST", ISSUE + "/comments")
def create_comment(request):
    _check_unlocked(find_available_issue(request), "comment")
    request.require_text("body")
    return demo.create_comment(request)


@routes.register("GET", COMMENT)
def get_comment(request):
    return Response(request.serializer.dump_comment(_find_comment(request)))


@routes.register("PATCH", COMMENT)
def update_comment(request):
    comment = _find_comment(request)
    request.github.edit_comment(comment, request.require_text("body"))
    return Response(request.serializer.dump_comment(comment))


@routes.register("DELETE", COMMENT)
def delete_comment(request):
    request.github.delete_comment(_find_comment(request), user=request.login)
    return Response(None, 204)


@routes.register("POST", COMMENT + "/reactions")
def create_reaction(request):
    comment, content = _find_comment(request), request.require_text("content")
    _check_unlocked(comment.issue, "reaction")
    if content not in REACTIONS:
        raise ValidationError("content", "content is not included in the list", "invalid")
    is_new = (request.login, content) not in comment.reactions
    if is_new:
        comment.reactions.append((request.login, content))
    reaction = request.serializer.dump_reaction(comment, (request.login, content))
    return Response(reaction, 201 if is_new else 200)


@routes.register("GET", COMMENT + "/reactions")
def list_reactions(request):
    comment, content = _find_comment(request), request.url.query.get("content")
    reactions = [reaction for reaction in comment.reactions if content in {None, reaction[1]}]
    return request.paginate(reactions, partial(request.serializer.dump_reaction, comment))


@routes.register("POST", ISSUE + "/labels")
def add_labels(request):
    """Like GitHub, create a label that does not exist."""
    issue, repository = find_available_issue(request), request.repository
    if repository.archived_labels.intersection(request.data["labels"]):
        raise ValidationError("labels", "an archived label cannot be added", "invalid")
    for name in request.data["labels"]:
        if name not in repository.labels:
            repository.labels.append(name)
        if name not in issue.labels:
            request.github.label_issue(issue, name, user=request.login)
    return Response([request.serializer.dump_label(repository, name) for name in issue.labels])


@routes.register("GET", ISSUE + "/events")
def list_events(request):
    issue = find_available_issue(request)
    return request.paginate(issue.events, partial(request.serializer.dump_event, issue))


@routes.register("GET", ISSUES + "/events")
def list_repository_events(request):
    serializer, issues = request.serializer, request.repository.issues.values()
    pairs = [(issue, event) for issue in issues if issue.is_listed for event in issue.events]
    return request.paginate(
        sorted(pairs, key=lambda pair: -pair[1].id),
        lambda pair: serializer.dump_event(*pair) | {"issue": serializer.dump_issue(pair[0])},
    )


def find_available_issue(request):
    """Return the requested issue, unless it is disabled, deleted or transferred."""
    issue = request.repository.issues.get(int(request.parameters["issue_number"]))
    if not request.repository.has_issues and not isinstance(issue, Pull):
        raise ApiError(410, "Issues are disabled for this repo")
    if issue is None:
        raise NotFoundError
    if issue.deleted:
        raise ApiError(410, "This issue was deleted")
    if issue.moved_to:
        if not is_visible(request, issue.moved_to.repository):
            raise NotFoundError
        suffix = request.path_template.removeprefix(ISSUE)
        raise request.build_redirect(request.serializer.get_issue_url(issue.moved_to) + suffix)
    return issue


def _find_comment(request):
    for comment in demo.collect_comments(request):
        if comment.id == int(request.parameters["comment_id"]):
            return comment
    raise NotFoundError


def _check_unlocked(issue, resource):
    if issue.locked:
        raise ApiError(403, f"Unable to create {resource} because issue is locked.")
