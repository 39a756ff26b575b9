import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519

from issuesmith.errors import IssuesmithError
from issuesmith.github.credentials import load_app_credentials, load_private_key
from issuesmith.settings import Settings
from issuesmith_cli.demo.fake_github.state import App

PEM = App().private_key


def credentials(**given):
    unset = {"app_id": None, "private_key": None, "private_key_path": None}
    return load_app_credentials(Settings(_env_file=None, **unset | given))


def exported(key, encryption):
    pkcs8 = serialization.PrivateFormat.PKCS8
    return key.private_bytes(serialization.Encoding.PEM, pkcs8, encryption).decode()


@pytest.mark.parametrize(
    "text",
    [PEM.replace("\n", "\\n"), '"' + PEM.replace("\n", "\\r\\n") + '"', PEM.replace("\n", "\r\n")],
    ids=["escaped", "quoted", "crlf"],
)
def test_private_key_loads_in_pasted_formats(text):
    assert credentials(app_id="1", private_key=text).private_key.strip() == PEM.strip()


def test_key_file_with_a_byte_order_mark(tmp_path):
    (tmp_path / "key.pem").write_text(PEM, encoding="utf-8-sig", newline="\r\n")
    found = credentials(app_id="1", private_key_path=tmp_path / "key.pem")
    assert found.private_key == PEM.strip()


def test_unset_credentials_are_not_an_error():
    assert credentials() is None


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"app_id": "1"}, "without a key"),
        ({"private_key": PEM}, "without ISSUESMITH_APP_ID"),
        ({"app_id": "1", "private_key": PEM[:300]}, "not a PEM private key"),
        ({"app_id": "1", "private_key_path": "missing.pem"}, "cannot read missing.pem"),
        ({"app_id": "1", "private_key_path": "~no-such-user/app.pem"}, "unknown user's home"),
        ({"app_id": "1", "private_key_path": PEM}, "contains a key, not a path"),
    ],
)
def test_invalid_setting_error_omits_private_key(given, cause):
    with pytest.raises(IssuesmithError, match=cause) as raised:
        credentials(**given)
    assert "\n" not in str(raised.value)
    assert PEM[40:80] not in str(raised.value)


def test_keys_that_github_does_not_issue():
    locked = exported(App().key, serialization.BestAvailableEncryption(b"word"))
    with pytest.raises(IssuesmithError, match="passphrase"):
        load_private_key(locked, source="key")
    other = exported(ed25519.Ed25519PrivateKey.generate(), serialization.NoEncryption())
    with pytest.raises(IssuesmithError, match="not an RSA key"):
        load_private_key(other, source="key")
