"""`issuesmith receiver`."""

from typing import Annotated

import typer


def run_receiver(
    shared_data_dir: Annotated[
        bool,
        typer.Option(
            "--shared-data-dir",
            help="The workers read this data directory, so /setup stores the App's credentials "
            "there. Otherwise it offers them once, as an env file.",
        ),
    ] = False,
) -> None:
    """Receive GitHub's webhooks and queue their jobs, as one service of a larger deployment.

    Example: ISSUESMITH_REDIS_URL=redis://queue:6379/0 issuesmith receiver
    """
    from issuesmith_bot import app
    from issuesmith_cli.startup import initialize_service

    app.run_receiver(
        initialize_service("receiver", validates_key=False), shares_data_dir=shared_data_dir
    )
