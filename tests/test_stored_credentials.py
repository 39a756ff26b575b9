import pytest

from issuesmith.errors import IssuesmithError
from issuesmith.settings import Settings
from issuesmith.stored_credentials import (
    StoredCredentials,
    apply_stored_credentials,
    store_credentials,
)

STORED = StoredCredentials(
    app_id="7", private_key="key", webhook_secret="secret", github_api_url="http://127.0.0.1:1"
)


@pytest.fixture
def settings(tmp_path):
    settings = Settings(_env_file=None, data_dir=tmp_path / "data")
    store_credentials(settings, STORED)
    return settings


def test_only_their_owner_can_read_them(settings):
    (path,) = settings.data_dir.iterdir()
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_they_are_never_replaced(settings):
    with pytest.raises(IssuesmithError, match="already set up"):
        store_credentials(settings, STORED.model_copy(update={"app_id": "8"}))
    assert apply_stored_credentials(settings).app_id == "7"


def test_environment_credentials_take_precedence(settings):
    assert apply_stored_credentials(settings.model_copy(update={"app_id": "9"})).private_key is None


def test_damaged_file_is_named(settings):
    (settings.data_dir / "credentials.json").write_text('{"private_key": "key"')
    with pytest.raises(IssuesmithError, match=r"credentials\.json is damaged"):
        apply_stored_credentials(settings)
