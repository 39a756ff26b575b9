"""`issuesmith jobs`."""

from enum import StrEnum
from typing import Annotated

import typer


class Action(StrEnum):
    LIST = "list"
    RETRY = "retry"
    DROP = "drop"
    PAUSE = "pause"
    RESUME = "resume"


def run_jobs(
    action: Annotated[Action, typer.Argument(case_sensitive=False)] = Action.LIST,
    ids: Annotated[
        list[str] | None, typer.Argument(help="The jobs to retry or drop; an id prefix is enough.")
    ] = None,
    all_jobs: Annotated[
        bool, typer.Option("--all", help="Retry or drop every dead-lettered job.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="List one JSON object for each dead-lettered job.")
    ] = False,
) -> None:
    """List, retry or drop dead-lettered jobs; pause or resume all writes to GitHub.

    While writes are paused, events are still accepted and their jobs wait.

    Example: issuesmith jobs retry --all
    """
    import asyncio

    from issuesmith.queue.connection import open_store
    from issuesmith.settings import load_settings
    from issuesmith_cli.commands import jobs_io

    if action in {Action.RETRY, Action.DROP}:
        if bool(ids) == all_jobs:
            raise typer.BadParameter(f"name the jobs to {action}, or give --all")
    elif ids or all_jobs:
        raise typer.BadParameter(f"{action} takes no ids and no --all")

    async def run_action() -> list[str]:
        async with open_store(load_settings(), require_writable=False) as store:
            match action:
                case Action.LIST:
                    format_jobs = jobs_io.format_json if as_json else jobs_io.format_report
                    return await format_jobs(store)
                case Action.RETRY:
                    return await jobs_io.retry_jobs(store, ids)
                case Action.DROP:
                    return await jobs_io.drop_jobs(store, ids)
                case Action.PAUSE:
                    await store.outbox.pause()
                    return ["Writes are paused. Jobs wait until `issuesmith jobs resume`."]
                case Action.RESUME:
                    await store.outbox.resume()
                    return ["Writes are on. Waiting jobs resume shortly."]

    for line in asyncio.run(run_action()):
        typer.echo(line)
