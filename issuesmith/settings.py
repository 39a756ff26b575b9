"""The operator's settings. Entry points load them once and pass them on."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import parse_qs, quote, urlsplit

import platformdirs
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from issuesmith.env_file import read_env_file
from issuesmith.errors import IssuesmithError

PREFIX = "ISSUESMITH_"
ENV_FILE = Path(".env")
ANY_OWNER = "*"

Device = Literal["auto", "cpu", "cuda"]

_AnyCase = BeforeValidator(lambda value: str(value).strip().lower())
_REDIS_OPTIONS = {
    "redis": {"db"},
    "unix": {"db"},
    "rediss": {"db", "ssl_ca_certs", "ssl_cert_reqs", "ssl_certfile", "ssl_keyfile"},
}


def _expand_path(path: Path) -> Path:
    try:
        return path.expanduser().absolute()
    except RuntimeError:
        raise ValueError(f"{path} refers to an unknown user's home; use an absolute path") from None


_Directory = Annotated[Path, AfterValidator(_expand_path)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, extra="ignore")

    app_id: str | None = None
    private_key: SecretStr | None = None
    private_key_path: Path | None = None
    webhook_secret: SecretStr | None = None
    github_api_url: str = "https://api.github.com"
    allowed_owners: Annotated[frozenset[str], NoDecode] = frozenset()

    redis_url: SecretStr | None = None
    operator_token: SecretStr | None = None
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    data_dir: _Directory = Field(default_factory=lambda: platformdirs.user_data_path("issuesmith"))
    log_format: Annotated[Literal["text", "json"], _AnyCase] = "text"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _AnyCase] = "info"

    cache_dir: _Directory = Field(
        default_factory=lambda: platformdirs.user_cache_path("issuesmith")
    )
    bases_dir: _Directory | None = None
    device: Annotated[Device, _AnyCase] = "auto"
    selection_adapter: str = "default"
    summary_adapter: str = "default"
    template_adapter: str = "default"
    engine: Annotated[Literal["auto", "onnx", "transformers", "openai"], _AnyCase] = "auto"
    engine_url: str | None = Field(default=None, validate_default=True)
    engine_model: str | None = None
    engine_api_key: SecretStr | None = None

    comments_per_hour: int = Field(default=60, ge=0)
    pull_requests_per_day: int = Field(default=5, ge=0)
    commands_per_hour: int = Field(default=20, ge=0)
    writes_per_hour: int = Field(default=500, ge=1)
    write_interval_seconds: float = Field(default=1, ge=0, le=10)
    lease_seconds: float = Field(default=30, ge=1, le=3600)
    job_timeout_seconds: float = Field(default=600, ge=1, le=86400)
    redelivery_seconds: float = Field(default=300, ge=0, le=86400)

    @field_validator("allowed_owners", mode="before")
    @classmethod
    def _read_owners(cls, value: object) -> frozenset[str]:
        text = ",".join(value) if isinstance(value, set | frozenset | list | tuple) else str(value)
        owners = frozenset(re.findall(r"[^\s,;@]+", text.lower()))
        if owners == {ANY_OWNER}:
            return owners
        if (text and not owners) or not all(re.fullmatch(r"[\w.-]+", name) for name in owners):
            raise ValueError(
                "write comma-separated account names, like acme,octocat, or only * for all accounts"
            )
        return owners

    @field_validator("engine_url")
    @classmethod
    def _validate_engine_url(cls, value: str | None, info: ValidationInfo) -> str | None:
        """The URL is logged and shown, so it must hold no credentials."""
        if value is None and info.data.get("engine") != "openai":
            return None
        url = (value or "").strip().rstrip("/")
        if not re.fullmatch(r"(?i)https?://[^\s@?#/]+[^\s@?#]*", url):
            raise ValueError(
                "expected the model server's URL, like http://127.0.0.1:8080/v1, without "
                f"credentials or a query; the key goes in {PREFIX}ENGINE_API_KEY"
            )
        return url

    @field_validator("engine_api_key")
    @classmethod
    def _validate_engine_api_key(cls, value: SecretStr | None) -> SecretStr | None:
        """An HTTP library's error for an invalid header would include the key."""
        key = value.get_secret_value().strip() if value else ""
        if not (key.isascii() and key.isprintable()):
            raise ValueError("expected one line of printable ASCII characters")
        return SecretStr(key) if key else None

    @field_validator("operator_token")
    @classmethod
    def _trim_token(cls, value: SecretStr | None) -> SecretStr | None:
        """Strip the trailing newline of a token that was read from a file."""
        token = value.get_secret_value().strip() if value else ""
        return SecretStr(token) if token else None

    @field_validator("redis_url")
    @classmethod
    def _check_redis_url(cls, value: SecretStr | None) -> SecretStr | None:
        if value is not None and not _is_redis_url(value.get_secret_value()):
            raise ValueError(
                "write it like redis://:PASSWORD@HOST:6379/0, rediss://... for TLS, or "
                "unix:///PATH, with any punctuation in the password percent-encoded"
            )
        return value

    @property
    def redis_socket(self) -> Path:
        """The Unix socket of the Redis that `serve` starts."""
        return self.data_dir / "redis.sock"

    @property
    def effective_redis_url(self) -> str:
        if self.redis_url is not None:
            return self.redis_url.get_secret_value()
        return f"unix://{quote(str(self.redis_socket.resolve()))}"


def load_settings(**fixed: Any) -> Settings:
    """Read the environment and `.env`, for each setting that is not `fixed`."""
    environment_names = {name.upper() for name, value in os.environ.items() if value}
    file_values = {
        name.removeprefix(PREFIX).lower(): value
        for name, value in read_env_file(ENV_FILE, PREFIX).items()
        if value and name not in environment_names
    }
    known_names = file_values.keys() & Settings.model_fields
    values: dict[str, Any] = {name: file_values[name] for name in known_names} | fixed
    try:
        return Settings(**values)
    except ValidationError as error:
        first_error = error.errors()[0]
        message = first_error["msg"].removeprefix("Value error, ")
        raise IssuesmithError(f"{PREFIX}{str(first_error['loc'][0]).upper()}: {message}") from None


def is_owner_allowed(owner: str, allowed_owners: Collection[str], app_owner: str = "") -> bool:
    """Return whether to serve `owner`. If `allowed_owners` is empty, only `app_owner` is served."""
    if allowed_owners:
        return ANY_OWNER in allowed_owners or owner.lower() in allowed_owners
    return bool(owner) and owner.lower() == app_owner.lower()


def describe_rejected_owner(owner: str) -> str:
    """Return the operator's message for an `owner` that is not served."""
    return f"{owner} is not served; to serve it, add it to {PREFIX}ALLOWED_OWNERS"


def _is_redis_url(text: str) -> bool:
    try:
        url = urlsplit(text)
        options = parse_qs(url.query)
        if not options.keys() <= _REDIS_OPTIONS[url.scheme]:
            return False
        if not all(number.isdecimal() for number in options.get("db", ())):
            return False
        if url.scheme == "unix":
            return bool(url.path) and not url.hostname
        return bool(url.hostname and url.port != 0 and re.fullmatch(r"(/[0-9]*)?", url.path))
    except KeyError, ValueError:
        return False
