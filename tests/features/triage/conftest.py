"""A repository with earlier issues, and reports that are filed again."""

import pytest

from issuesmith_features.triage.storage import IndexStore
from tests.support.job_fixtures import OWN_TEMPLATE, SETTINGS, get_summaries
from tests.support.triage import generate_words

TITLE = "Invoice totals are rounded twice"
BODY = "An invoice with three discounted lines shows a total that is one cent below their sum."


def add_filler_issues(github, repository, count, **fields):
    """Open `count` issues that resemble no other."""
    numbers = range(len(repository.issues) + 1, len(repository.issues) + count + 1)
    return [
        github.open_issue(repository, generate_words(-n, 4), generate_words(n, 12), **fields)
        for n in numbers
    ]


def get_index_store(app, repository):
    [installation_id] = app.github.installations
    return IndexStore(app.store.state.get_scope(installation_id, repository.id), repository.id)


async def get_indexed_records(app, repository):
    entries = await get_index_store(app, repository).get_entries(repository.issues)
    return {number: entry.record for number, entry in entries.items()}


def configure_repository(app, repository, text):
    app.github.push(repository, {SETTINGS: text})


async def open_and_get_comment(app, repository, title=TITLE, body=BODY, **fields):
    """Return the bot's comment on a new issue, or None."""
    issue = app.github.open_issue(repository, title, body, **fields)
    await app.run_until_idle()
    assert await app.store.outbox.list_dead_letters() == []
    return next((comment.body for comment in get_summaries(app, issue)), None)


@pytest.fixture
def tracker(app):
    """Issue 1 has `TITLE` and `BODY`. The App is not installed yet."""
    app.models.selector.overrides = {"issue_type": "other"}  # A vague bug would get a comment.
    repository = app.github.add_repository(
        "acme/tally", OWN_TEMPLATE, collaborators={"maria": "write"}
    )
    app.github.open_issue(repository, TITLE, BODY)
    add_filler_issues(app.github, repository, 3)
    return repository


@pytest.fixture
async def indexed_tracker(app, tracker):
    app.github.install(tracker)
    await app.run_until_idle()
    return tracker
