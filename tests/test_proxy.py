import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from yarl import URL

from issuesmith.errors import IssuesmithError
from issuesmith.github.connection import GitHub
from issuesmith.github.errors import TransientError
from issuesmith.github.repositories import get_repository
from issuesmith.proxy import get_proxy_url


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://git.example", URL("http://proxy.example:3128")),
        ("https://git.internal.example", None),
        ("https://127.0.0.1:8000", None),
        ("https://localhost", None),
    ],
)
def test_proxy_selection(monkeypatch, url, expected):
    monkeypatch.setenv("https_proxy", "proxy.example:3128")
    monkeypatch.setenv("no_proxy", "other.example, .internal.example")
    assert get_proxy_url(URL(url)) == expected


def test_unsupported_proxy_error_omits_password(monkeypatch):
    monkeypatch.setenv("https_proxy", "socks5://ann:s3cret@proxy.example")
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(IssuesmithError, match="HTTPS_PROXY") as raised:
        get_proxy_url(URL("https://git.example"))
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize(("scheme", "method"), [("http", "GET"), ("https", "CONNECT")])
async def test_github_client_uses_proxy_but_not_netrc(monkeypatch, tmp_path, scheme, method):
    requests = []

    async def deny_request(request):
        requests.append(request)
        return web.Response(status=407, text="Sign in")

    (tmp_path / "netrc").write_text("default login ann password s3cret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("no_proxy", "")
    async with RawTestServer(deny_request) as proxy:
        monkeypatch.setenv(f"{scheme}_proxy", f"http://bob:pw@127.0.0.1:{proxy.port}")
        async with GitHub(f"{scheme}://github.invalid", retry_delays=()) as github:
            with pytest.raises(TransientError, match="407"):
                await get_repository(github.create_user_client(), "acme/widget")
    [request] = requests
    assert request.method == method
    assert request.headers["proxy-authorization"] == "Basic Ym9iOnB3"
    assert "authorization" not in request.headers
