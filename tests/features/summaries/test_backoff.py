"""Automatic comments stop where maintainers reject 4 of the last 10."""

import pytest

from tests.support.job_fixtures import REPORT, TITLE, get_last_code, get_summaries


async def post_comments(app, repository, count):
    issues = [app.github.open_issue(repository, TITLE, REPORT) for _ in range(count)]
    await app.run_until_idle()
    return [comment for issue in issues for comment in get_summaries(app, issue)]


async def test_four_rejections_leave_only_commands(app, repository):
    deleted, hidden, *downvoted, _ = await post_comments(app, repository, 5)
    app.github.delete_comment(deleted, user="maria")
    hidden.minimized_reason = "off-topic"
    for comment in downvoted:
        comment.reactions.append(("maria", "-1"))
    await app.run_until_idle()
    issue = app.github.open_issue(repository, TITLE, REPORT)
    result = (await app.run_until_idle())[-1]
    assert (result.code, issue.comments) == ("backed_off", [])
    assert "#1 deleted, #2 hidden, #3 voted down, #4 voted down" in result.reason
    app.github.add_comment(issue, "/summarize", user="maria")
    assert await get_last_code(app) == "posted"


@pytest.mark.parametrize("fourth", ["outsider_downvote", "upvote", "deleted_issue", "too_old"])
async def test_three_rejections_change_nothing(app, repository, fourth):
    first, *others = await post_comments(app, repository, 11 if fourth == "too_old" else 4)
    for comment in others[:3]:
        comment.minimized_reason = "spam"
    if fourth == "deleted_issue":
        app.github.delete_issue(first.issue)
    else:
        login = "passerby" if fourth == "outsider_downvote" else "maria"
        first.reactions.append((login, "+1" if fourth == "upvote" else "-1"))
    assert len(await post_comments(app, repository, 1)) == 1
