"""Maps a webhook to jobs, without I/O: whatever needs GitHub's current state is left to the job."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from issuesmith.github.events import CommentEvent, InstallationEvent
from issuesmith.jobs import AccessChanged, InstallationJob, PurgeData
from issuesmith_features.command_parser import find_commands
from issuesmith_features.feature import Registry, Route, create_job
from issuesmith_features.registry import REGISTRY


def route_event(
    event: str,
    payload: Mapping[str, Any],
    *,
    delivery: str,
    registry: Registry = REGISTRY,
) -> list[InstallationJob]:
    """Return the jobs of every route that matches. Raise `ValueError` for a malformed payload."""
    if payload.get("installation") is None:
        return []
    commands = Route(
        "issue_comment", ("created",), CommentEvent, partial(_route_commands, registry)
    )
    routes: list[Route[Any]] = [commands, *_INSTALLATION_ROUTES, *registry.routes]
    return [
        job
        for route in routes
        if route.event == event and payload.get("action") in route.actions
        for job in route.create_jobs(route.payload_model.model_validate(payload), delivery)
    ]


def _route_commands(
    registry: Registry, event: CommentEvent, delivery: str
) -> Iterator[InstallationJob]:
    user = event.comment.user
    if user is None or user.is_bot:
        return
    for name, arguments in find_commands(event.comment.body or "", registry.commands).items():
        yield create_job(
            registry.commands[name].job_type,
            event,
            delivery,
            comment_id=event.comment.id,
            user=user.login,
            arguments=arguments,
            on_pull_request=event.issue.pull_request is not None,
        )


def _route_removal(event: InstallationEvent, delivery: str) -> Iterator[InstallationJob]:
    removed_ids = [repository.id for repository in event.repositories_removed]
    repository_ids = None if event.action == "deleted" else removed_ids
    yield create_job(PurgeData, event, delivery, repository_ids=repository_ids)


def _route_access_change(event: InstallationEvent, delivery: str) -> Iterator[InstallationJob]:
    yield create_job(AccessChanged, event, delivery, kind=event.action)


_ACCESS_ACTIONS = ("suspend", "unsuspend", "new_permissions_accepted")
_INSTALLATION_ROUTES = (
    Route("installation", ("deleted",), InstallationEvent, _route_removal),
    Route("installation_repositories", ("removed",), InstallationEvent, _route_removal),
    Route("installation", _ACCESS_ACTIONS, InstallationEvent, _route_access_change),
)
