"""The App's identity: its ID and private key."""

from dataclasses import dataclass, field
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from issuesmith.errors import IssuesmithError
from issuesmith.settings import PREFIX, Settings

_REMEDIATION = "give the whole .pem file from the App's settings page, BEGIN and END lines included"


@dataclass(frozen=True)
class AppCredentials:
    app_id: str
    private_key: str = field(repr=False)


def load_app_credentials(settings: Settings) -> AppCredentials | None:
    """Load and validate the credentials in `settings`. Return None if there are none."""
    key = _load_configured_key(settings)
    app_id = (settings.app_id or "").strip()
    if key is None and not app_id:
        return None
    if key is None:
        raise IssuesmithError(
            f"{PREFIX}APP_ID is set without a key; set {PREFIX}PRIVATE_KEY_PATH too"
        )
    if not app_id:
        raise IssuesmithError(f"a private key is set without {PREFIX}APP_ID; set that too")
    return AppCredentials(app_id, key)


def load_private_key(text: str, *, source: str) -> str:
    """Validate and return the PEM in `text`, which may be quoted or have escaped newlines."""
    pem = text.strip().strip("\"'").replace("\\r", "").replace("\\n", "\n").replace("\r", "")
    try:
        key = load_pem_private_key(pem.encode(errors="replace"), password=None)
    except TypeError:
        raise IssuesmithError(f"{source}: the key has a passphrase; {_REMEDIATION}") from None
    except ValueError, UnsupportedAlgorithm:
        raise IssuesmithError(f"{source}: not a PEM private key; {_REMEDIATION}") from None
    if not isinstance(key, RSAPrivateKey):
        raise IssuesmithError(f"{source}: not an RSA key; {_REMEDIATION}")
    return pem


def _load_configured_key(settings: Settings) -> str | None:
    if settings.private_key is not None:
        text = settings.private_key.get_secret_value()
        return load_private_key(text, source=f"{PREFIX}PRIVATE_KEY")
    if settings.private_key_path is not None:
        source = f"{PREFIX}PRIVATE_KEY_PATH"
        return load_private_key(_read_key_file(settings.private_key_path, source), source=source)
    return None


def _read_key_file(path: Path, source: str) -> str:
    if "-----BEGIN" in str(path):
        raise IssuesmithError(
            f"{source} contains a key, not a path; set {PREFIX}PRIVATE_KEY instead"
        )
    try:
        return path.expanduser().read_text(encoding="utf-8-sig")
    except OSError as error:
        raise IssuesmithError(f"{source}: cannot read {path}: {error.strerror}") from None
    except RuntimeError:
        raise IssuesmithError(f"{source}: {path} refers to an unknown user's home") from None
    except UnicodeDecodeError:
        raise IssuesmithError(f"{source}: {path} is not UTF-8 text; {_REMEDIATION}") from None
