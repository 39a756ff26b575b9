"""The App's credentials in the data directory, for an operator who set none in the environment."""

import os
import tempfile
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, SecretStr, ValidationError

from issuesmith.errors import IssuesmithError
from issuesmith.settings import Settings


class StoredCredentials(BaseModel):
    version: Literal[1] = 1
    app_id: str
    private_key: str = Field(repr=False)
    webhook_secret: str = Field(repr=False, min_length=1)
    github_api_url: str


def apply_stored_credentials(settings: Settings) -> Settings:
    """Return `settings` with the data directory's credentials, unless `app_id` is set.

    A running service calls this until it has credentials, so set-up needs no restart.
    """
    path = _get_credentials_path(settings)
    if settings.app_id or not path.exists():
        return settings
    try:
        stored = StoredCredentials.model_validate_json(path.read_bytes())
    except ValidationError:
        raise IssuesmithError(
            f"{path} is damaged, or from another version; restore it, or delete it and set up again"
        ) from None
    return settings.model_copy(
        update={
            "app_id": stored.app_id,
            "private_key": SecretStr(stored.private_key),
            "webhook_secret": SecretStr(stored.webhook_secret),
            "github_api_url": stored.github_api_url,
        }
    )


def store_credentials(settings: Settings, credentials: StoredCredentials) -> None:
    """Write `credentials` atomically with mode 0600. Existing ones are never overwritten."""
    path = _get_credentials_path(settings)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as file:
        file.write(credentials.model_dump_json().encode())
        os.fsync(file.fileno())  # GitHub does not return this key again.
        try:
            path.hardlink_to(file.name)
        except FileExistsError:
            raise IssuesmithError(
                f"the App is already set up; its credentials are in {path}"
            ) from None


def _get_credentials_path(settings: Settings) -> Path:
    return settings.data_dir / "credentials.json"
