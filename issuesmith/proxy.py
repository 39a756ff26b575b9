"""Proxy selection for outgoing HTTP requests."""

from ipaddress import ip_address
from urllib.request import getproxies, proxy_bypass

from yarl import URL

from issuesmith.errors import IssuesmithError


def get_proxy_url(url: URL) -> URL | None:
    """Return the proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` select for `url`.

    aiohttp's `trust_env` is not used, because it also sends credentials from `~/.netrc`.
    """
    value = getproxies().get(url.scheme, "").strip()
    if not value or _is_loopback(url.host or "") or proxy_bypass(f"{url.host}:{url.port}"):
        return None
    try:
        proxy_url = URL(value if "://" in value else f"http://{value}")
    except ValueError:
        proxy_url = URL()
    if proxy_url.scheme not in {"http", "https"} or not proxy_url.host:
        # The value is not quoted: it may contain a password.
        raise IssuesmithError(
            f"{url.scheme.upper()}_PROXY is not an HTTP proxy URL; expected http://HOST:PORT"
        )
    return proxy_url


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
