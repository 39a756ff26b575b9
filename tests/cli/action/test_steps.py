"""The steps of `action.yml`, and the sample workflows."""

import json
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest

from issuesmith.github.schemas import ACTIONS_LOGIN
from issuesmith_cli.action.event import route_workflow_event
from issuesmith_cli.action.prefilter import may_create_jobs
from issuesmith_features.registry import REGISTRY
from tests.cli.action.runner import ACTION, ROOT, Runner
from tests.support.fake_github import faults
from tests.support.job_fixtures import REPORT, TITLE, WITH_VERSION

SAMPLE_WORKFLOWS = ROOT / "deploy" / "workflows"
INSTALL_STEP, MODEL_STEP = "Install the package", "Restore the models"


@pytest.fixture
def run_steps(workflow, tmp_path):
    runner = Runner(tmp_path)

    def run_last_event(event_name=None, *, fails=False):
        run = runner.run_workflow(workflow.build_variables(event_name))
        assert run.has_failed == fails, run.log
        return run

    return run_last_event


def test_issue_events_without_cache(local_github, workflow, run_steps):
    issue = local_github.open_issue(workflow.repository, TITLE, REPORT)
    run = run_steps()
    (comment,) = issue.get_comments_by(ACTIONS_LOGIN)
    assert "posted our comment" in run.summary
    assert INSTALL_STEP in run.step_names
    assert "ledger-db7" not in run.log + run.summary

    local_github.edit_issue(issue, body=WITH_VERSION)
    run_steps()
    assert issue.comments == [comment]
    assert "2.4.1" in comment.body

    # The deletion is in the step without models, and the repost in the next one.
    local_github.edit_issue(issue, body=REPORT)
    assert "posted a new one" in run_steps().summary
    (comment,) = issue.comments
    assert "2.4.1" not in comment.body

    local_github.delete_comment(comment, user="maria")
    assert MODEL_STEP not in run_steps().step_names
    local_github.edit_issue(issue, body=WITH_VERSION)
    assert MODEL_STEP not in run_steps().step_names
    assert issue.comments == []


def test_scheduled_run_saves_cache_for_command(local_github, workflow, run_steps):
    issue = local_github.open_issue(workflow.repository, TITLE, REPORT)
    saved = [name for name in run_steps("schedule").step_names if name.startswith("Save")]
    assert saved == ["Save the package", "Save the models", "Save the index"]
    assert {call.method for call in local_github.calls} <= {"GET"}

    command = local_github.add_comment(issue, "/summarize", user="maria")
    assert INSTALL_STEP not in run_steps().step_names
    assert len(issue.get_comments_by(ACTIONS_LOGIN)) == 1
    assert command.reactions == [(ACTIONS_LOGIN, "eyes")]

    local_github.edit_comment(command, "Thanks.")
    run = run_steps()
    assert MODEL_STEP not in run.step_names
    assert "Nothing to do" in run.summary


def test_ordinary_comment_stops_before_install(local_github, workflow, run_steps):
    issue = local_github.open_issue(workflow.repository, TITLE, REPORT)
    local_github.add_comment(issue, "Same on 2/3 of https://example.com/a, $(id)", user="maria")
    run = run_steps()
    assert (run.step_names, local_github.calls) == (["Check the event"], [])
    assert "Nothing to do" in run.summary


def test_dispatch_explains_refusal_and_then_opens_pull_request(local_github, workflow, run_steps):
    message = "GitHub Actions is not permitted to create or approve pull requests."
    local_github.inject(faults.respond_with(403, message), "POST */pulls")
    run = run_steps("workflow_dispatch", fails=True)
    assert "::error title=issuesmith::" in run.log
    assert "Allow GitHub Actions to create and approve pull requests" in run.summary
    assert "Save the models" in run.step_names

    assert "Save the models" not in run_steps("workflow_dispatch").step_names
    (pull,) = workflow.repository.pulls
    assert (pull.user, pull.head) == (ACTIONS_LOGIN, "issuesmith/issue-templates")


def test_steps_read_no_event_text_and_use_project_python():
    steps = ACTION["runs"]["steps"]
    assert "github.event" not in str(steps)
    assert not [step for step in steps if "${{" in step.get("run", "")]
    assert steps[1]["with"]["python-version"] == (ROOT / ".python-version").read_text().strip()


@pytest.mark.parametrize("user", ["reporter", "maria", "other[bot]", None])
def test_prefilter_passes_every_routed_comment(local_github, workflow, user):
    issue = local_github.open_issue(workflow.repository, TITLE, REPORT)
    templates = ["/{}", "\ufeff/{}", "Hi\r\n  /{}.", "Hi\n<!-- a -->\n/{}", "Same with {}."]
    routed_count = 0
    for template, name in product(templates, REGISTRY.commands):
        local_github.add_comment(issue, template.format(name.upper()), user=user)
        variables = workflow.build_variables()
        if route_workflow_event(variables):
            routed_count += 1
            payload = json.loads(Path(variables["GITHUB_EVENT_PATH"]).read_text())
            assert may_create_jobs("issue_comment", payload), payload["comment"]["body"]
    assert bool(routed_count) == (user in {"reporter", "maria"})


def test_readme_shows_sample_workflow():
    assert (SAMPLE_WORKFLOWS / "issuesmith.yml").read_text() in (ROOT / "README.md").read_text()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_sample_workflows():
    paths = sorted(SAMPLE_WORKFLOWS.glob("*.yml"))
    assert len(paths) == 2
    process = subprocess.run(["actionlint", *paths], capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stdout
