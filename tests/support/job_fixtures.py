"""The repository on which the jobs are tested, what to read back from it, and sudden deaths."""

from unittest import mock

import pytest

from issuesmith.github.markers import has_marker
from issuesmith.state.rate_limiter import RedisRateLimiter
from tests.support.fake_github.history import list_commits_ahead

SETTINGS = ".github/issuesmith.yml"
TEMPLATE_DIRECTORY = ".github/ISSUE_TEMPLATE"
OWN_TEMPLATE = {
    f"{TEMPLATE_DIRECTORY}/bug.md": "---\nname: Bug report\nabout: Tell us\n---\nSay it.\n"
}
PROJECT = {
    "README.md": "# tally\n\nKeeps a small firm's books.\n",
    "pyproject.toml": '[project]\nname = "tally"\nrequires-python = ">=3.11"\n',
    ".github/CODEOWNERS": "* maria\n",
}
TITLE = "Export broken"
REPORT = """\
### What happened?

The weekly export stops halfway when a customer name holds an accent. The job on the host \
ledger-db7.intra.example then leaves a partial file behind, and the next run refuses to start.

### Steps to reproduce

1. Add a customer whose name has an accent.
2. Run `tally export --all` from the project folder.
3. Open the file that it writes.

### Expected behaviour

The export should finish and keep every customer name as it was typed.

### Additional context

We moved from another tool in the spring and brought about four thousand customers along. \
Nobody noticed for weeks, because the older accounts all have plain names.
"""
WITH_VERSION = f"{REPORT}\n### Version\n\n2.4.1\n"


@pytest.fixture
async def repository(app):
    """`maria` may write to it. The App is installed, and has opened no pull request."""
    repository = app.github.add_repository("acme/tally", collaborators={"maria": "write"})
    await install_without_webhook(app, repository)
    return repository


async def install_without_webhook(app, *repositories):
    app.github.install(*repositories)
    await app.wait_for_deliveries()
    await app.store.redis.flushall()


def get_summaries(app, issue):
    return [c for c in issue.get_comments_by(app.github.app.login) if has_marker(c.body)]


def get_replies(app, issue):
    """What the App said besides its summary, without the hidden first line."""
    ours = issue.get_comments_by(app.github.app.login)
    return [c.body.partition("\n")[2] for c in ours if not has_marker(c.body)]


def get_write_calls(app):
    return [c for c in app.github.calls if c.method != "GET" and c.path.startswith("/repos")]


def get_added_files(pull):
    """The files that differ from the base branch's."""
    return dict(
        pull.repository.read_files(pull.head).items()
        - pull.repository.read_files(pull.base).items()
    )


def get_commits_ahead(pull):
    branches = pull.repository.branches
    return len(
        list_commits_ahead(pull.repository.objects, branches[pull.base], branches[pull.head])
    )


async def get_last_code(app):
    """Run all jobs, and return the last result's reason code."""
    return (await app.run_until_idle())[-1].code


class SimulatedCrash(BaseException):
    """No handler sees it, as none sees SIGKILL."""


async def crash_after(app, count, *, only_writes=False):
    """Run the queued jobs, and end one right after their `count`th call. False if none did."""
    made = 0

    async def record_response(*_, **__):
        nonlocal made
        made += not only_writes or app.github.calls[-1].method != "GET"
        if made == count:
            raise SimulatedCrash

    with mock.patch.object(RedisRateLimiter, "record_response", record_response):
        try:
            await app.run()
        except SimulatedCrash:
            return True
    return False
