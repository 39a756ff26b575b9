"""The routes that the demo calls. They trust their input; the tests' subclass validates it."""

import base64
import secrets
import time
from collections.abc import Iterable
from functools import partial
from operator import attrgetter

from issuesmith_cli.demo.fake_github.objects import DIRECTORY_MODE, TreeEntry
from issuesmith_cli.demo.fake_github.routing import (
    REPOSITORY,
    NotFoundError,
    Request,
    Response,
    RouteTable,
)
from issuesmith_cli.demo.fake_github.serializer import Json
from issuesmith_cli.demo.fake_github.state import Comment, Issue, format_timestamp

routes = RouteTable()

ISSUES, PULLS, GIT = (f"{REPOSITORY}/{name}" for name in ("issues", "pulls", "git"))
ISSUE = ISSUES + "/{issue_number}"


@routes.register("GET", "/app")
def get_app(request: Request) -> Response:
    return Response(request.serializer.dump_app(request.github.app))


@routes.register("GET", "/app/hook/deliveries")
def list_deliveries(request: Request) -> Response:
    """List nothing: the demo stops at the first failed delivery, so none needs redelivery."""
    return Response([])


@routes.register("POST", "/app/installations/{installation_id}/access_tokens")
def create_token(request: Request) -> Response:
    token = {"token": secrets.token_hex(), "expires_at": format_timestamp(time.time() + 3600)}
    return Response({**token, "permissions": request.github.app.permissions}, 201)


@routes.register("GET", REPOSITORY)
def get_repository(request: Request) -> Response:
    return Response(request.serializer.dump_repository(request.repository))


@routes.register("GET", REPOSITORY + "/labels")
def list_labels(request: Request) -> Response:
    repository = request.repository
    return request.paginate(repository.labels, partial(request.serializer.dump_label, repository))


@routes.register("GET", REPOSITORY + "/collaborators/{username}/permission")
def get_permission(request: Request) -> Response:
    login = request.parameters["username"]
    role = request.repository.get_role(login)
    user = {**(request.serializer.dump_user(login) or {}), "role_name": role}
    permission = {"maintain": "write", "triage": "read"}.get(role, role)
    return Response({"permission": permission, "role_name": role, "user": user})


@routes.register("GET", ISSUES)
def list_issues(request: Request) -> Response:
    repository = request.repository
    issues = repository.issues.values() if repository.has_issues else repository.pulls
    return request.paginate(_apply_query(request, issues), request.serializer.dump_issue)


@routes.register("GET", ISSUES + "/comments")
def list_repository_comments(request: Request) -> Response:
    query = request.url.query
    descending = "sort" in query and query.get("direction") == "desc"
    comments = sorted(collect_comments(request), key=attrgetter("id"), reverse=descending)
    return request.paginate(comments, request.serializer.dump_comment)


@routes.register("GET", ISSUE)
def get_issue(request: Request) -> Response:
    return Response(request.serializer.dump_issue(find_issue(request)))


@routes.register("GET", ISSUE + "/comments")
def list_comments(request: Request) -> Response:
    return request.paginate(find_issue(request).comments, request.serializer.dump_comment)


@routes.register("POST", ISSUE + "/comments")
def create_comment(request: Request) -> Response:
    issue = find_issue(request)
    comment = request.github.add_comment(issue, request.data["body"], user=request.login)
    return Response(request.serializer.dump_comment(comment), 201)


@routes.register("GET", PULLS)
def list_pulls(request: Request) -> Response:
    """List pull requests. Like GitHub, ignore a `head` that has no owner prefix."""
    repository, head = request.repository, request.url.query.get("head", "")
    pulls = [
        pull
        for pull in _apply_query(request, repository.pulls)
        if ":" not in head or head == f"{repository.owner}:{pull.head}"
    ]
    return request.paginate(pulls, request.serializer.dump_pull)


@routes.register("POST", PULLS)
def create_pull(request: Request) -> Response:
    repository, data = request.repository, request.data
    pull = request.github.open_pull(
        repository,
        data["head"].removeprefix(f"{repository.owner}:"),
        user=request.login,
        base=data["base"],
        title=data["title"],
        body=data.get("body") or None,
    )
    return Response(request.serializer.dump_pull(pull), 201)


@routes.register("GET", GIT + "/ref/{ref}")
def get_ref(request: Request) -> Response:
    kind, _, branch = request.parameters["ref"].partition("/")
    if kind != "heads" or branch not in request.repository.branches:
        raise NotFoundError
    return Response(dump_ref(request, branch))


