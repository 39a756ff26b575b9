"""Reads a workflow run's event from the runner's variables, and routes it to jobs."""

import json
from collections.abc import Mapping
from pathlib import Path

from issuesmith.errors import IssuesmithError
from issuesmith.jobs import Job
from issuesmith_cli.action.prefilter import CACHE_WRITING_EVENTS
from issuesmith_features.routing import route_event

# `GITHUB_TOKEN` has no visible installation, and a job requires an id.
_INSTALLATION = {"id": 0}


def get_variable(environment: Mapping[str, str], name: str) -> str:
    """Return the runner's variable `name`, which must be set."""
    if value := environment.get(name):
        return value
    raise IssuesmithError(
        f"{name} is not set; `issuesmith action` runs in a GitHub Actions workflow (docs/action.md)"
    )


def route_workflow_event(environment: Mapping[str, str]) -> list[Job]:
    """Return the jobs that the App would run for the workflow's event."""
    event_name = get_variable(environment, "GITHUB_EVENT_NAME")
    delivery = environment.get("GITHUB_RUN_ID", "action")
    if event_name in CACHE_WRITING_EVENTS:
        jobs = _route_installation(environment, delivery)
        return [job for job in jobs if job.is_background or event_name == "workflow_dispatch"]
    path = Path(get_variable(environment, "GITHUB_EVENT_PATH"))
    try:
        payload = json.loads(path.read_bytes()) | {"installation": _INSTALLATION}
        return list(route_event(event_name, payload, delivery=delivery))
    except TypeError, ValueError:
        raise IssuesmithError(
            f"GITHUB_EVENT_PATH ({path}) is not the JSON payload of an {event_name} event"
        ) from None


def _route_installation(environment: Mapping[str, str], delivery: str) -> list[Job]:
    """Route the event that installing the App on the workflow's repository would send."""
    full_name = get_variable(environment, "GITHUB_REPOSITORY")
    repository = {"id": get_variable(environment, "GITHUB_REPOSITORY_ID"), "full_name": full_name}
    payload = {
        "action": "created",
        "installation": {**_INSTALLATION, "account": {"login": full_name.partition("/")[0]}},
        "repositories": [repository],
    }
    return list(route_event("installation", payload, delivery=delivery))
