"""Job messages for tests, with every id filled in."""

import itertools

from issuesmith.jobs import IssueOpened
from issuesmith_features.context import JobContext
from issuesmith_features.registry import REGISTRY
from issuesmith_features.summaries.spec import SummarizeCommand

_deliveries = itertools.count(1)


def make_job(kind=IssueOpened, **fields):
    defaults = {
        "delivery": f"delivery-{next(_deliveries)}",
        "installation_id": 1,
        "owner": "acme",
        "repository_id": 10,
        "repository": "acme/widget",
        "number": 1,
        "comment_id": 100,
        "user": "ada",
    }
    return kind(**defaults | fields)


def make_command(**fields):
    return make_job(SummarizeCommand, **fields)


def make_context(app, job):
    """Create a context for a handler that needs no GitHub and no model."""
    return JobContext(
        job=job,
        settings=app.settings,
        registry=REGISTRY,
        state_store=app.store.state,
        queue=app.store.outbox,
        github=None,
        models=None,
    )
