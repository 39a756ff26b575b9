"""The entry point: the command table, and one-line error messages."""

import atexit
import gc
import os
import sys
from collections.abc import Callable

import typer

from issuesmith.errors import IssuesmithError
from issuesmith.extras import EXTRA_MODULES, describe_missing_extra
from issuesmith_cli.commands import (
    action,
    collect,
    demo,
    doctor,
    evaluate,
    jobs,
    preview,
    receiver,
    serve,
    summarize,
    template,
    train,
    triage,
    validate,
    worker,
)

COMMANDS: dict[str, Callable[..., None]] = {
    "action": action.run_action,
    "collect": collect.run_collect,
    "demo": demo.run_demo,
    "doctor": doctor.run_doctor,
    "evaluate": evaluate.run_evaluate,
    "jobs": jobs.run_jobs,
    "preview": preview.run_preview,
    "receiver": receiver.run_receiver,
    "serve": serve.run_serve,
    "summarize": summarize.run_summarize,
    "template": template.run_template,
    "train": train.run_train,
    "triage": triage.run_triage,
    "validate": validate.run_validate,
    "worker": worker.run_worker,
}


def build_app(command_name: str = "") -> typer.Typer:
    """Build the app with only `command_name` if that is a command, and otherwise with all."""
    app = typer.Typer(
        help="Summarize new issues and write issue templates, with models on your own machine.",
        epilog="Example: issuesmith demo",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in [command_name] if command_name in COMMANDS else COMMANDS:
        app.command(name)(COMMANDS[name])
    return app


def main() -> None:
    _reduce_overhead()
    try:
        typer.main.get_group(build_app(*sys.argv[1:2]))(prog_name="issuesmith")
    except (IssuesmithError, OSError) as error:
        sys.exit(f"issuesmith: {error}")
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] not in EXTRA_MODULES["train"]:
            raise
        sys.exit(f"issuesmith: {describe_missing_extra('train', 'this command')}")


def _reduce_overhead() -> None:
    """Skip garbage collection of imported modules, which slows a short command."""
    atexit.register(gc.freeze)
    if sys.argv[1:2] == ["validate"]:  # It runs in Git hooks, and exits quickly.
        gc.disable()
        os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # Skips a scan of installed packages.
