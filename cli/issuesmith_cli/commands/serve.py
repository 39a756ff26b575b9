"""`issuesmith serve`."""

import os

import typer


def run_serve() -> None:
    """Run the App on this machine: the receiver, the workers and a private Redis.

    A service that exits is restarted. Ctrl-C or SIGTERM stops them all. With
    ISSUESMITH_REDIS_URL set, that Redis is used instead of a private one.

    Example: ISSUESMITH_PORT=3000 issuesmith serve
    """
    from issuesmith_cli.serve.serve import serve
    from issuesmith_cli.startup import initialize_service

    raise typer.Exit(serve(initialize_service("serve"), os.environ))
