"""`ISSUESMITH_ALLOWED_OWNERS`, from the webhook to the comment."""

import pytest

from tests.support.factories import create_installed_repository, get_bot_comments, open_report
from tests.support.fake_github import faults


@pytest.fixture
def allowed_owners():
    return set()


@pytest.fixture
def app_settings(app_settings, local_github, allowed_owners):
    local_github.app.owner = "Acme"
    return app_settings.model_copy(update={"allowed_owners": frozenset(allowed_owners)})


@pytest.mark.parametrize(
    ("allowed_owners", "expected"),
    [(set(), {"acme"}), ({"other"}, {"other"}), ({"*"}, {"acme", "other"})],
)
async def test_only_allowed_owners_get_comments(app, expected, caplog):
    caplog.set_level("INFO")
    issues = {
        owner: open_report(app.github, create_installed_repository(app.github, f"{owner}/widget"))
        for owner in ("acme", "other")
    }
    await app.run_until_idle()
    assert {
        owner for owner, issue in issues.items() if get_bot_comments(app.github, issue)
    } == expected
    for owner in issues.keys() - expected:
        assert f"{owner} is not served" in caplog.text
        assert not any(call.path.startswith(f"/repos/{owner}/") for call in app.github.calls)


async def test_jobs_wait_while_the_app_owner_lookup_fails(app):
    app.github.inject(faults.respond_with(502), "GET /app", times=None)
    issue = open_report(app.github, create_installed_repository(app.github))
    await app.run()
    assert not any(call.path.startswith("/repos") for call in app.github.calls)
    app.github.injections.clear()
    await app.run_until_idle()
    assert len(get_bot_comments(app.github, issue)) == 1


@pytest.mark.parametrize("allowed_owners", [set(), {"acme"}])
async def test_uninstall_purges_the_data_of_an_owner_that_is_not_served(app):
    installation = app.github.install(app.github.add_repository("other/widget"))
    state = app.store.state.get_scope(installation.id)
    await state.put("example", ttl_seconds=600)
    app.github.uninstall(installation)
    await app.run_until_idle()
    assert await state.get("example") is None
