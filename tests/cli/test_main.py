import subprocess
import sys

import pytest

from tests.support.job_fixtures import OWN_TEMPLATE, TEMPLATE_DIRECTORY
from tests.support.snapshots import write_directory


@pytest.mark.parametrize(
    ("arguments", "slow_modules"),
    [
        (["--help"], {"yaml", "pydantic", "rich"}),
        (["validate"], {"check_jsonschema", "jsonschema", "markdown_it", "rich"}),
        (["validate"], {"issuesmith.repository.config"}),
    ],
)
def test_quick_command_skips_slow_imports(tmp_path, arguments, slow_modules):
    form = "name: A bug\ndescription: It fails\nbody: [{type: input, attributes: {label: Why}}]"
    write_directory(tmp_path, OWN_TEMPLATE | {f"{TEMPLATE_DIRECTORY}/bug.yml": form})
    command = [sys.executable, "-X", "importtime", "-m", "issuesmith_cli", *arguments]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("| ")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & slow_modules
