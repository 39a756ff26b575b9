import time
from unittest import mock

import pytest
from pydantic import SecretStr

from issuesmith_bot.web.auth import SESSION_COOKIE, TokenPurpose
from issuesmith_cli.serve.sign_in import build_sign_in_url, load_operator_token
from tests.bot.web.conftest import TOKEN, get_hidden_value

OLD_SECRET = SecretStr("a previous operator token")
PROTECTED_ROUTES = [
    ("GET", "/"),
    ("GET", "/setup"),
    ("POST", "/setup"),
    ("GET", "/setup/done?code=1&state=1"),
    ("GET", "/playground"),
    ("POST", "/playground/template"),
    ("GET", "/playground/runs/0123456789abcdef"),
    ("GET", "/status"),
    ("POST", "/status"),
    ("POST", "/status/retry"),
    ("GET", "/metrics"),
]


@pytest.mark.parametrize(
    "headers",
    [
        {"X-Forwarded-For": "127.0.0.1", "Accept": "text/html"},
        {"Authorization": "Bearer "},
        {"Authorization": f"Bearer {TOKEN}é"},
        {"Authorization": f"Basic {TOKEN}"},
        {"Cookie": f"{SESSION_COOKIE}={TOKEN}"},
        {"Cookie": f"{SESSION_COOKIE}={TokenPurpose.SESSION.create_token(OLD_SECRET, 'id')}"},
        {"Cookie": f"{SESSION_COOKIE}={TokenPurpose.CSRF.create_token(SecretStr(TOKEN), 'id')}"},
    ],
)
async def test_protected_routes_require_authentication(create_client, headers):
    client = await create_client(headers=headers)
    for method, path in PROTECTED_ROUTES:
        assert (path, (await client.request(method, path)).status) == (path, 401)
    assert (await client.get("/healthz")).status == 200
    assert (await client.get("/static/style.css")).status == 200


async def test_receiver_without_token_rejects_all_requests(create_client):
    headers = {"Authorization": "Bearer ", "Accept": "text/html"}
    client = await create_client(headers=headers, operator_token=None)
    for path in ("/status", "/sign-in?token="):
        response = await client.get(path)
        assert response.status == 401
        assert "ISSUESMITH_OPERATOR_TOKEN" in await response.text()


@pytest.mark.parametrize(
    ("next_url", "expected_location"),
    [
        ("/status", "/status"),
        ("/setup/done?code=1", "/setup/done?code=1"),
        ("//elsewhere", "/"),
        ("/status\r\nX: y", "/"),
    ],
)
async def test_sign_in_redirects_only_to_local_pages(create_client, next_url, expected_location):
    client = await create_client(headers={"X-Forwarded-Proto": "https"})
    form = {"token": f" {TOKEN}\r\n", "next": next_url}
    response = await client.post("/sign-in", data=form, allow_redirects=False)
    cookie = response.cookies[SESSION_COOKIE]
    assert response.headers["Location"] == expected_location
    assert (cookie["httponly"], cookie["secure"], cookie["samesite"]) == (True, True, "Lax")
    assert TOKEN not in cookie.value


async def test_post_requires_csrf_token_of_same_session(create_client):
    client, other_client = await create_client(headers={}), await create_client(headers={})
    csrf_token, other_csrf_token = [
        get_hidden_value(await (await browser.get(f"/sign-in?token={TOKEN}")).text(), "csrf")
        for browser in (client, other_client)
    ]
    statuses = [
        (await client.post("/status/retry", data=form)).status
        for form in (
            {"job": "all"},
            {"csrf": "é"},
            {"csrf": other_csrf_token},
            {"csrf": csrf_token},
        )
    ]
    assert statuses == [403, 403, 403, 200]


async def test_repeated_sign_in_keeps_open_forms_valid(create_client):
    client = await create_client(headers={})
    page = await (await client.get(f"/sign-in?token={TOKEN}")).text()
    await client.get(f"/sign-in?token={TOKEN}")
    assert (await client.get("/sign-in?token=expired")).url.path == "/setup"
    form = {"csrf": get_hidden_value(page, "csrf"), "job": "all"}
    assert (await client.post("/status/retry", data=form)).status == 200


async def test_sign_out_works_from_a_stale_tab(create_client):
    client = await create_client(headers={})
    await client.get(f"/sign-in?token={TOKEN}")
    await client.post("/sign-out", data={"csrf": "stale"})
    assert (await client.get("/status")).status == 401


async def test_trailing_slash_redirects_and_unknown_path_renders_page(create_client):
    client = await create_client()
    for path in ("/status", "/setup", "/playground", "/playground/template", "/metrics"):
        response = await client.get(f"{path}/?all")
        assert (response.status, response.url.path_qs) == (200, f"{path}?all")
    for path, status in (("/nowhere", 404), ("/status/retry", 405)):
        response = await client.get(path, headers={"Accept": "text/html"})
        assert response.status == status
        assert "<h1>Page not found</h1>" in await response.text()


async def test_malformed_bodies_are_rejected(create_client):
    client = await create_client()
    form_headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert (await client.post("/playground", data=b"body=\xff", headers=form_headers)).status == 400
    assert (await client.post("/playground", json={"body": "text"})).status == 400
    assert (await client.post("/sign-in", data={"token": "x" * 5000})).status == 413
    invalid_part = b'--b\r\nContent-Disposition: form-data; name="token"\r\n'
    invalid_part += b"Content-Transfer-Encoding: odd\r\n\r\nx\r\n--b--\r\n"
    multipart_headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert (
        await client.post("/sign-in", data=invalid_part, headers=multipart_headers)
    ).status == 400


async def test_every_page_sets_security_headers(create_client):
    client = await create_client()
    for path in ("/setup", "/playground", "/status", "/sign-in", "/nowhere"):
        headers = (await client.get(path)).headers
        assert headers["Content-Security-Policy"].startswith("default-src 'none'; ")
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert headers["Cache-Control"] == "no-store"
        assert headers["Referrer-Policy"] == "strict-origin"


def test_generated_token_is_private_and_persistent(store_settings):
    token = load_operator_token(store_settings).get_secret_value()
    assert len(token) == 48
    assert build_sign_in_url(store_settings, "") == f"/sign-in?token={token}"
    assert (store_settings.data_dir / "operator-token").stat().st_mode & 0o777 == 0o600


async def test_link_hides_configured_token_and_expires(create_client, store_settings):
    settings = store_settings.model_copy(update={"operator_token": SecretStr(TOKEN)})
    with mock.patch("time.time", return_value=time.time() - 3700):
        old_link = build_sign_in_url(settings, "")
    link, client = build_sign_in_url(settings, ""), await create_client(headers={})
    assert TOKEN not in link
    assert (await client.get(old_link)).status == 401
    assert (await client.get(link)).url.path == "/setup"
