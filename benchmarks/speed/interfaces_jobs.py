"""The jobs on a warm `issuesmith serve`, from the event to its outcome, with no write pacing."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from benchmarks.speed.interfaces_inputs import CONFIGURED_FILES, TITLE, Inputs
from benchmarks.speed.interfaces_timing import (
    Browser,
    compare_sizes,
    format_duration,
    measure_growth,
    measure_single,
)
from benchmarks.speed.schema import Measurement
from issuesmith.errors import IssuesmithError
from issuesmith_cli.demo.fake_github.state import Repository
from issuesmith_cli.demo.sandbox import Sandbox
from issuesmith_cli.serve.sign_in import load_operator_token
from issuesmith_features.templates.spec import MAX_REPOSITORIES_AT_ONCE
from tests.support.job_fixtures import REPORT

COMMENTS_PER_PAST_ISSUE = 3


@dataclass(frozen=True)
class Offer:
    repository: Repository
    seconds: float
    calls: int


def measure_jobs(sandbox: Sandbox, inputs: Inputs) -> Iterator[Measurement]:
    _time_offer(sandbox, inputs, inputs.files.small)  # These two warm the worker.
    _time_new_issue(sandbox, inputs, REPORT)
    yield measure_growth(
        "Job: a new issue",
        inputs.characters,
        lambda characters: _time_new_issue(sandbox, inputs, inputs.build_report(characters)),
    )
    small, large = (
        _time_thread_jobs(sandbox, inputs, comments) for comments in inputs.comments[:2]
    )
    yield from (compare_sizes(name, inputs.comments, small[name], large[name]) for name in small)
    yield from _measure_pull_requests(sandbox, inputs)
    yield measure_single(
        "Job: many repositories added at once", lambda: _time_bulk_install(sandbox, inputs)
    )
    yield from _measure_playground(sandbox, inputs)


def _time_jobs(sandbox: Sandbox, trigger: Callable[[], object], *, done: bool = True) -> float:
    """Seconds until the last job that `act` causes has ended. Unless `done`, it may be skipped."""
    started = time.time()
    trigger()
    outcomes = [outcome for outcome in sandbox.wait_until_idle() if outcome.finished > started]
    if not outcomes:
        raise IssuesmithError("no job ran")
    for outcome in outcomes:
        if outcome.status != "done" and (done or outcome.status != "skipped"):
            raise IssuesmithError(f"{outcome.kind} was {outcome.status}: {outcome.reason}")
    return outcomes[-1].finished - started


def _install_repository(sandbox: Sandbox, repository: Repository) -> Repository:
    sandbox.github.install(repository)
    sandbox.wait_until_idle()
    return repository


def _time_new_issue(sandbox: Sandbox, inputs: Inputs, body: str) -> float:
    repository = _install_repository(
        sandbox, inputs.create_repository(sandbox.github, CONFIGURED_FILES)
    )
    return _time_jobs(
        sandbox, lambda: sandbox.github.open_issue(repository, TITLE, body), done=False
    )


def _time_thread_jobs(sandbox: Sandbox, inputs: Inputs, comments: int) -> dict[str, float]:
    github = sandbox.github
    repository = inputs.create_repository(github, CONFIGURED_FILES, issues=1, comments=comments)
    issue, owner = repository.issues[1], repository.owner
    issue.body = REPORT
    _install_repository(sandbox, repository)
    triggers: dict[str, Callable[[], object]] = {
        "Job: `/summarize`": lambda: github.add_comment(issue, "/summarize", user=owner),
        "Job: an edited issue": lambda: github.edit_issue(issue, body=f"{REPORT}\nIt still fails."),
        "Job: our comment deleted": lambda: github.delete_comment(
            issue.get_comments_by(github.app.login)[0], user=owner
        ),
    }
    return {name: _time_jobs(sandbox, trigger) for name, trigger in triggers.items()}


def _time_offer(sandbox: Sandbox, inputs: Inputs, files: int) -> Offer:
    """With a history to read. Every call counts, the token's too."""
    github = sandbox.github
    repository = inputs.create_repository(
        github, inputs.build_project(files), issues=inputs.history, comments=COMMENTS_PER_PAST_ISSUE
    )
    before = len(github.calls)
    seconds = _time_jobs(sandbox, lambda: github.install(repository))
    return Offer(repository, seconds, len(github.calls) - before)


def _measure_pull_requests(sandbox: Sandbox, inputs: Inputs) -> Iterator[Measurement]:
    github, sizes = sandbox.github, inputs.files
    offers = []
    for files, listed, tree in (
        (sizes.small, 2 * sizes.large, ""),
        (sizes.large, sizes.large // 2, ", tree cut short"),
        (sizes.large, 2 * sizes.large, ", whole tree"),
    ):
        github.tree_limit = listed
        offers.append(offer := _time_offer(sandbox, inputs, files))
        yield Measurement(
            f"Job: a pull request, {files:,} files{tree}",
            value=f"{format_duration(offer.seconds)}, {offer.calls} API calls",
        )
    small, large = (_time_revision(sandbox, offer.repository) for offer in (offers[0], offers[-1]))
    yield compare_sizes("Job: `/generate-template`", sizes, small, large)
    merged = _time_jobs(sandbox, lambda: github.merge_pull(offers[0].repository.pulls[0]))
    yield Measurement("Job: our pull request merged", format_duration(merged))


def _time_revision(sandbox: Sandbox, repository: Repository) -> float:
    pull, command = repository.pulls[0], "/generate-template ask for the GPU model"
    return _time_jobs(
        sandbox, lambda: sandbox.github.add_comment(pull, command, user=repository.owner)
    )


def _time_bulk_install(sandbox: Sandbox, inputs: Inputs) -> float:
    github = sandbox.github
    first = inputs.create_repository(github, CONFIGURED_FILES)
    others = [github.add_repository(f"{first.owner}/r{n}") for n in range(MAX_REPOSITORIES_AT_ONCE)]
    return _time_jobs(sandbox, lambda: github.install(first, *others))


def _measure_playground(sandbox: Sandbox, inputs: Inputs) -> Iterator[Measurement]:
    base_url = sandbox.github.app.webhook_url.removesuffix("/webhook")
    browser = Browser(base_url, load_operator_token(sandbox.settings).get_secret_value())

    def time_submission(kind: str, **form: str) -> float:
        """The form, its job, and the page with the result."""
        pages = []
        seconds = _time_jobs(
            sandbox, lambda: pages.append(browser.open(f"/playground/{kind}", form))
        )
        return seconds + browser.time_request(pages[0])

    def time_repository(paths: int) -> float:
        files = inputs.build_project(paths)
        return time_submission(
            "repository", name="lantern", readme=files["README.md"], paths="\n".join(files)
        )

    yield measure_growth(
        "Playground: a comment",
        inputs.characters,
        lambda characters: time_submission(
            "comment", title=TITLE, body=inputs.build_report(characters)
        ),
    )
    yield measure_single(
        "Playground: a template", lambda: time_submission("template", name="Bug report")
    )
    yield measure_growth("Playground: a repository", inputs.pasted_paths, time_repository)
