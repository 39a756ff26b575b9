import pytest

from issuesmith.issues.schema import Issue
from issuesmith_features.summaries.titles import is_vague_title
from tests.features.summaries.reports import FORM, LINE, summarize_body
from tests.support.factories import create_installed_repository, get_bot_comments
from tests.support.job_fixtures import REPORT, get_replies


@pytest.mark.parametrize(
    "title", ["", "Bug", "Help!!", "[BUG]", "It doesn't work", "Widget crashes, pls fix", "Docker"]
)
def test_title_without_subject_is_vague(title):
    assert is_vague_title(Issue(title=title, body="", repo="acme/widget"))


@pytest.mark.parametrize("title", ["Dark mode", "CSV export fails", "导出失败", "Typo in README"])
def test_title_with_subject_is_specific(title):
    assert not is_vague_title(Issue(title=title, body="", repo="acme/widget"))


def test_specific_title_gets_no_suggestion():
    result = summarize_body(FORM, title="Workbook export writes partial files")
    assert result.suggested_title is None
    assert LINE not in result.comment


@pytest.mark.parametrize("line", ["Export fails in 4.3.0", "`save_all` fails", "", None])
def test_ungrounded_title_is_dropped(line):
    result = summarize_body(FORM, line=line)
    assert result.suggested_title is None
    assert "Suggested title" not in result.comment


@pytest.mark.parametrize(
    ("line", "is_valid"),
    [("Printing a sheet hangs", False), ("Printing a sheet does not hang", True)],
)
def test_title_that_drops_negation_is_dropped(line, is_valid):
    body = "Printing a sheet does not hang any more. The preview stays blank."
    result = summarize_body(body, line=line, is_command=True)
    assert (result.suggested_title == line) == is_valid


@pytest.fixture
async def issue(app):
    app.models.summarizer.line = "Weekly export stops on a name with an accent"
    repository = create_installed_repository(app.github)
    issue = app.github.open_issue(repository, "Help", REPORT, user="ann")
    await app.run_until_idle()
    return issue


@pytest.mark.parametrize("user", ["ann", "acme"])
async def test_retitle_applies_shown_title_and_removes_suggestion(app, issue, user):
    app.github.add_comment(issue, "/retitle", user=user)
    await app.run_until_idle()
    assert issue.title == "Weekly export stops on a name with an accent"
    (comment,) = get_bot_comments(app.github, issue)
    assert "Suggested title" not in comment.body


async def test_retitle_ignores_other_users(app, issue):
    app.github.add_comment(issue, "/retitle", user="bo")
    await app.run_until_idle()
    assert issue.title == "Help"


async def test_retitle_without_suggestion_explains_why(app, issue):
    app.github.edit_issue(issue, title="Accents break the weekly export")
    await app.run_until_idle()
    app.github.add_comment(issue, "/retitle", user="ann")
    await app.run_until_idle()
    assert issue.title == "Accents break the weekly export"
    assert "no suggested title" in get_replies(app, issue)[0]


@pytest.mark.parametrize(
    "edit", [{"title": "Accents break the weekly export"}, {"body": "The import is slow."}]
)
async def test_retitle_does_not_apply_outdated_suggestion(app, issue, edit):
    app.github.add_comment(issue, "/retitle", user="ann")
    app.github.edit_issue(issue, **edit)
    await app.run_until_idle()
    assert issue.title == edit.get("title", "Help")
    assert "no suggested title" in get_replies(app, issue)[0]
