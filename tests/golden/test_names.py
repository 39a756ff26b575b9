"""Every released command, option, setting, key and code still exists."""

import os
import re

import pytest
import typer
from typer.testing import CliRunner

from issuesmith.settings import load_settings
from issuesmith_cli.main import build_app
from issuesmith_features.summaries.skip import SkipReason
from tests.golden.released import NAMES

# A valid value that is not the default. Every other setting takes "7".
SETTING_VALUES = {
    "ISSUESMITH_GITHUB_API_URL": "http://127.0.0.1:1",
    "ISSUESMITH_REDIS_URL": "redis://127.0.0.1:1/0",
    "ISSUESMITH_LOG_FORMAT": "json",
    "ISSUESMITH_LOG_LEVEL": "debug",
    "ISSUESMITH_DEVICE": "cpu",
}


@pytest.mark.parametrize(("name", "released"), NAMES["commands"].items())
def test_command_keeps_its_options_and_choices(name, released):
    app = build_app()
    parameters = typer.main.get_group(app).commands[name].params
    options = {option for each in parameters for option in each.opts + each.secondary_opts}
    assert set(released["options"]) <= options
    help_text = CliRunner().invoke(app, [name, "--help"]).stdout
    assert set(released["choices"]) <= set(re.findall(r"(?<=[<|])\w+(?=[|>])", help_text))


@pytest.mark.parametrize("variable", NAMES["settings"])
def test_environment_variable_changes_the_settings(variable, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("ISSUESMITH_")]:
        monkeypatch.delenv(name)
    defaults = load_settings().model_dump()
    monkeypatch.setenv(variable, SETTING_VALUES.get(variable, "7"))
    assert load_settings().model_dump() != defaults


def test_skip_codes_are_preserved():
    assert set(NAMES["skip_codes"]) <= {code.value for code in SkipReason}
