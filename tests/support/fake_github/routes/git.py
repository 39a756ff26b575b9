"""Git data: refs, commits, trees and comparisons."""

from issuesmith_cli.demo.fake_github import routes as demo
from issuesmith_cli.demo.fake_github.routes import GIT
from issuesmith_cli.demo.fake_github.routing import REPOSITORY, ApiError, Response, RouteTable
from tests.support.fake_github import history
from tests.support.fake_github.serializer import build_links, fill_fields

routes = RouteTable()

_MODES = {"100644", "100755", "120000", "040000", "160000"}


@routes.register("POST", GIT + "/refs")
def create_ref(request):
    _require_commit(request)
    name, branches = request.require_text("ref"), request.repository.branches
    if not name.startswith("refs/heads/"):
        raise ApiError(422, "Reference name must start with 'refs/heads/'")
    branch = name.removeprefix("refs/heads/")
    if branch in branches:
        raise ApiError(422, "Reference already exists")
    _check_rule(request, "creation")
    if any(branch.startswith(f"{other}/") or other.startswith(f"{branch}/") for other in branches):
        raise ApiError(422, "Reference update failed")
    return demo.create_ref(request)


@routes.register("PATCH", GIT + "/refs/{ref}")
def update_ref(request):
    repository, sha = request.repository, _require_commit(request)
    kind, _, branch = request.parameters["ref"].partition("/")
    if kind != "heads" or branch not in repository.branches:
        raise ApiError(422, "Reference does not exist")
    _check_rule(request, "update")
    if repository.branches[branch] not in history.list_ancestors(repository.objects, sha):
        if not request.data.get("force"):
            raise ApiError(422, "Update is not a fast forward")
        _check_rule(request, "non_fast_forward")
    request.github.move_branch(repository, branch, sha)
    return Response(demo.dump_ref(request, branch))


@routes.register("POST", GIT + "/commits")
def create_commit(request):
    objects = request.repository.objects
    if request.require_text("tree") not in objects.trees:
        raise ApiError(422, "Tree SHA is not a tree object")
    if not set(request.data.get("parents", ())) <= objects.commits.keys():
        raise ApiError(422, "Parent SHA does not exist or is not a commit object")
    request.require_text("message")
    return demo.create_commit(request)


@routes.register("GET", GIT + "/trees/{tree_sha}")
def get_tree(request):
    data, limit = demo.get_tree(request).data, request.github.tree_limit
    return Response({**data, "tree": data["tree"][:limit], "truncated": len(data["tree"]) > limit})


@routes.register("POST", GIT + "/trees")
def create_tree(request):
    objects, base = request.repository.objects, request.data.get("base_tree")
    if base is not None and base not in objects.trees:
        raise ApiError(422, "base_tree is not a valid tree oid")
    if not request.data.get("tree"):
        raise ApiError(422, "Invalid tree info")
    for item in request.data["tree"]:
        _validate_tree_item(objects, item)
    return demo.create_tree(request)


@routes.register("GET", REPOSITORY + "/compare/{basehead}")
def compare_commits(request):
    repository, objects = request.repository, request.repository.objects
    base_name, _, head_name = request.parameters["basehead"].partition("...")
    base, head = demo.resolve_commit(request, base_name), demo.resolve_commit(request, head_name)
    merge_base = history.find_merge_base(objects, base, head)
    if merge_base is None:
        raise ApiError(404, "No common ancestor")
    ahead = history.list_commits_ahead(objects, base, head)
    behind = history.list_commits_ahead(objects, head, base)
    commits = {
        sha: request.serializer.dump_listed_commit(repository, objects.commits[sha])
        for sha in (base, merge_base, *ahead)
    }
    statuses = ("identical", "ahead", "behind", "diverged")
    return Response(
        {
            **build_links(str(request.url), "diff html patch permalink"),
            "url": str(request.url),
            "status": statuses[bool(ahead) + 2 * bool(behind)],
            "ahead_by": len(ahead),
            "behind_by": len(behind),
            "total_commits": len(ahead),
            "base_commit": commits[base],
            "merge_base_commit": commits[merge_base],
            "commits": [commits[sha] for sha in ahead[:250]],
            "files": _list_changed_files(request, merge_base, head)[:300],
        }
    )


def _require_commit(request):
    sha = request.require_text("sha")
    if sha not in request.repository.objects.commits:
        raise ApiError(422, "Object does not exist")
    return sha


def _check_rule(request, rule):
    if rule in request.repository.rules:
        raise ApiError(422, f"Repository rule violations found\n\nCannot pass the rule {rule}.")


def _validate_tree_item(objects, item):
    if {"", ".", "..", ".git"} & set(item.get("path", "").split("/")):
        raise ApiError(422, "tree.path contains a malformed path component")
    if item.get("mode") not in _MODES:
        raise ApiError(422, "Must supply a valid tree.mode")
    if ("content" in item) == ("sha" in item):
        raise ApiError(422, "Must supply either tree.sha or tree.content")
    sha = item.get("sha")
    if sha is not None and sha not in objects.blobs and sha not in objects.trees:
        raise ApiError(422, f"tree.sha {sha} is not a valid blob")


def _list_changed_files(request, old_sha, new_sha):
    objects = request.repository.objects
    before = objects.list_files(old_sha)
    return [
        {
            **build_links(str(request.url), "blob contents raw"),
            **fill_fields("additions changes deletions", 0),
            "filename": path,
            "sha": (entry or before[path]).sha,
            "status": "removed" if entry is None else "modified" if path in before else "added",
        }
        for path, entry in history.diff_commits(objects, old_sha, new_sha).items()
    ]
