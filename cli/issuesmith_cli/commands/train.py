"""`issuesmith train`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer


def run_train(
    config: Annotated[
        str,
        typer.Argument(
            help="A YAML file, or: small, large, paper, selection, girt-default, girt-paper."
        ),
    ],
    data: Annotated[
        list[Path],
        typer.Option(
            exists=True,
            help="Rows as .jsonl, .json or .csv, or a directory of train.*, validation.* and "
            "test.* files. May be repeated.",
        ),
    ],
    out: Annotated[Path, typer.Option(file_okay=False, help="The directory for the adapter.")],
    prepare_only: Annotated[
        bool, typer.Option("--prepare-only", help="Clean and split the reports; train nothing.")
    ] = False,
) -> None:
    """Train an adapter. The same command resumes a run that was stopped.

    Example: issuesmith train small --data reports.jsonl.gz --out runs/mine
    """
    from issuesmith.errors import IssuesmithError
    from issuesmith.settings import load_settings
    from issuesmith_training.config import read_task

    line = shlex.join(["issuesmith", *sys.argv[1:]])
    task = read_task(config)
    if prepare_only and task != "summary":
        raise IssuesmithError(f"--prepare-only is for reports, and this config is for {task}s.")
    if task == "selection":
        from issuesmith_training.selection import recipe as selection_recipe

        selection_recipe.train_adapter(config, data=data, output_directory=out, command=line)
    elif task == "template":
        from issuesmith_training.template.recipe import train_adapter

        train_adapter(
            config, data=data, output_directory=out, command=line, settings=load_settings()
        )
    elif prepare_only:
        from issuesmith_training.summary import splits

        splits.prepare_only(config, data=data, output_directory=out)
    else:
        from issuesmith_training.summary import recipe

        recipe.train_adapter(config, data=data, output_directory=out, command=line)
