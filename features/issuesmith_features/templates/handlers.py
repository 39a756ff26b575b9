"""The template jobs: the automatic pull request, and `/generate-template`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from issuesmith.github import git
from issuesmith.github.errors import EmptyRepository
from issuesmith.github.pulls import PullRequest
from issuesmith.github.repositories import Repo
from issuesmith.jobs import IssueOpened, JobResult, RepositoryJob
from issuesmith.repository.config import InvalidConfigError
from issuesmith.repository.templates import find_templates
from issuesmith.repository.tree import RepositoryTree, read_repository_tree
from issuesmith_features.commands import CommandResult, is_writer, run_slash_command
from issuesmith_features.context import JobContext
from issuesmith_features.dispatch import Handlers
from issuesmith_features.templates import deferral, rules
from issuesmith_features.templates.branch import (
    BaseCommit,
    Branch,
    PullRequestChange,
    find_completed_change,
    list_template_pulls,
    publish_proposal,
    select_branch,
)
from issuesmith_features.templates.edits.request import (
    RequestError,
    TemplateRequest,
    merge_previous_requests,
    parse_request,
    render_help,
)
from issuesmith_features.templates.pipeline import write_templates
from issuesmith_features.templates.proposal import Proposal, render_edit_report
from issuesmith_features.templates.rules import TemplateSkipReason
from issuesmith_features.templates.snapshot.remote import read_snapshot
from issuesmith_features.templates.spec import (
    DeferRepositories,
    OfferTemplates,
    PullRequestClosed,
    TemplateCommand,
    TemplateOptions,
)

_REPLIES = {
    PullRequestChange.OPENED: "Opened a pull request with issue templates",
    PullRequestChange.UPDATED: "Updated the pull request",
    PullRequestChange.UNCHANGED: "The pull request needs no change",
}


@dataclass(frozen=True)
class _RepositoryState:
    """Read at one commit, so that the checks and the new commit have the same base."""

    base: BaseCommit
    tree: RepositoryTree
    options: TemplateOptions
    pulls: list[PullRequest]


async def offer_templates(context: JobContext[OfferTemplates]) -> JobResult:
    """Open the automatic pull request, unless a skip rule or the daily limit applies."""
    await deferral.set_deferred(context.get_state(), False)
    repo = await context.open_repository()
    try:
        state = await _read_repository_state(context, repo, is_command=False)
    except InvalidConfigError as error:
        await deferral.set_deferred(context.get_state(), True)
        message = f"{error}; the repository waits for its next new issue"
        return JobResult.skipped(error.reason, message)
    if isinstance(state, TemplateSkipReason):
        return _report_skip(state).result
    templates = await find_templates(state.tree)
    if skip_reason := rules.get_offer_skip_reason(templates.state, state.pulls):
        return _report_skip(skip_reason).result
    bot_login = await context.github.get_bot_login()
    branch = await select_branch(repo, state.base, state.pulls, bot_login)
    if isinstance(branch, TemplateSkipReason):
        return _report_skip(branch).result
    if denial := await deferral.acquire_pull_request(context):
        return denial
    return (await _propose_templates(context, state, branch, TemplateRequest())).result


async def handle_template_command(context: JobContext[TemplateCommand]) -> JobResult:
    return await run_slash_command(context, is_allowed=is_writer, execute=_run_generate_template)


async def count_closed_pull_request(context: JobContext[PullRequestClosed]) -> JobResult | None:
    """Return a result for the metrics. GitHub itself records that the pull request is closed."""
    if context.job.author != await context.github.get_bot_login():
        return None
    outcome = context.job.kind.removeprefix("pull_request_")
    return JobResult.done(outcome, f"our pull request was {outcome}")


async def _run_generate_template(context: JobContext[TemplateCommand], repo: Repo) -> CommandResult:
    try:
        request = parse_request(context.job.arguments)
    except RequestError as error:
        # An invalid config is reported first.
        await context.read_config(await read_repository_tree(repo))
        result = JobResult.skipped("invalid_arguments", "the command's arguments are invalid")
        return CommandResult(result, f"{error}\n\n{render_help()}")
    state = await _read_repository_state(context, repo, is_command=True)
    if isinstance(state, TemplateSkipReason):
        return _report_skip(state)
    command_id, bot_login = context.job.comment_id, await context.github.get_bot_login()
    for pull in state.pulls:
        if change := find_completed_change(pull, command_id):
            return _report_change(change, pull)
    branch = await select_branch(repo, state.base, state.pulls, bot_login)
    if isinstance(branch, TemplateSkipReason):
        return _report_skip(branch)
    if branch.pull:
        request = merge_previous_requests(request, branch.pull.body)
    return await _propose_templates(context, state, branch, request, command_id)


async def _read_repository_state(
    context: JobContext[RepositoryJob], repo: Repo, *, is_command: bool
) -> _RepositoryState | TemplateSkipReason:
    if skip_reason := rules.get_repository_skip_reason(repo.info, is_command=is_command):
        return skip_reason
    context.get_models()  # Changing queue before the reads below avoids repeating them.
    try:
        commit = await git.get_branch_head(repo, repo.info.default_branch)
    except EmptyRepository:
        commit = None
    if commit is None:
        return TemplateSkipReason.EMPTY
    tree = await read_repository_tree(repo, commit=commit)
    assert tree.root is not None
    options = (await context.read_config(tree)).get_section(TemplateOptions)
    if skip_reason := rules.get_mode_skip_reason(options.mode, is_command=is_command):
        return skip_reason
    pulls = await list_template_pulls(repo)
    return _RepositoryState(BaseCommit(commit, tree.root), tree, options, pulls)


async def _propose_templates(
    context: JobContext[RepositoryJob],
    state: _RepositoryState,
    branch: Branch,
    request: TemplateRequest,
    command_id: int | None = None,
) -> CommandResult:
    request = replace(request, format=request.format or state.options.format)
    snapshot = await read_snapshot(state.tree)
    proposal = await context.get_or_compute(
        Proposal,
        lambda: write_templates(snapshot, request, models=context.get_models()),
        # The snapshot is omitted so that a new issue in its history does not rerun the model.
        inputs=(state.base, snapshot.inherited_templates, request),
    )
    if not proposal.files:
        result = JobResult.skipped("nothing_to_add", "there is no template to add")
        return CommandResult(result, proposal.declined)
    new_paths = proposal.files.keys() - (snapshot.templates if request.improve else ())
    if rules.has_path_conflict(new_paths, state.tree.entries):
        return _report_skip(TemplateSkipReason.PATH_CONFLICT)
    change, pull = await publish_proposal(state.tree.repo, state.base, branch, proposal, command_id)
    return _report_change(change, pull, render_edit_report(proposal))


def _report_change(
    change: PullRequestChange, pull: PullRequest, sections: Sequence[str] = ()
) -> CommandResult:
    result = JobResult.done(change.value, f"pull request #{pull.number} {change}")
    return CommandResult(result, "\n\n".join([f"{_REPLIES[change]}: {pull.html_url}", *sections]))


def _report_skip(reason: TemplateSkipReason) -> CommandResult:
    result = JobResult.skipped(reason.name.lower(), reason.value)
    return CommandResult(result, f"No templates were written: {reason.value}.")


HANDLERS = Handlers(
    jobs={
        OfferTemplates: offer_templates,
        TemplateCommand: handle_template_command,
        PullRequestClosed: count_closed_pull_request,
        DeferRepositories: deferral.defer_repositories,
    },
    hooks={IssueOpened: deferral.enqueue_deferred_offer},
)
