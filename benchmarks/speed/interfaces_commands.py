"""The commands that need no Redis, each as a new process that loads what it needs."""

import shutil
from collections.abc import Iterator

from benchmarks.speed.interfaces_inputs import CONFIGURED_FILES, TITLE, Inputs
from benchmarks.speed.interfaces_timing import Terminal, measure_growth, measure_single
from benchmarks.speed.schema import Measurement
from benchmarks.speed.startup import FORM
from issuesmith.github.urls import get_web_url
from issuesmith.settings import Settings
from issuesmith_cli.demo.sandbox import MODEL_SETTINGS
from issuesmith_models.registry import ModelRegistry
from tests.support.fake_github.server import FakeGitHub
from tests.support.snapshots import write_directory


def measure_commands(inputs: Inputs, model_settings: Settings) -> Iterator[Measurement]:
    settings = {name: getattr(model_settings, name) or "" for name in MODEL_SETTINGS}
    with FakeGitHub() as github:
        terminal = Terminal(github, inputs.directory, settings)
        yield from _measure_summaries(terminal, inputs)
        yield from _measure_templates(terminal, inputs)
        yield from _measure_training(terminal, inputs, model_settings)
        yield measure_single("`demo`", lambda: terminal.run("demo"))


def _measure_summaries(terminal: Terminal, inputs: Inputs) -> Iterator[Measurement]:
    github = terminal.github

    def time_report(characters: int) -> float:
        path = inputs.create_path(".md")
        path.write_text(inputs.build_report(characters), encoding="utf-8")
        return terminal.run("summarize", path, "--title", TITLE)

    def time_issues(count: int) -> float:
        return terminal.run("summarize", inputs.write_rows_file(count), "--json")

    def time_thread(comments: int) -> float:
        name = inputs.create_repository(
            github, CONFIGURED_FILES, issues=1, comments=comments
        ).full_name
        return terminal.run(
            "summarize", f"{get_web_url(github.api_url)}/{name}/issues/1", "--asked"
        )

    def time_preview(count: int) -> float:
        name = inputs.create_repository(github, CONFIGURED_FILES, issues=count).full_name
        return terminal.run("preview", name, "--limit", count)

    yield measure_growth("`summarize`, a report", inputs.characters, time_report)
    yield measure_growth("`summarize`, a file of issues", inputs.issues, time_issues)
    yield measure_growth("`summarize --asked`, an issue's URL", inputs.comments, time_thread)
    yield measure_growth("`preview`", inputs.previewed, time_preview)


def _measure_templates(terminal: Terminal, inputs: Inputs) -> Iterator[Measurement]:
    def time_local(files: int) -> float:
        return terminal.run(
            "template", write_directory(inputs.create_path(), inputs.build_project(files))
        )

    def time_remote(files: int) -> float:
        repository = inputs.create_repository(terminal.github, inputs.build_project(files))
        return terminal.run("template", repository.full_name)

    def time_validate(count: int) -> float:
        forms = {f"{n}.yml": FORM.format(name=f"Report {n}") for n in range(count)}
        return terminal.run("validate", write_directory(inputs.create_path(), forms))

    yield measure_growth("`template`, a directory", inputs.files, time_local)
    yield measure_growth("`template`, a repository on GitHub", inputs.files, time_remote)
    yield measure_growth("`validate`", inputs.templates, time_validate)


def _measure_training(
    terminal: Terminal, inputs: Inputs, model_settings: Settings
) -> Iterator[Measurement]:
    def time_collect(count: int) -> float:
        name = inputs.create_repository(terminal.github, CONFIGURED_FILES, issues=count).full_name
        return terminal.run("collect", name, "--out", inputs.create_path(".jsonl.gz"))

    def time_prepare(rows: int) -> float:
        options = ("--data", inputs.write_rows_file(rows), "--out", inputs.create_path())
        return terminal.run("train", model_settings.summary_adapter, "--prepare-only", *options)

    def time_evaluate() -> float:
        # A copy, since the scores are written into the adapter's card.
        adapter = shutil.copytree(
            ModelRegistry(model_settings).summary_adapter.directory, inputs.create_path()
        )
        options = (
            "--data",
            inputs.write_rows_file(inputs.issues.small),
            "--out",
            inputs.create_path(),
        )
        return terminal.run("evaluate", adapter, "--no-untuned", *options)

    yield measure_growth("`collect`", inputs.issues, time_collect)
    yield measure_growth("`train --prepare-only`", inputs.prepared, time_prepare)
    yield measure_single(f"`evaluate --no-untuned`, {inputs.issues.small} rows", time_evaluate)
