from datetime import UTC, datetime, timedelta

from issuesmith_features.summaries import limits
from tests.support.jobs import make_context, make_job


async def acquire_comment(app, minute, **job_fields):
    opened_at = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(minutes=minute)
    context = make_context(app, make_job(delivery="d-1", **job_fields))
    return await limits.get_first_comment_limit(context, opened_at).acquire()


async def test_repository_gets_sixty_automatic_comments_an_hour(app):
    results = [await acquire_comment(app, 0, number=number) for number in range(61)]
    assert results[:60] == [None] * 60
    assert results[60].code == "comment_limit"
    assert await acquire_comment(app, 0, number=0) is None
    assert await acquire_comment(app, 0, repository_id=11) is None


async def test_issues_count_by_opening_time_in_any_order(app):
    app.configure(comments_per_hour=2)
    minutes = [100, 0, 50, 200, 210, 190, 30]
    results = [await acquire_comment(app, minute, number=minute) for minute in minutes]
    assert [result is None for result in results] == [True] * 5 + [False] * 2
