"""What all slash commands share: the rate limit, permission, the reaction and the one reply."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from issuesmith.errors import IssuesmithError
from issuesmith.github import issues
from issuesmith.github.errors import (
    GitHubError,
    Locked,
    NotFound,
    PermanentError,
    RateLimitError,
    TransientError,
)
from issuesmith.github.markers import Marker, parse_leading_marker
from issuesmith.github.repositories import Repo, can_write
from issuesmith.github.schemas import ACTIONS_LOGIN
from issuesmith.jobs import CommandJob, JobResult
from issuesmith.repository.config import InvalidConfigError
from issuesmith.state.keys import HOUR
from issuesmith.text.escaping import escape_markdown
from issuesmith_features.context import JobContext

INTERNAL_ERROR_REPLY = "The App could not do this. Its operator can see why with `issuesmith jobs`."


@dataclass(frozen=True)
class CommandResult:
    """`result` is for the operator. `reply`, unless empty, is posted for the command's author."""

    result: JobResult
    reply: str = ""


async def is_writer(context: JobContext[CommandJob], repo: Repo) -> bool:
    """Return whether the command's author has write permission."""
    return await can_write(repo, context.job.user)


async def run_slash_command[C: CommandJob](
    context: JobContext[C],
    *,
    is_allowed: Callable[[JobContext[C], Repo], Awaitable[bool]],
    execute: Callable[[JobContext[C], Repo], Awaitable[CommandResult]],
) -> JobResult:
    """React to the command, `execute` it and reply. Unless `is_allowed`, nothing is written."""
    job, state, limit = context.job, context.get_state(), context.settings.commands_per_hour
    if await state.acquire_rate_limit(
        f"commands-of-{job.user.lower()}", job.id, limit=limit, window_seconds=HOUR
    ):
        message = f"this user has given {limit} commands here in an hour"
        return JobResult.skipped("command_limit", message)
    repo = await context.open_repository()
    # A command restarts when it moves to the model queue. The flag saves it two requests.
    if not await state.get(_build_accepted_key(job)):
        if not await is_allowed(context, repo):
            return JobResult.skipped("not_allowed", "the command's author lacks the permission")
        if await _is_accepted_by_app(context, repo):
            message = "another bot, presumably the issuesmith App, has reacted to the command"
            return JobResult.skipped("handled_by_peer", message)
        try:
            with suppress(Locked):  # Maintainers can comment on a locked issue; the bot cannot.
                await issues.add_reaction(repo, job.comment_id, "eyes")
        except NotFound:
            return JobResult.skipped("command_deleted", "the command's comment was deleted")
        await state.put(_build_accepted_key(job), ttl_seconds=HOUR)
    try:
        outcome = await execute(context, repo)
    except InvalidConfigError as error:
        outcome = CommandResult(JobResult.from_error("skipped", error), _format_error(error))
    except RateLimitError, TransientError:
        raise
    except IssuesmithError as error:
        with suppress(PermanentError):
            await _write_reply(context, repo, _format_error(error), failed=True)
        raise
    with suppress(Locked):
        await _write_reply(context, repo, outcome.reply, failed=False)
    return outcome.result


async def report_command_failure(context: JobContext[CommandJob]) -> None:
    """Reply to a command that keeps crashing, if it was accepted with a reaction."""
    if await context.get_state().get(_build_accepted_key(context.job)):
        repo = await context.open_repository()
        await _write_reply(context, repo, INTERNAL_ERROR_REPLY, failed=True)


def format_reply(text: str, command_id: int, *, failed: bool) -> str:
    """Prefix `text` with the marker that links it to the comment `command_id`."""
    flags = ("failed",) if failed else ()
    return f"{Marker('reply', (f'to={command_id}', *flags))}\n{text}"


async def _is_accepted_by_app(context: JobContext[CommandJob], repo: Repo) -> bool:
    """The App reacts within seconds, before a workflow starts, so only the Action checks this."""
    if await context.github.get_bot_login() == ACTIONS_LOGIN:
        with suppress(NotFound):
            users = await issues.list_reacting_users(
                repo, context.job.comment_id, "eyes", limit=100
            )
            return any(user.may_be_peer_of(ACTIONS_LOGIN) for user in users)
    return False


def _build_accepted_key(job: CommandJob) -> str:
    return f"command-taken-{job.id}"


def _format_error(error: IssuesmithError) -> str:
    """Other errors can contain the operator's paths, so their message is not posted."""
    message = escape_markdown(str(error))
    if isinstance(error, InvalidConfigError):
        return (
            f"The App does nothing here until its settings file is fixed:\n\n> {message}\n\n"
            "`issuesmith validate` checks the file."
        )
    if isinstance(error, GitHubError):
        return f"GitHub did not let the App do this: {message}."
    return INTERNAL_ERROR_REPLY


async def _write_reply(
    context: JobContext[CommandJob], repo: Repo, text: str, *, failed: bool
) -> None:
    """Post `text` once. An existing reply changes only if it reports a failure."""
    job, bot_login = context.job, await context.github.get_bot_login()
    body = format_reply(text, job.comment_id, failed=failed)
    for comment in await issues.list_comments(repo, job.number):
        marker = comment.user.login == bot_login and parse_leading_marker(comment.body, "reply")
        if not marker or marker.get_value("to") != str(job.comment_id):
            continue
        if "failed" in marker.fields and comment.body != body:
            if text:
                await issues.update_comment(repo, comment.id, body)
            else:
                await issues.delete_comment(repo, comment.id)
        return
    if text:
        await issues.create_comment(repo, job.number, body)
