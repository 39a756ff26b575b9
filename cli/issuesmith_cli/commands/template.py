"""`issuesmith template`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from issuesmith_cli.commands import build_token_option


def _build_girt_option(text: str) -> Any:
    return typer.Option(help=f"GIRT's instruction: {text}")


def run_template(
    path: Annotated[str, typer.Argument(help="A local directory, or OWNER/REPO on GitHub.")] = ".",
    output_directory: Annotated[
        Path | None,
        typer.Option("--out", help="Write the files into this directory. Default: print them."),
    ] = None,
    kind: Annotated[
        list[str] | None,
        typer.Option(help="bug, feature, question, docs, performance, installation or task."),
    ] = None,
    ask: Annotated[str, typer.Option(help='What to change: "ask for the GPU model".')] = "",
    format: Annotated[str | None, typer.Option(help="form (the default) or markdown.")] = None,
    history: Annotated[
        Path | None, typer.Option(help="Past issues with their comments: JSON or JSON Lines.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Also print the pull request, with its evidence.")
    ] = False,
    ignore_existing: Annotated[
        bool, typer.Option("--ignore-existing", help="Plan as if there were no templates yet.")
    ] = False,
    improve: Annotated[
        bool, typer.Option("--improve", help="Propose changes to the existing templates.")
    ] = False,
    token: Annotated[str | None, build_token_option("A personal token for OWNER/REPO.")] = None,
    name: Annotated[str | None, _build_girt_option("the template's name.")] = None,
    about: Annotated[str | None, _build_girt_option("the line that the chooser shows.")] = None,
    title: Annotated[str | None, _build_girt_option("a new issue's title.")] = None,
    labels: Annotated[
        list[str] | None, _build_girt_option("labels, with commas or repeated.")
    ] = None,
    assignees: Annotated[
        list[str] | None, _build_girt_option("logins, with commas or repeated.")
    ] = None,
    headlines: Annotated[
        list[str] | None, _build_girt_option("headlines, with commas or repeated.")
    ] = None,
    headline_style: Annotated[str | None, _build_girt_option("# to ######, bold or form.")] = None,
    summary: Annotated[
        str | None, _build_girt_option("what the template is for, in words.")
    ] = None,
) -> None:
    """Write issue templates that fit a repository. Never overwrites a file.

    With any field of GIRT's instruction, the model lays out one template by itself. It chooses
    the fields that you leave out; an empty one ("") stays empty.

    Example: issuesmith template . --out .github/ISSUE_TEMPLATE
    """
    from issuesmith.errors import IssuesmithError
    from issuesmith.settings import load_settings
    from issuesmith_cli.commands import template_io
    from issuesmith_features.templates.edits.request import (
        TemplateRequest,
        parse_format,
        parse_kind,
    )
    from issuesmith_features.templates.pipeline import write_from_instruction, write_templates
    from issuesmith_models.registry import ModelRegistry
    from issuesmith_models.template.prompt import Instruction

    request = TemplateRequest(
        kinds=tuple(map(parse_kind, template_io.split_option_values(kind) or ())),
        format=parse_format(format) if format else None,
        text=ask,
        improve=improve,
    )
    instruction = Instruction(
        name=name,
        about=about,
        title=title,
        labels=template_io.split_option_values(labels),
        assignees=template_io.split_option_values(assignees),
        headlines=template_io.split_option_values(headlines),
        headline_style=headline_style,
        summary=summary,
    )
    has_instruction = instruction != Instruction()
    if has_instruction and (kind or ask or explain or improve):
        raise IssuesmithError(
            "--kind, --ask, --improve and --explain cannot be combined with GIRT's instruction; "
            "use --summary"
        )
    settings = load_settings()
    snapshot = template_io.read_source(
        path, settings.github_api_url, token, history=history, ignore_existing=ignore_existing
    )
    if has_instruction:
        proposal = write_from_instruction(
            snapshot, instruction, request.format, models=ModelRegistry(settings)
        )
    else:
        proposal = write_templates(snapshot, request, models=ModelRegistry(settings))
    template_io.write_proposal(proposal, output_directory, explain=explain)
