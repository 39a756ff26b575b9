"""`issuesmith demo`."""

import os
import signal
from typing import Annotated

import typer


def run_demo(
    files: Annotated[
        bool, typer.Option("--files", help="Print the pull request's files too.")
    ] = False,
) -> None:
    """See the App at work on a sample repository. It needs no account.

    Signed webhooks from a GitHub on this machine go through the real receiver, Redis, workers and
    models. The first run downloads the small profile's base model; ISSUESMITH_SUMMARY_ADAPTER
    names another profile. Your own App's credentials, Redis and data are not used.

    Example: issuesmith demo --files
    """
    from issuesmith_cli.demo.scenario import run_scenario

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    run_scenario(os.environ, with_files=files)
