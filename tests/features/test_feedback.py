import pytest

from issuesmith.github.markers import CommentMarker
from tests.support.factories import create_installed_repository, open_report


async def get_job_count(app, kind):
    await app.run_until_idle()
    return sum(total.count for total in await app.store.history.get_totals() if total.kind == kind)


async def test_only_own_deleted_comment_is_counted(app):
    issue = open_report(app.github, create_installed_repository(app.github))
    await app.run_until_idle()
    app.github.add_comment(issue, str(CommentMarker()), user="other-copy[bot]")
    for comment in list(issue.comments):
        app.github.delete_comment(comment, user="acme")
    assert await get_job_count(app, "comment_deleted") == 1


@pytest.mark.parametrize(("action", "kind"), [("merge_pull", "merged"), ("close_issue", "closed")])
async def test_closed_pull_request_is_counted(app, action, kind):
    app.github.install(repository := app.github.add_repository("acme/widget"))
    await app.run_until_idle()
    getattr(app.github, action)(*repository.pulls)
    assert await get_job_count(app, f"pull_request_{kind}") == 1
