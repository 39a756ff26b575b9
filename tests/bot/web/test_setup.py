import html
import re
from contextlib import chdir
from urllib.parse import unquote

import pytest
from yarl import URL

from issuesmith.errors import IssuesmithError
from issuesmith.github.credentials import load_app_credentials
from issuesmith.settings import load_settings
from issuesmith.stored_credentials import apply_stored_credentials
from issuesmith_bot.web.setup import Registration
from tests.bot.web.conftest import TOKEN, get_hidden_value, read_page_text
from tests.support.fake_github import faults


async def create_github_app(client):
    """Submit the form and the manifest. Return the URL that GitHub redirects to."""
    form = {"name": "Smith", "address": str(client.make_url(""))}
    page = await (await client.post("/setup", data=form)).text()
    action = html.unescape(re.search('action="(http[^"]*)"', page)[1])
    manifest = {"manifest": get_hidden_value(page, "manifest")}
    created = await client.session.post(action, data=manifest, allow_redirects=False)
    return URL(created.headers["Location"]).relative()


async def test_credentials_are_stored_and_never_replaced(
    create_client, local_github, store_settings
):
    client = await create_client()
    first, second = await create_github_app(client), await create_github_app(client)
    assert (await client.get("/readyz")).status == 503
    response = await client.get(first, allow_redirects=False)
    assert response.headers["Location"].endswith("/apps/smith/installations/new")
    assert (await client.get("/readyz")).status == 200

    assert (await client.get(second)).status == 409
    assert (await client.post("/setup", data={"name": "Other"})).status == 409
    assert "smith is set up One step is left" in await read_page_text(await client.get("/setup"))
    assert apply_stored_credentials(store_settings).app_id == str(local_github.app.id)
    assert len(local_github.manifest_codes) == 1


async def test_state_from_another_browser_does_not_consume_code(create_client, local_github):
    client, other = await create_client(), await create_client(headers={})
    await other.get(f"/sign-in?token={TOKEN}")
    callback_url = await create_github_app(client)
    assert (await other.get(callback_url)).status == 400
    for state in ("", "guess", callback_url.query["state"][:-4]):
        assert (await client.get(callback_url.update_query(state=state))).status == 400
    assert len(local_github.manifest_codes) == 1


@pytest.mark.parametrize("shares_data_dir", [False, True], ids=["separate", "unwritable"])
async def test_unstored_credentials_are_offered_for_download_once(
    create_client, local_github, tmp_path, shares_data_dir
):
    directory = tmp_path / "data"
    if shares_data_dir:
        directory.write_text("not a directory")
    client = await create_client(shares_data_dir=shares_data_dir, data_dir=directory)
    callback_url = await create_github_app(client)
    page = await (await client.get(callback_url)).text()
    (env := tmp_path / ".env").write_text(unquote(re.search('href="data:.*?,(.*?)"', page)[1]))
    with chdir(env.parent):
        settings = load_settings()
    assert load_app_credentials(settings).private_key == local_github.app.private_key.strip()
    assert settings.webhook_secret.get_secret_value() == local_github.app.webhook_secret
    assert settings.github_api_url == local_github.api_url
    assert not directory.is_dir()

    again = await client.get(callback_url)
    assert again.status == 502
    assert "PRIVATE KEY" not in await again.text()
    assert "If you have saved them, nothing is lost" in await read_page_text(again)


async def test_failed_conversion_can_be_retried(create_client, local_github):
    client = await create_client()
    callback_url = await create_github_app(client)
    local_github.inject(faults.respond_with(502), times=None)
    page = await (await client.get(callback_url)).text()
    assert "delete" not in page.lower()
    local_github.injections.clear()
    retry_url = html.unescape(re.search('href="([^"]*)">Try again', page)[1])
    response = await client.get(retry_url, allow_redirects=False)
    assert response.headers["Location"].endswith("/installations/new")


async def test_setup_survives_sign_out(create_client):
    client = await create_client()
    callback_url = await create_github_app(client)
    client.session.headers.clear()
    page = await (await client.get(callback_url, headers={"Accept": "text/html"})).text()
    form = {"token": TOKEN, "next": get_hidden_value(page, "next")}
    response = await client.post("/sign-in", data=form, allow_redirects=False)
    response = await client.get(response.headers["Location"], allow_redirects=False)
    assert response.headers["Location"].endswith("/installations/new")


