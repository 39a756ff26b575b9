import pytest

from issuesmith_features.registry import REGISTRY
from issuesmith_features.templates import deferral
from issuesmith_features.templates.spec import DeferRepositories, OfferTemplates
from tests.support.jobs import make_context, make_job


async def list_offers_after_issue(app, **job_fields):
    await deferral.enqueue_deferred_offer(make_context(app, make_job(**job_fields)))
    records = await app.store.outbox.list_unfinished_jobs()
    return [REGISTRY.parse_job(record.message) for record in records]


@pytest.mark.parametrize("repository_ids", [(10, 11), ()], ids=["listed", "unlisted"])
async def test_new_issue_enqueues_deferred_offer_once(app, repository_ids):
    job = make_job(DeferRepositories, repository_ids=repository_ids)
    await deferral.defer_repositories(make_context(app, job))
    assert await list_offers_after_issue(app, installation_id=2, repository_id=20) == []
    (offer,) = await list_offers_after_issue(app)
    assert (type(offer), offer.repository_id) == (OfferTemplates, 10)
    await deferral.set_deferred(make_context(app, offer).get_state(), False)
    assert await list_offers_after_issue(app, number=2) == [offer]


async def test_sixth_automatic_pull_request_is_deferred(app):
    jobs = [make_job(OfferTemplates, repository_id=index) for index in range(1, 7)]
    results = [await deferral.acquire_pull_request(make_context(app, job)) for job in jobs]
    assert [result and result.code for result in results] == [None] * 5 + ["pull_request_limit"]
    assert await list_offers_after_issue(app, repository_id=5) == []
    (offer,) = await list_offers_after_issue(app, repository_id=6)
    assert offer.repository_id == 6
