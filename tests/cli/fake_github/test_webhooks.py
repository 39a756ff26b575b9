import asyncio
import json

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from gidgethub.sansio import Event
from yarl import URL

from issuesmith.github import app, issues
from issuesmith.github.errors import NotFound


@pytest.fixture
async def get_received_events(local_github):
    """Waits for the pending deliveries, and returns those with a valid signature."""
    events = []

    async def receive(request):
        secret = local_github.app.webhook_secret
        events.append(Event.from_http(request.headers, await request.read(), secret=secret))
        return web.Response(status=202)

    async def flush():
        await asyncio.to_thread(local_github.webhooks.flush)
        return events

    receiver = web.Application()
    receiver.router.add_post("/webhook", receive)
    async with TestServer(receiver) as server:
        local_github.app.webhook_url = str(server.make_url("/webhook"))
        yield flush


async def test_events_are_signed_and_ordered(local_github, open_as_app, get_received_events):
    installed, other = (local_github.add_repository(f"acme/{name}") for name in ("widget", "other"))
    repo = await open_as_app(installed)
    local_github.open_issue(other, "Not installed here", "")
    issue = local_github.open_issue(installed, "Crash", "Old")
    local_github.edit_issue(issue, body="New")
    await issues.create_comment(repo, issue.number, "Hello")
    local_github.install(other)
    local_github.transfer_issue(issue, other)

    events = await get_received_events()
    assert [f"{event.event}.{event.data['action']}" for event in events] == [
        "installation.created",
        "issues.opened",
        "issues.edited",
        "issue_comment.created",
        "installation_repositories.added",
        "issues.transferred",
        "issues.opened",
    ]
    assert events[1].data["issue"]["body"] == "Old"
    assert events[2].data["changes"] == {"body": {"from": "Old"}}
    assert events[3].data["comment"]["user"]["type"] == "Bot"
    assert events[6].data["changes"]["old_issue"]["number"] == issue.number


async def test_failed_delivery_is_listed_and_resent_with_its_guid(
    local_github, github, get_received_events
):
    webhook_url, local_github.app.webhook_url = local_github.app.webhook_url, ""
    local_github.install(local_github.add_repository("acme/widget"))
    assert await get_received_events() == []
    [failed] = [delivery async for delivery in app.iter_deliveries(github.create_app_client())]
    assert not failed.succeeded

    local_github.app.webhook_url = webhook_url
    await app.redeliver(github.create_app_client(), failed.id)
    assert [event.delivery_id for event in await get_received_events()] == [failed.guid]
    newest = await anext(app.iter_deliveries(github.create_app_client()))
    assert (newest.succeeded, newest.redelivery, newest.guid) == (True, True, failed.guid)


async def test_deliveries_are_paged_newest_first(local_github, github):
    repository = local_github.add_repository("acme/widget")
    local_github.install(repository)
    for _ in range(120):
        local_github.open_issue(repository, "Crash", "")
    local_github.webhooks.flush()
    ids = [delivery.id async for delivery in app.iter_deliveries(github.create_app_client())]
    assert ids == sorted(set(ids), reverse=True)
    assert len(ids) == 121


async def test_manifest_code_is_single_use(local_github, github):
    manifest = {
        "name": "Acme Smith",
        "url": "http://127.0.0.1/",
        "redirect_url": "http://127.0.0.1/setup/done",
        "hook_attributes": {"url": "http://127.0.0.1/webhook"},
        "default_permissions": {"issues": "write"},
    }
    async with aiohttp.request(
        "POST",
        f"{local_github.web_url}/organizations/acme/settings/apps/new?state=abc",
        data={"manifest": json.dumps(manifest)},
        allow_redirects=False,
    ) as response:
        redirect_url = URL(response.headers["location"])
    assert (redirect_url.path, redirect_url.query["state"]) == ("/setup/done", "abc")

    new = await app.convert_manifest(github.create_user_client(), redirect_url.query["code"])
    assert new.login == "acme-smith[bot]"
    assert new.pem.get_secret_value() == local_github.app.private_key
    assert "PRIVATE KEY" not in repr(new)
    with pytest.raises(NotFound) as error_info:
        await app.convert_manifest(github.create_user_client(), redirect_url.query["code"])
    assert redirect_url.query["code"] not in str(error_info.value)

    repository = local_github.add_repository("acme/widget")
    async with aiohttp.request("POST", f"{new.html_url}/installations/new"):
        [installation] = local_github.installations.values()
    assert installation.repositories == [repository]
