"""The App itself: its registration, installations and webhook deliveries."""

from collections.abc import AsyncIterator
from datetime import datetime

from pydantic import Field, SecretStr

from issuesmith.github.client import Client
from issuesmith.github.schemas import ApiModel, Text, User

APP_CACHE_TTL_SECONDS = 300


class _Account(User):
    login: str = ""  # An enterprise has none.


class AppInfo(ApiModel):
    id: int
    name: str
    html_url: str
    permissions: dict[str, str]
    events: tuple[str, ...]
    optional_slug: Text = Field(default="", alias="slug")
    owner: _Account | None = None

    @property
    def owner_login(self) -> str:
        """The login of the account that owns the App. Empty if an enterprise owns it."""
        return self.owner.login if self.owner else ""

    @property
    def slug(self) -> str:
        """The App's slug. The field is optional, but `html_url` always ends with it."""
        return self.optional_slug or self.html_url.rstrip("/").rpartition("/")[2]

    @property
    def login(self) -> str:
        """The author of the App's writes. A user's login cannot contain brackets."""
        return f"{self.slug}[bot]"


class NewApp(AppInfo):
    client_id: str
    pem: SecretStr
    webhook_secret: SecretStr | None


class HookConfig(ApiModel):
    url: Text = ""
    content_type: Text = ""


class Installation(ApiModel):
    id: int
    account: _Account | None
    permissions: dict[str, str]
    suspended_at: datetime | None = None


class Delivery(ApiModel):
    """One delivery attempt. Attempts for the same event share a `guid`."""

    id: int
    guid: str
    delivered_at: datetime
    redelivery: bool
    status: str
    status_code: int
    event: str
    action: str | None = None
    installation_id: int | None = None
    repository_id: int | None = None

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status_code < 300


async def get_app(app: Client) -> AppInfo:
    return await app.get(AppInfo, "/app", {}, cache_ttl_seconds=APP_CACHE_TTL_SECONDS)


async def get_hook_config(app: Client) -> HookConfig:
    return await app.get(HookConfig, "/app/hook/config", {})


async def list_installations(app: Client) -> list[Installation]:
    return [item async for item in app.iter_items(Installation, "/app/installations", {})]


def iter_deliveries(app: Client, *, limit: int | None = None) -> AsyncIterator[Delivery]:
    """Yield all deliveries, newest first. GitHub's failure filter can miss timeouts."""
    return app.iter_items(Delivery, "/app/hook/deliveries", {}, limit=limit)


async def redeliver(app: Client, delivery_id: int) -> None:
    await app.write(object, "POST", "/app/hook/deliveries/{id}/attempts", {"id": delivery_id})


async def convert_manifest(client: Client, code: str) -> NewApp:
    """Exchange a single-use manifest `code` for the App's credentials, without authentication."""
    return await client.write(NewApp, "POST", "/app-manifests/{code}/conversions", {"code": code})
