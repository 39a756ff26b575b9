"""`issuesmith worker`."""

from typing import Annotated

import typer


def run_worker(
    queues: Annotated[
        list[str] | None,
        typer.Option(help="quick (never loads a model), model, or both, which is the default."),
    ] = None,
    concurrency: Annotated[
        int,
        typer.Option(
            min=1,
            max=64,
            help="Processes. Each runs many jobs at once, and loads its own copy of the models.",
        ),
    ] = 1,
    check: Annotated[
        bool, typer.Option("--check", help="Check the settings, adapters and device, then exit.")
    ] = False,
    parent_pid: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    """Run jobs from the queue, as one service of a larger deployment.

    Example: ISSUESMITH_DEVICE=cuda issuesmith worker --queues model
    """
    from issuesmith.jobs import Queue
    from issuesmith_cli.startup import initialize_service
    from issuesmith_models.registry import ModelRegistry

    names = " ".join(queues or Queue).replace(",", " ").lower().split()
    if not names or not set(names) <= set(Queue):
        raise typer.BadParameter("the queues are quick and model", param_hint="--queues")
    selected_queues = [queue for queue in Queue if queue in names]
    settings = initialize_service(
        "worker" if len(selected_queues) > 1 else f"{selected_queues[0]} worker"
    )
    models = ModelRegistry(settings)
    if check:
        models.check()
        return
    if parent_pid is None:
        from issuesmith_cli.serve.worker import supervise_workers

        supervise_workers(settings, selected_queues, concurrency, models)
        return
    from issuesmith_workers import worker

    raise typer.Exit(worker.run_worker(settings, selected_queues, concurrency, models, parent_pid))
