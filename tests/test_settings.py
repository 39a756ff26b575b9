import os
import re
from pathlib import Path

import pytest

from issuesmith.errors import IssuesmithError
from issuesmith.settings import PREFIX, Settings, load_settings


@pytest.fixture(autouse=True)
def env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(PREFIX)]:
        monkeypatch.delenv(name)
    return tmp_path / ".env"


def test_env_file_as_windows_saves_it(env_file):
    lines = ["ISSUESMITH_PORT=3000", "", "issuesmith_device = CPU", "ISSUESMITH_DATA_DIR=~/smith"]
    env_file.write_text("\r\n".join(lines), encoding="utf-8-sig")
    settings = load_settings()
    assert (settings.port, settings.device, settings.data_dir) == (
        3000,
        "cpu",
        Path.home() / "smith",
    )


def test_env_file_that_is_not_utf8(env_file):
    env_file.write_text("ISSUESMITH_PORT=3000", encoding="utf-16")
    with pytest.raises(IssuesmithError, match="save it as UTF-8"):
        load_settings()


@pytest.mark.parametrize(
    "text", ["Acme,octocat", "acme, @Octocat,", "acme octocat", "acme;octocat"]
)
def test_allowed_owners(monkeypatch, text):
    monkeypatch.setenv(f"{PREFIX}ALLOWED_OWNERS", text)
    assert load_settings().allowed_owners == {"acme", "octocat"}


@pytest.mark.parametrize(("given", "token"), [(" the token\r\n", "the token"), ("\n", None)])
def test_space_around_the_operators_token_is_no_part_of_it(monkeypatch, given, token):
    monkeypatch.setenv(f"{PREFIX}OPERATOR_TOKEN", given)
    found = load_settings().operator_token
    assert (found if found is None else found.get_secret_value()) == token


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PORT", "eighty"),
        ("DEVICE", "tpu"),
        ("LEASE_SECONDS", "nan"),
        ("DATA_DIR", "~no-such-user/data"),
        ("ALLOWED_OWNERS", "acme/widget"),
        ("ALLOWED_OWNERS", ","),
        ("ALLOWED_OWNERS", "acme,*"),
        ("ALLOWED_OWNERS", "acme*"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_URL", "redis://:hunter2/x@queue:6379/0"),
        ("REDIS_URL", "redis://:hunter2@queue:port/0"),
        ("REDIS_URL", "redis://:hunter2@queue/0?colour=red"),
        ("REDIS_URL", "redis://:hunter2@queue?db=first"),
    ],
)
def test_invalid_value_error_omits_password(monkeypatch, name, value):
    monkeypatch.setenv(PREFIX + name, value)
    with pytest.raises(IssuesmithError, match=f"^{PREFIX}{name}: ") as raised:
        load_settings()
    assert "hunter2" not in str(raised.value)


def test_reference_names_each_setting_and_its_default():
    page = (Path(__file__).parents[1] / "docs" / "settings.md").read_text(encoding="utf-8")
    documented = dict(re.findall(rf"^\| `{PREFIX}(\w+)` \| *(.*?) *\|", page, re.MULTILINE))
    assert set(documented) == {name.upper() for name in Settings.model_fields}
    for name, field in Settings.model_fields.items():
        if field.default_factory is None:
            default = f"`{field.default}`" if field.default else ""
            assert documented[name.upper()] == default, name


@pytest.mark.parametrize(
    "line",
    [
        "ISSUESMITH_WEBHOOK_SECRET: hunter2",
        "ISSUESMITH_WEBHOOK_SECRET:hunter2",
        "ISSUESMITH_WEBHOOK_SECRET:hunter2=",
        "ISSUESMITH_WEBHOOK_SECRET hunter2",
        "ISSUESMITH_WEBHOOK_SECRET='hunter2",
        "ISSUESMITH_WEBHOOK_SECRET=ab${hunter2}ef",
        "set ISSUESMITH_WEBHOOK_SECRET=hunter2",
        "$env:ISSUESMITH_WEBHOOK_SECRET=hunter2",
        "hunter2 hunter2",
    ],
)
def test_invalid_env_line_is_reported_without_its_value(env_file, line):
    env_file.write_text(f"ISSUESMITH_PORT=1\n# Comment\n\n{line}\nISSUESMITH_DEVICE=cpu\n")
    with pytest.raises(IssuesmithError, match=r"^\.env, line 4\b") as raised:
        load_settings()
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("value", "expected"),
    [("'ab${cd}ef'", "ab${cd}ef"), ('"${PART}z"', "xyz"), ("${cd:-q}", "q"), ("a$b#c", "a$b#c")],
)
def test_variables_expand_only_outside_single_quotes(env_file, value, expected):
    env_file.write_text(f"PART=xy\n\ufeffISSUESMITH_WEBHOOK_SECRET={value}\n", encoding="utf-8")
    assert load_settings().webhook_secret.get_secret_value() == expected


def test_nonempty_environment_variable_overrides_env_file(env_file, monkeypatch):
    env_file.write_text("ISSUESMITH_PORT=1\nISSUESMITH_DEVICE=cpu\nISSUESMITH_HOST=\n")
    monkeypatch.setenv("ISSUESMITH_PORT", "2")
    monkeypatch.setenv("ISSUESMITH_DEVICE", "")
    settings = load_settings()
    assert (settings.port, settings.device, settings.host) == (2, "cpu", "127.0.0.1")


def test_another_programs_env_file_or_directory_is_ignored(env_file):
    env_file.write_text("source ./other.sh\n")
    assert load_settings().port == 8000
    env_file.unlink()
    env_file.mkdir()
    assert load_settings().port == 8000
