import pytest
from typer.testing import CliRunner

from issuesmith_cli.main import build_app

APP = build_app()


@pytest.mark.parametrize("name", ["", *(command.name for command in APP.registered_commands)])
def test_help_has_example_and_no_escape_codes(name):
    output = CliRunner().invoke(APP, [*name.split(), "--help"]).output
    assert f"issuesmith {name}" in " ".join(output.partition("Example")[2].split())
    assert "\x1b" not in output
