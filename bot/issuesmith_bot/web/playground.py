"""`/playground`: queues a run for the workers, and shows its progress and result."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

import yaml
from aiohttp import web

from issuesmith.errors import IssuesmithError
from issuesmith.jobs import Queue
from issuesmith.queue.connection import Store
from issuesmith.queue.outbox import JobRecord
from issuesmith.safe_yaml import YamlError
from issuesmith.templates.files import get_format, is_listed, read_template
from issuesmith.templates.markdown import split_front_matter
from issuesmith.templates.schema import Template
from issuesmith_bot.state import STATE
from issuesmith_bot.web.auth import read_form
from issuesmith_bot.web.playground_form import FIELD_LABELS, parse_form, serialize_form
from issuesmith_bot.web.rendering import redirect, render, render_error
from issuesmith_features.playground.schema import PlaygroundSubmission, Sampling
from issuesmith_features.playground.spec import PlaygroundRun
from issuesmith_features.playground.storage import StoredSubmission

# Form values, by form kind and example name.
EXAMPLES: dict[str, dict[str, dict[str, str]]] = yaml.safe_load(
    files(__package__).joinpath("examples.yml").read_bytes()
)


@dataclass(frozen=True)
class Progress:
    job: JobRecord
    has_worker: bool
    queue_length: int


@dataclass(frozen=True)
class FilePreview:
    """A generated file. An issue form is previewed from `template`, Markdown from `body`."""

    path: str
    source: str
    template: Template | None = None
    body: str | None = None


async def show_form(request: web.Request) -> web.Response:
    """Show a form, blank or with the values of the `example` query parameter."""
    kind = request.match_info.get("kind", "comment")
    return _render_page(request, kind, EXAMPLES[kind].get(request.query.get("example", ""), {}))


async def submit_form(request: web.Request) -> web.Response:
    """Validate the form, queue its job and redirect to the run's page."""
    kind, form = request.match_info.get("kind", "comment"), await read_form(request)
    try:
        playground_request = parse_form(kind, form)
    except IssuesmithError as error:
        return _render_page(request, kind, form, error=str(error), status=400)
    store, job = request.app[STATE].store, _build_job(secrets.token_hex(8))
    await StoredSubmission(store.state, job.trial).create(
        PlaygroundSubmission(question=playground_request)
    )
    await store.outbox.enqueue_job(job)
    return redirect(f"/playground/runs/{job.trial}#result")


async def show_run(request: web.Request) -> web.Response:
    """Show a run's form, with its progress or its result."""
    store, job = request.app[STATE].store, _build_job(request.match_info["run_id"])
    # Read the job first, because a worker stores the result before it finishes the job.
    progress = await _get_progress(store, job)
    submission = await StoredSubmission(store.state, job.trial).read()
    if submission is None or not (submission.answer or progress):
        message = "The playground keeps its input and output for a day. Run it again."
        return render_error(request, "This run has expired", message, status=404)
    kind, form = submission.question.kind, serialize_form(submission.question)
    if submission.answer is None:
        return _render_page(request, kind, form, progress=progress)
    previews = [_build_preview(path, source) for path, source in submission.answer.files.items()]
    return _render_page(request, kind, form, result=submission.answer, files=previews)


def _build_job(run_id: str) -> PlaygroundRun:
    return PlaygroundRun(delivery=f"playground-{run_id}", trial=run_id)


async def _get_progress(store: Store, job: PlaygroundRun) -> Progress | None:
    if (record := await store.outbox.find_job(job.id)) is None:
        return None
    has_worker = any(Queue.MODEL in worker.queues for worker in await store.workers.list_workers())
    return Progress(record, has_worker, await store.outbox.get_queue_length(Queue.MODEL))


def _build_preview(path: str, source: str) -> FilePreview:
    try:
        template = read_template(path, source) if is_listed(path) else None
    except YamlError:
        template = None
    body = split_front_matter(source)[1] if get_format(path) == "markdown" else None
    return FilePreview(path, source, template, body)


def _render_page(
    request: web.Request,
    kind: str,
    form: Mapping[str, str],
    *,
    status: int = 200,
    **overrides: object,
) -> web.Response:
    context = {
        "kind": kind,
        "form": form,
        "labels": FIELD_LABELS[kind],
        "examples": EXAMPLES[kind],
        "sampling": Sampling(),
        "error": "",
        "progress": None,
        "result": None,
    }
    return render(request, f"playground_{kind}", context | overrides, status=status)
