"""The demo's steps and their output."""

from collections.abc import Mapping, Sequence
from importlib.resources import files

import yaml
from pydantic import BaseModel
from rich.console import Console
from rich.text import Text

from issuesmith.errors import IssuesmithError
from issuesmith.queue.history import JobHistoryEntry
from issuesmith.text.markdown import strip_html_comments
from issuesmith_cli.demo.fake_github.server import DemoGitHub
from issuesmith_cli.demo.fake_github.state import Repository
from issuesmith_cli.demo.sandbox import Sandbox, load_model_settings, open_sandbox
from issuesmith_cli.output import print_comment

MAINTAINER = "maintainer"


class SampleIssue(BaseModel):
    title: str
    body: str
    labels: list[str] = []
    reply: str = ""
    """A maintainer's comment."""


class Sample(BaseModel):
    name: str
    description: str
    labels: list[str]
    files: dict[str, str]
    past_issues: list[SampleIssue]
    new_issue: SampleIssue


def read_sample() -> Sample:
    text = (files(__package__) / "sample.yml").read_text(encoding="utf-8")
    return Sample.model_validate(yaml.safe_load(text))


def run_scenario(environment: Mapping[str, str], *, with_files: bool) -> None:
    sample, settings = read_sample(), load_model_settings()
    _print_note("Starting Redis, the receiver and the workers, against a GitHub on this machine.")
    with open_sandbox(DemoGitHub(), settings, environment) as sandbox:
        repository = _add_repository(sandbox.github, sample)
        _show_pull_request(sandbox, repository, with_files=with_files)
        _show_summary(sandbox, repository, sample.new_issue)
    _print_note(
        "\nNext: `issuesmith preview OWNER/REPO` tries your own issues, and writes nothing."
    )
    _print_note("`issuesmith serve` runs the App for real.")


def _add_repository(github: DemoGitHub, sample: Sample) -> Repository:
    repository = github.add_repository(
        sample.name,
        sample.files,
        description=sample.description,
        labels=sample.labels,
        collaborators={MAINTAINER: "write"},
        has_discussions=True,
    )
    for past_issue in sample.past_issues:
        issue = github.open_issue(
            repository, past_issue.title, past_issue.body, labels=past_issue.labels
        )
        if past_issue.reply:
            github.add_comment(issue, past_issue.reply, user=MAINTAINER)
    return repository


def _show_pull_request(sandbox: Sandbox, repository: Repository, *, with_files: bool) -> None:
    _print_note(f"The App is installed on {repository.full_name}, which has no issue templates.")
    sandbox.github.install(repository)
    history = _wait_for_jobs(sandbox, "Loading the models and writing the templates")
    if not repository.pulls:
        raise IssuesmithError(f"the App opened no pull request: {_get_last_reason(history)}")
    pull = repository.pulls[0]
    _print_heading(f"Pull request #{pull.number} by {pull.user}: {pull.title}")
    print_comment(strip_html_comments(pull.body or "").strip())
    base_files = repository.read_files()
    added_files = {
        path: text
        for path, text in repository.read_files(pull.head).items()
        if path not in base_files
    }
    if not with_files:
        _print_note(f"\nIt adds {len(added_files)} files; `issuesmith demo --files` prints them.")
        return
    for path, text in added_files.items():
        _print_heading(path)
        print_comment(f"```yaml\n{text}```")


def _show_summary(sandbox: Sandbox, repository: Repository, report: SampleIssue) -> None:
    issue = sandbox.github.open_issue(repository, report.title, report.body)
    _print_heading(f"New issue #{issue.number}: {issue.title}")
    print_comment(report.body.strip())
    history = _wait_for_jobs(sandbox, "Summarizing")
    if not issue.comments:
        raise IssuesmithError(f"the App posted no comment: {_get_last_reason(history)}")
    for comment in issue.comments:
        _print_heading(f"Comment on #{issue.number} by {comment.user}")
        print_comment(comment.body)


def _wait_for_jobs(sandbox: Sandbox, status_text: str) -> list[JobHistoryEntry]:
    with Console(stderr=True).status(status_text):
        return sandbox.wait_until_idle()


def _get_last_reason(history: Sequence[JobHistoryEntry]) -> str:
    return history[-1].reason if history else "no job ran"


def _print_heading(text: str) -> None:
    console = Console()
    console.line()
    console.rule(Text(text, style="bold"), align="left")
    console.line()


def _print_note(text: str) -> None:
    Console().print(Text(text, style="dim"), soft_wrap=True)
