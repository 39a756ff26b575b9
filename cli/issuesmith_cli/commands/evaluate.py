"""`issuesmith evaluate`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer


def run_evaluate(
    adapter: Annotated[
        str, typer.Argument(help="An adapter's directory, a shipped profile, or: selection.")
    ],
    data: Annotated[
        list[Path], typer.Option(exists=True, help="Held-out rows to score on. May be repeated.")
    ],
    rows: Annotated[int | None, typer.Option(min=1, help="Score only the first so many.")] = None,
    out: Annotated[
        Path, typer.Option(file_okay=False, help="The directory for the page and the outputs.")
    ] = Path("runs/evaluation"),
    untuned: Annotated[
        bool, typer.Option(help="Score a summary adapter's untuned base too; the slowest part.")
    ] = True,
    reference: Annotated[
        bool, typer.Option("--reference", help="Summarize with transformers in place of int8.")
    ] = False,
    baseline: Annotated[
        str, typer.Option(help="The prompted model that a template adapter is scored beside.")
    ] = "google/flan-t5-base",
    update_card: Annotated[
        bool | None,
        typer.Option(help="Record the scores in the card too. Default: unless it is shipped."),
    ] = None,
) -> None:
    """Score an adapter beside its baselines, and write the scores to --out.

    Example: issuesmith evaluate runs/mine --data runs/mine/prepared/validation.jsonl.gz
    """
    from issuesmith.settings import load_settings
    from issuesmith_models.adapter import Card

    settings = load_settings()
    line = shlex.join(["issuesmith", *sys.argv[1:]])
    task = Card.load(Path(adapter)).task if Path(adapter).is_dir() else None
    if (task or adapter) == "selection":
        from issuesmith_training.selection.evaluation import evaluate_selector

        for path in data:
            table = evaluate_selector(
                adapter if task else "default",
                path,
                rows=rows,
                output_directory=out,
                settings=settings,
                command=line,
                update_card=update_card,
            )
            print(table)
        return
    if task == "template":
        from issuesmith_training.template import evaluation

        print(
            evaluation.evaluate_adapter(
                adapter,
                data=data,
                rows=rows,
                output_directory=out,
                settings=settings,
                baseline=baseline,
                update_card=update_card,
            )
        )
        return

    from issuesmith_models.registry import ModelRegistry
    from issuesmith_training.summary.evaluation import evaluate_adapter
    from issuesmith_training.summary.results import format_score_table, write_results

    settings = settings.model_copy(update={"summary_adapter": adapter})
    configured_adapter = ModelRegistry(settings).summary_adapter
    for path in data:
        result = evaluate_adapter(settings, path, rows=rows, untuned=untuned, reference=reference)
        print(format_score_table(result), flush=True)
        page = write_results(configured_adapter, result, out, command=line, update_card=update_card)
        print(f"Examples and the loss curve: {page}")
