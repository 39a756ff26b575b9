"""The operator's token under `serve`, and the link that signs a browser in."""

import secrets
import socket
import time
from contextlib import suppress

from pydantic import SecretStr
from yarl import URL

from issuesmith.settings import Settings
from issuesmith_bot.web.auth import TokenPurpose
from issuesmith_cli.serve.supervisor import ManagedProcess


def load_operator_token(settings: Settings) -> SecretStr:
    """Return the configured token, or a generated one that is stored across restarts."""
    if settings.operator_token is not None:
        return settings.operator_token
    path = settings.data_dir / "operator-token"
    path.touch(mode=0o600)
    if not (token := path.read_text(encoding="utf-8-sig").strip()):
        path.write_text(token := secrets.token_hex(24), encoding="utf-8")
    return SecretStr(token)


def build_sign_in_url(settings: Settings, base_url: str) -> str:
    """Build the sign-in URL. A configured token is replaced by one that lasts an hour."""
    token = load_operator_token(settings)
    is_generated = settings.operator_token is None
    key = token.get_secret_value() if is_generated else TokenPurpose.LINK.create_token(token)
    return f"{base_url}/sign-in?token={key}"


def print_sign_in_link(settings: Settings, base_url: str, receiver: ManagedProcess) -> None:
    """Print the sign-in URL to stdout, not to the log, once `receiver` is listening."""
    url = URL(base_url)
    while receiver.running:
        with suppress(OSError), socket.create_connection((url.host, url.port or 0), timeout=1):
            break
        time.sleep(0.1)
    goal = "see its status" if settings.app_id else "set it up"
    link = build_sign_in_url(settings, base_url)
    print(f"\nOpen this link to try the App, or to {goal}:\n\n    {link}\n", flush=True)
