"""The playground's job. It needs no App, and writes nothing to GitHub."""

import time
from dataclasses import replace

from issuesmith.errors import IssuesmithError
from issuesmith.issues.schema import Issue
from issuesmith.jobs import JobResult
from issuesmith.repository.snapshot import Snapshot
from issuesmith.templates.files import is_template_path
from issuesmith.templates.schema import Format
from issuesmith.templates.validation.validator import validate_files
from issuesmith_features.context import JobContext
from issuesmith_features.dispatch import Handlers
from issuesmith_features.playground.schema import (
    InstructionRequest,
    IssueRequest,
    PlaygroundRequest,
    PlaygroundResponse,
    PlaygroundSubmission,
    RepositoryRequest,
    Sampling,
)
from issuesmith_features.playground.spec import PlaygroundRun
from issuesmith_features.playground.storage import StoredSubmission
from issuesmith_features.summaries.pipeline import SummaryRequest, summarize_issue
from issuesmith_features.summaries.spec import SummaryOptions
from issuesmith_features.templates.edits.request import parse_request
from issuesmith_features.templates.pipeline import (
    apply_summary_edits,
    render_files,
    write_templates,
)
from issuesmith_models.engines.base import GenerationParams
from issuesmith_models.registry import Models
from issuesmith_models.template.prompt import Instruction

_HAS_TEMPLATES_MESSAGE = (
    "The App would open no pull request: the repository has an issue template or a config.yml. "
    "To see what a command would add, name a kind in its arguments, such as question."
)


async def run_submission(context: JobContext[PlaygroundRun]) -> JobResult:
    """Run the stored submission, and store the response beside it."""
    storage = StoredSubmission(context.state_store, context.job.trial)
    if (submission := await storage.read()) is None:
        return JobResult.skipped("expired", "its input has expired")
    request = submission.question
    response = await context.get_or_compute(
        PlaygroundResponse, lambda: _create_response(request, context.get_models()), inputs=request
    )
    await storage.update(PlaygroundSubmission(question=request, answer=response))
    if response.refusal:
        return JobResult.skipped("no_result", "it gave no result; its page says why")
    return JobResult.done("responded", f"answered the {request.kind} form")


def _create_response(request: PlaygroundRequest, models: Models) -> PlaygroundResponse:
    start_time = time.monotonic()
    try:
        match request:
            case IssueRequest():
                response = _generate_comment(request, models)
            case InstructionRequest():
                response = _generate_template(request, models)
            case RepositoryRequest():
                response = _generate_pull_request(request, models)
    except IssuesmithError as error:
        response = PlaygroundResponse(refusal=str(error))
    return response.model_copy(update={"seconds": time.monotonic() - start_time})


def _generate_comment(request: IssueRequest, models: Models) -> PlaygroundResponse:
    """Return the automatic comment or, if the issue is skipped, the one for `/summarize`."""
    issue = Issue(title=request.title, body=request.body)
    summary_request = SummaryRequest(issue, options=SummaryOptions())
    automatic = summarize_issue(summary_request, models=models)
    if automatic.skipped is None:
        return PlaygroundResponse(text=automatic.comment or "")
    skip_note = f"The App would skip this issue: {automatic.skipped.explanation}."
    on_command = summarize_issue(replace(summary_request, is_command=True), models=models)
    if on_command.comment is None:
        return PlaygroundResponse(notes=(skip_note,))
    return PlaygroundResponse(
        text=on_command.comment, notes=(f"{skip_note} This is what `/summarize` would post.",)
    )


def _generate_template(request: InstructionRequest, models: Models) -> PlaygroundResponse:
    sampling_fields = set(Sampling.model_fields)
    instruction = Instruction(**request.model_dump(exclude={"kind", "project", *sampling_fields}))
    template = models.template_writer.write(
        instruction,
        project=request.project,
        decoding=GenerationParams(**request.model_dump(include=sampling_fields)),
    )
    snapshot = Snapshot(name=request.project or "Project")
    template, rejections = apply_summary_edits(template, instruction, snapshot)
    format: Format = "form" if request.headline_style == "form" else "markdown"
    files = render_files(template, format)
    diagnostics = [item for items in validate_files(files).values() for item in items]
    notes = tuple(f"GitHub would refuse line {item.line}: {item.message}" for item in diagnostics)
    return PlaygroundResponse(files=files, notes=(*rejections, *notes))


def _generate_pull_request(request: RepositoryRequest, models: Models) -> PlaygroundResponse:
    files = {"README.md": request.readme} if request.readme else {}
    snapshot = Snapshot(
        name=request.name,
        paths=tuple(dict.fromkeys([*files, *request.paths])),
        files=files,
        labels=request.labels,
        templates={path: "" for path in request.paths if is_template_path(path)},
    )
    if snapshot.templates and not request.arguments.strip():
        return PlaygroundResponse(refusal=_HAS_TEMPLATES_MESSAGE)
    proposal = write_templates(snapshot, parse_request(request.arguments), models=models)
    return PlaygroundResponse(
        title=proposal.title,
        text=proposal.body,
        files=dict(proposal.files),
        notes=(*proposal.changes, *proposal.notes),
        refusal=proposal.declined,
    )


HANDLERS = Handlers(jobs={PlaygroundRun: run_submission})
