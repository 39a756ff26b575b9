"""Runs the jobs of one workflow event."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from issuesmith.github.auth import TokenAuth
from issuesmith.github.connection import GitHub
from issuesmith.github.schemas import ACTIONS_LOGIN
from issuesmith.jobs import Job, JobResult
from issuesmith.logs import configure_logging
from issuesmith.settings import load_settings
from issuesmith_cli.action.event import get_variable, route_workflow_event
from issuesmith_cli.action.prefilter import CACHE_WRITING_EVENTS, set_output
from issuesmith_cli.action.report import is_failure, report_note, report_result
from issuesmith_cli.action.state import RunState
from issuesmith_features.inline import InlineQueue
from issuesmith_features.registry import REGISTRY
from issuesmith_models.registry import ModelRegistry

# Indexing takes a job for each page, and all of a repository's workflows share 1,000 requests an
# hour. The next scheduled run continues from the stored cursor.
MAX_JOB_COUNT = 100

Stage = Literal["all", "quick", "model"]


def run_stage(environment: Mapping[str, str], stage: Stage, state_path: Path | None) -> int:
    """Run the event's jobs, and return the exit status.

    The `quick` stage stops at the first job that needs a model, and `model` resumes there.
    """
    event_name = get_variable(environment, "GITHUB_EVENT_NAME")
    auth = TokenAuth(get_variable(environment, "GITHUB_TOKEN"), bot_login=ACTIONS_LOGIN)
    settings = load_settings(github_api_url=get_variable(environment, "GITHUB_API_URL"))
    configure_logging(settings, "action")
    state, saves_cache = RunState.load(state_path), event_name in CACHE_WRITING_EVENTS
    if stage == "model":
        jobs = list(map(REGISTRY.parse_job, state.deferred_jobs))
    else:
        jobs = route_workflow_event(environment)
    models = None if stage == "quick" else ModelRegistry(settings)
    if models and saves_cache:
        models.prepare()
        set_output("models-ready", True)
        report_note("The models are downloaded and converted.")
    queue = InlineQueue(
        settings=settings,
        github=GitHub(settings.github_api_url, auth=auth),
        models=models,
        state_store=state.store,
        max_job_count=MAX_JOB_COUNT,
    )
    results = asyncio.run(_run_jobs(queue, jobs))
    if stage == "quick" and (queue.pending_jobs or saves_cache):
        set_output("needs-models", True)
    elif queue.pending_jobs:
        report_note(f"Stopped after {MAX_JOB_COUNT} jobs. The next scheduled run continues.")
    elif not results and not saves_cache:
        report_note("Nothing to do for this event.")
    if state_path:
        state.deferred_jobs = [job.model_dump_json() for job in queue.pending_jobs]
        state.save(state_path)
    return int(any(map(is_failure, results)))


async def _run_jobs(queue: InlineQueue, jobs: Sequence[Job]) -> list[JobResult]:
    results = []
    async with queue.github:
        async for job, result in queue.run_jobs(jobs):
            report_result(job, result)
            results.append(result)
    return results
