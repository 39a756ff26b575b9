"""The fake GitHub's HTTP server, and the user actions that send webhooks."""

import asyncio
import re
import socket
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial, wraps
from typing import Any, Concatenate, Self

from aiohttp import web

from issuesmith.settings import PREFIX
from issuesmith_cli.demo.fake_github.objects import FILE_MODE, TreeEntry
from issuesmith_cli.demo.fake_github.routes import routes
from issuesmith_cli.demo.fake_github.routing import ApiError, NotFoundError, Request
from issuesmith_cli.demo.fake_github.serializer import API_PATH, Json, ResponseSerializer
from issuesmith_cli.demo.fake_github.state import (
    App,
    Comment,
    Installation,
    Issue,
    Pull,
    Repository,
    format_timestamp,
)
from issuesmith_cli.demo.fake_github.webhooks import Delivery, WebhookSender

Files = Mapping[str, str | bytes | None]


def atomic[T, G: DemoGitHub, **P](
    method: Callable[Concatenate[G, P], T],
) -> Callable[Concatenate[G, P], T]:
    """Hold the lock during `method`, so that the server thread sees no partial change."""

    @wraps(method)
    def call_with_lock(github: G, /, *args: P.args, **kwargs: P.kwargs) -> T:
        with github.lock:
            return method(github, *args, **kwargs)

    return call_with_lock


def build_path_pattern(path: str) -> str:
    """Convert an OpenAPI path template to an aiohttp one."""
    path = re.sub(r"\{(\w+_(?:id|number))\}", r"{\1:[0-9]+}", path)
    return API_PATH + re.sub(r"\{(ref|tree_sha|basehead)\}", r"{\1:.+}", path)