@routes.register("POST", GIT + "/refs")
def create_ref(request: Request) -> Response:
    branch = request.data["ref"].removeprefix("refs/heads/")
    request.github.move_branch(request.repository, branch, request.data["sha"])
    return Response(dump_ref(request, branch), 201)


@routes.register("GET", GIT + "/commits/{commit_sha}")
def get_commit(request: Request) -> Response:
    sha = resolve_commit(request, request.parameters["commit_sha"])
    commit = request.repository.objects.commits[sha]
    return Response(request.serializer.dump_commit(request.repository, commit))


@routes.register("POST", GIT + "/commits")
def create_commit(request: Request) -> Response:
    data = request.data
    author = data.get("author", {}).get("name", request.login)
    commit = request.repository.objects.add_commit(
        data["tree"], tuple(data.get("parents", ())), data["message"], author, format_timestamp()
    )
    return Response(request.serializer.dump_commit(request.repository, commit), 201)


@routes.register("GET", GIT + "/trees/{tree_sha}")
def get_tree(request: Request) -> Response:
    objects, name = request.repository.objects, request.parameters["tree_sha"]
    sha = name if name in objects.trees else objects.commits[resolve_commit(request, name)].tree
    return Response(_dump_tree(request, sha))


@routes.register("POST", GIT + "/trees")
def create_tree(request: Request) -> Response:
    objects, changes = request.repository.objects, {}
    for item in request.data["tree"]:
        sha = objects.add_blob(item["content"]) if "content" in item else item["sha"]
        changes[item["path"]] = TreeEntry(item["mode"], sha) if sha else None
    tree = objects.add_tree(request.data.get("base_tree"), changes)
    return Response(_dump_tree(request, tree), 201)


@routes.register("GET", GIT + "/blobs/{file_sha}")
def get_blob(request: Request) -> Response:
    sha = request.parameters["file_sha"]
    content = request.repository.objects.blobs.get(sha)
    if content is None:
        raise NotFoundError
    encoded = {"content": base64.encodebytes(content).decode(), "encoding": "base64"}
    reference = request.serializer.dump_git_object(request.repository, "blob", sha)
    return Response({**reference, **encoded, "node_id": f"B_{sha}", "size": len(content)})


def find_issue(request: Request) -> Issue:
    if issue := request.repository.issues.get(int(request.parameters["issue_number"])):
        return issue
    raise NotFoundError


def collect_comments(request: Request) -> list[Comment]:
    issues = request.repository.issues.values()
    return [comment for issue in issues if issue.is_listed for comment in issue.comments]


def resolve_commit(request: Request, name: str) -> str:
    """Return the SHA of the branch or commit `name`."""
    sha = request.repository.branches.get(name, name)
    if sha not in request.repository.objects.commits:
        raise NotFoundError
    return sha


def dump_ref(request: Request, branch: str) -> Json:
    repository = request.repository
    commit = request.serializer.dump_git_object(repository, "commit", repository.branches[branch])
    return {
        "ref": f"refs/heads/{branch}",
        "node_id": f"REF_{branch}",
        "url": f"{request.serializer.get_repository_url(repository)}/git/refs/heads/{branch}",
        "object": {**commit, "type": "commit"},
    }


def _apply_query[T: Issue](request: Request, issues: Iterable[T]) -> list[T]:
    """Filter and sort `issues` by the parameters `state`, `since`, `sort` and `direction`."""
    query = request.url.query
    matches = [
        issue
        for issue in issues
        if issue.is_listed and query.get("state", "open") in {"all", issue.state}
        if issue.updated_at >= query.get("since", "")
    ]
    if query.get("sort") == "updated":
        matches.sort(key=attrgetter("updated_at"))
    return matches if query.get("direction") == "asc" else matches[::-1]


def _dump_tree(request: Request, sha: str) -> Json:
    objects, is_recursive = request.repository.objects, "recursive" in request.url.query
    types = {DIRECTORY_MODE: "tree", "160000": "commit"}
    entries = [
        {"path": path, "mode": entry.mode, "type": types.get(entry.mode, "blob"), "sha": entry.sha}
        | ({"size": len(objects.blobs[entry.sha])} if entry.sha in objects.blobs else {})
        for path, entry in (objects.walk(sha) if is_recursive else objects.trees[sha].items())
    ]
    reference = request.serializer.dump_git_object(request.repository, "tree", sha)
    return {**reference, "tree": entries, "truncated": False}
