"""A new feature needs only its directory and an entry in the registry."""

import subprocess
import sys
from functools import partial

import pytest

from issuesmith.repository.config import check_config
from issuesmith_bot import webhook
from issuesmith_features.dispatch import load_handlers
from issuesmith_features.feature import Registry
from issuesmith_features.registry import REGISTRY
from issuesmith_features.routing import route_event
from issuesmith_workers.runner import Runner
from tests.features.example.spec import EXAMPLE
from tests.support.job_fixtures import (
    REPORT,
    SETTINGS,
    TITLE,
    WITH_VERSION,
    get_last_code,
    get_replies,
)

EXTENDED_REGISTRY = Registry(*REGISTRY.features, EXAMPLE)
SHORT_REPORT = "The export on vault3.corp stops halfway when a customer name holds an accent."


@pytest.fixture
def open_issue(app, repository, monkeypatch):
    monkeypatch.setattr("tests.support.inline.Runner", partial(Runner, registry=EXTENDED_REGISTRY))
    monkeypatch.setattr(webhook, "route_event", partial(route_event, registry=EXTENDED_REGISTRY))

    async def open_and_run(body, *, title=TITLE, **fields):
        issue = app.github.open_issue(repository, title, body, **fields)
        await app.run_until_idle()
        return issue

    return open_and_run


def test_each_job_type_has_a_handler_in_its_feature():
    handled_types = [set(handlers.jobs) for handlers in load_handlers(REGISTRY)]
    assert handled_types == [set(feature.job_types) for feature in REGISTRY.features]


def test_routing_imports_no_model():
    script = "import sys, issuesmith_features.routing; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "issuesmith_features.summaries.spec" in modules
    assert "issuesmith_models" not in modules


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("example:\n  max_links: 9", "cannot be `9`; input should be less than or equal to 5"),
        ("example: of", "`example.mode` cannot be `of`; did you mean `off`?"),
        ("max_links: 2", "indent it under `example:`"),
    ],
)
def test_new_setting_has_error_explanation(text, expected):
    (diagnostic,) = check_config(EXTENDED_REGISTRY.config_model, text)
    assert expected in diagnostic.message


async def test_event_runs_jobs_of_two_features_with_one_comment(app, open_issue):
    (comment,) = (await open_issue(REPORT)).comments
    assert {entry.code for entry in await app.get_history()} == {"indexed", "posted"}
    positions = [comment.body.index(text) for text in ("**Summary:**", "**Related:**", "<sub>Gen")]
    assert positions == sorted(positions)


async def test_new_command_is_routed_and_answered(app, open_issue):
    issue = await open_issue(REPORT)
    app.github.add_comment(issue, "/ping hello", user="maria")
    await app.run_until_idle()
    assert get_replies(app, issue) == ["hello"]


@pytest.mark.parametrize(
    ("config", "title", "user", "expected"),
    [
        ("", TITLE, "ann", True),
        ("", "No standalone section", "ann", False),
        ("", TITLE, "maria", False),
        ("summaries: {skip_authors: ann}", TITLE, "ann", False),
        ("summaries: off", TITLE, "ann", False),
        ("summaries: command", TITLE, "ann", False),
        ("example: off", TITLE, "ann", False),
        ("summaries: off\nexample: auto", TITLE, "ann", True),
    ],
)
async def test_standalone_section_follows_mode_and_skip_rules(
    app, repository, open_issue, config, title, user, expected
):
    app.github.push(repository, {SETTINGS: config})
    issue = await open_issue(SHORT_REPORT, title=title, user=user)
    assert len(issue.comments) == expected
    assert app.models.summarizer.calls == []


async def test_section_text_is_not_mistaken_for_a_quotation(app, open_issue):
    issue = await open_issue(REPORT)
    (comment,) = issue.comments
    app.github.edit_issue(issue, body=WITH_VERSION)
    assert await get_last_code(app) == "updated"
    assert issue.comments == [comment]
    assert "Zanzibar" in comment.body


async def test_removing_text_that_a_section_quotes_replaces_comment(app, open_issue):
    issue = await open_issue(SHORT_REPORT)
    assert "**Host:** vault3.corp" in issue.comments[0].body
    app.github.edit_issue(issue, body=SHORT_REPORT.replace("vault3.corp", "our server"))
    assert await get_last_code(app) == "reposted"
    (comment,) = issue.comments
    assert ("vault3" in comment.body, comment.edit_history) == (False, [])


async def test_comment_of_sections_gains_no_summary_and_goes_with_them(app, open_issue):
    issue = await open_issue(SHORT_REPORT)
    app.github.edit_issue(issue, body=f"{SHORT_REPORT} Thanks.")
    assert await get_last_code(app) == "unchanged"
    app.github.edit_issue(issue, title="Accents break it")
    await app.run_until_idle()
    assert issue.comments == []