class DemoGitHub:
    """A context manager that serves from its own thread. Its methods are thread-safe.

    A `user` is a login: one that ends in `[bot]` is a bot, and None is a deleted account.
    """

    def __init__(self) -> None:
        self._socket = socket.create_server(("127.0.0.1", 0))
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._stop_event = asyncio.Event()
        self._thread = threading.Thread(target=self._run_loop, name="fake-github", daemon=True)
        self.web_url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self.api_url = self.web_url + API_PATH
        self.lock = threading.RLock()
        self.serializer = ResponseSerializer(self.web_url)
        self.webhooks = WebhookSender(self._loop)
        self.app = App()
        self.repositories: dict[int, Repository] = {}
        self.installations: dict[int, Installation] = {}

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stop_event.set)
        self._thread.join()

    @property
    def environment(self) -> dict[str, str]:
        """The variables that configure another process as this GitHub's App."""
        return {
            f"{PREFIX}GITHUB_API_URL": self.api_url,
            f"{PREFIX}APP_ID": str(self.app.id),
            f"{PREFIX}PRIVATE_KEY": self.app.private_key,
            f"{PREFIX}WEBHOOK_SECRET": self.app.webhook_secret,
            f"{PREFIX}ALLOWED_OWNERS": "*",
        }

    @atomic
    def add_repository(
        self, /, full_name: str, files: Files | None = None, **fields: Any
    ) -> Repository:
        """Create a repository with the given `Repository` fields. With `files={}` it is empty."""
        repository = Repository(full_name=full_name, **fields)
        self.repositories[repository.id] = repository
        if files is None:
            files = {"README.md": f"# {repository.name}\n"}
        if files:
            self.push(repository, files, message="First commit")
        return repository

    @atomic
    def push(
        self,
        repository: Repository,
        files: Files,
        *,
        branch: str | None = None,
        user: str | None = None,
        message: str = "Change some files",
    ) -> str:
        """Commit `files` (None removes one). A new `branch` starts from the default branch."""
        objects, branches = repository.objects, repository.branches
        branch = branch or repository.default_branch
        parent = branches.get(branch) or branches.get(repository.default_branch)
        changes = {
            path: None if content is None else TreeEntry(FILE_MODE, objects.add_blob(content))
            for path, content in files.items()
        }
        tree = objects.add_tree(objects.commits[parent].tree if parent else None, changes)
        parents = (parent,) if parent else ()
        commit = objects.add_commit(
            tree, parents, message, user or repository.owner, format_timestamp()
        )
        self.move_branch(repository, branch, commit.sha)
        return commit.sha

    @atomic
    def move_branch(self, repository: Repository, branch: str, sha: str) -> None:
        repository.branches[branch] = sha
        for pull in repository.pulls:
            if pull.head == branch and pull.state == "open":
                pull.head_sha = sha

    @atomic
    def install(self, *repositories: Repository) -> Installation:
        """Install the App on `repositories`, which have one owner."""
        installation = Installation(
            account=repositories[0].owner,
            repositories=list(repositories),
            permissions=dict(self.app.permissions),
        )
        self.installations[installation.id] = installation
        names = list(map(self.serializer.dump_repository_name, repositories))
        self.send_installation_event(installation, "installation", "created", repositories=names)
        return installation

    @atomic
    def open_issue(
        self,
        repository: Repository,
        title: str,
        body: str | None,
        *,
        user: str | None = "reporter",
        labels: Iterable[str] = (),
        association: str | None = None,
    ) -> Issue:
        issue = Issue(
            repository=repository,
            number=len(repository.issues) + 1,
            title=title,
            body=body,
            user=user,
            association=association or repository.get_association(user),
            labels=list(labels),
        )
        repository.issues[issue.number] = issue
        self.send_issue_event(issue, "opened", user)
        return issue

    @atomic
    def add_comment(
        self, issue: Issue, body: str, *, user: str | None, association: str | None = None
    ) -> Comment:
        association = association or issue.repository.get_association(user)
        comment = Comment(issue=issue, user=user, association=association, body=body)
        issue.comments.append(comment)
        self.send_comment_event(comment, "created", user)
        return comment

    @atomic
    def open_pull(
        self,
        repository: Repository,
        head: str,
        *,
        user: str,
        base: str | None = None,
        title: str = "Change some files",
        body: str | None = None,
    ) -> Pull:
        pull = Pull(
            repository=repository,
            number=len(repository.issues) + 1,
            title=title,
            body=body,
            user=user,
            association=repository.get_association(user),
            head=head,
            base=base or repository.default_branch,
            head_sha=repository.branches[head],
        )
        repository.issues[pull.number] = pull
        self.send_issue_event(pull, "opened", user)
        return pull

    def send_issue_event(self, issue: Issue, action: str, sender: str | None, **extra: Any) -> None:
        issue.updated_at = format_timestamp()
        if isinstance(issue, Pull):
            event = "pull_request"
            extra |= {"number": issue.number, "pull_request": self.serializer.dump_pull(issue)}
        else:
            event = "issues"
            extra["issue"] = self.serializer.dump_issue(issue)
        self.send_event(issue.repository, event, sender, {"action": action, **extra})

    def send_comment_event(
        self, comment: Comment, action: str, sender: str | None, **extra: Any
    ) -> None:
        issue = comment.issue
        issue.updated_at = format_timestamp()
        extra["issue"] = self.serializer.dump_issue(issue)
        extra["comment"] = self.serializer.dump_comment(comment)
        self.send_event(issue.repository, "issue_comment", sender, {"action": action, **extra})

    def send_event(
        self, repository: Repository, event: str, sender: str | None, fields: Json
    ) -> None:
        """Send `event` if the App is subscribed to it and installed on `repository`."""
        for installation in self.installations.values():
            is_subscribed = event in self.app.events and not installation.suspended
            if is_subscribed and repository in installation.repositories:
                payload = {
                    **fields,
                    "repository": self.serializer.dump_repository(repository),
                    "installation": {"id": installation.id, "node_id": f"II_{installation.id}"},
                    "sender": self.serializer.dump_user(sender or "ghost"),
                }
                self.webhooks.send(self.app, Delivery(event=event, payload=payload))

    def send_installation_event(
        self, installation: Installation, event: str, action: str, **extra: Any
    ) -> None:
        payload = {
            "action": action,
            **extra,
            "installation": self.serializer.dump_installation(installation, self.app),
            "sender": self.serializer.dump_user(installation.account),
        }
        self.webhooks.send(self.app, Delivery(event=event, payload=payload))

    def build_routes(self) -> list[web.RouteDef]:
        return [
            web.route(method, build_path_pattern(path), partial(self._handle_request, path))
            for method, path in routes
        ]

    async def _handle_request(self, path: str, http_request: web.Request) -> web.Response:
        request = Request(
            github=self,
            url=http_request.url,
            parameters=http_request.match_info,
            login=self.app.login,
            data=await http_request.json() if http_request.can_read_body else {},
        )
        try:
            with self.lock:
                if "repo" in request.parameters:
                    request.repository = self._find_repository(request.parameters)
                response = routes[http_request.method, path](request)
        except ApiError as error:
            response = error.response
        return web.json_response(response.data, status=response.status, headers=response.headers)

    def _find_repository(self, parameters: Mapping[str, str]) -> Repository:
        for repository in self.repositories.values():
            if (repository.owner, repository.name) == (parameters["owner"], parameters["repo"]):
                return repository
        raise NotFoundError

    def _run_loop(self) -> None:
        with self._runner:
            self._runner.run(self._serve())

    async def _serve(self) -> None:
        application = web.Application(client_max_size=100 * 2**20)
        application.add_routes(self.build_routes())
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.5)
        await runner.setup()
        await web.SockSite(runner, self._socket).start()
        await self._stop_event.wait()
        await runner.cleanup()