async def test_edit_link_restores_submitted_values(create_client):
    client = await create_client()
    form = {"name": "Smith", "address": "bot.example.com", "organization": "acme"}
    page = await (await client.post("/setup", data=form)).text()
    page = await (await client.get(re.search('href="([^"]*)">Edit', page)[1])).text()
    for value in form.values():
        assert f'value="{value}"' in page


async def test_invalid_form_keeps_escaped_values(create_client):
    client = await create_client()
    response = await client.post("/setup", data={"name": '"><b>', "address": "no address"})
    assert response.status == 400
    assert 'value="&#34;&gt;&lt;b&gt;"' in await response.text()


def parse_registration(**fields):
    form = {"name": "Smith", "address": "bot.example.com", **fields}
    return Registration.from_form(form, default_api_url="https://api.github.com")


@pytest.mark.parametrize(
    ("site", "organization", "api", "page"),
    [
        ("", "", "https://api.github.com", "https://github.com"),
        (
            "www.GitHub.com/acme",
            "@acme",
            "https://api.github.com",
            "https://github.com/organizations/acme",
        ),
        ("acme.ghe.com", "", "https://api.acme.ghe.com", "https://acme.ghe.com"),
        (
            "git.example:8443/api/v3",
            "",
            "https://git.example:8443/api/v3",
            "https://git.example:8443",
        ),
    ],
)
def test_github_url_determines_api_and_form_urls(site, organization, api, page):
    registration = parse_registration(github=site, organization=organization)
    assert registration.api_url == api
    assert str(registration.build_form_url("s")) == f"{page}/settings/apps/new?state=s"


@pytest.mark.parametrize(
    ("address", "webhook"),
    [
        (" Bot.Example.com/ ", "https://bot.example.com/webhook"),
        ("https://bot.example.com/webhook/", "https://bot.example.com/webhook"),
        ("http://example.com:81/smith?x=1#y", "http://example.com:81/smith/webhook"),
        ("https://bot.example.com/setup", "https://bot.example.com/webhook"),
        ("https://bot.example.com/Status/?all", "https://bot.example.com/webhook"),
        ("https://bot.example.com/sign-in?token=1", "https://bot.example.com/webhook"),
        ("https://example.com/a/playground/template", "https://example.com/a/webhook"),
        ("https://example.com/setup-bot", "https://example.com/setup-bot/webhook"),
        ("https://smee.io/AbC", "https://smee.io/AbC"),
    ],
)
def test_public_url_is_normalized_to_webhook_url(address, webhook):
    assert str(parse_registration(address=address).webhook_url) == webhook


def test_enterprise_server_allows_private_host():
    assert (
        parse_registration(address="10.0.0.5", github="git.example").webhook_url.host == "10.0.0.5"
    )


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"address": "localhost:8000"}, "cannot reach"),
        ({"address": "http://192.168.1.4"}, "cannot reach"),
        ({"address": "http://[::1]:8000"}, "cannot reach"),
        ({"address": ""}, "^Public URL"),
        ({"address": "ftp://example.com"}, "^Public URL"),
        ({"address": "https://example.com:port"}, "^Public URL"),
        ({"github": "example.com; script-src *"}, "^GitHub URL"),
        ({"organization": "acme/../x"}, "^Organisation"),
        ({"name": "n" * 35}, "^App name"),
    ],
)
def test_validation_error_names_field_label(fields, expected):
    with pytest.raises(IssuesmithError, match=expected):
        parse_registration(**fields)


def test_manifest_is_private_with_minimal_permissions(local_github):
    manifest = parse_registration().build_manifest(URL("http://127.0.0.1:8000"))
    assert manifest["public"] is False
    assert manifest["redirect_url"] == "http://127.0.0.1:8000/setup/done"
    assert manifest["default_permissions"] == local_github.app.permissions
    assert list(manifest["default_events"]) == local_github.app.events
