"""The quick commands, beside the least that any command on typer and pydantic could take."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.speed.schema import BenchmarkConfig, Measurement
from issuesmith.templates.files import TEMPLATE_DIRECTORY
from tests.support.snapshots import write_directory

REPEATS = 21

BASELINE = "import typer, pydantic"
FORM = """\
name: {name}
description: Tell us about it
labels: [triage]
body:
  - type: markdown
    attributes: {{value: Thank you for your time.}}
  - type: textarea
    id: description
    attributes: {{label: What happened?, description: Say what you expected too.}}
    validations: {{required: true}}
  - type: input
    id: version
    attributes: {{label: Version, placeholder: 2.4.1}}
  - type: dropdown
    id: platform
    attributes: {{label: Platform, options: [Linux, macOS, Windows]}}
  - type: textarea
    id: logs
    attributes: {{label: Logs, render: shell}}
  - type: checkboxes
    id: searched
    attributes: {{label: Before you send, options: [{{label: I searched the issues}}]}}
"""
TEMPLATES = {
    f"{TEMPLATE_DIRECTORY}/bug.yml": FORM.format(name="Bug report"),
    f"{TEMPLATE_DIRECTORY}/feature.yml": FORM.format(name="Feature request"),
    f"{TEMPLATE_DIRECTORY}/question.md": "---\nname: Question\nabout: Ask us\n---\n\n### Topic\n",
    f"{TEMPLATE_DIRECTORY}/config.yml": "blank_issues_enabled: true\n",
}
SETTINGS = {".github/issuesmith.yml": "summaries:\n  skip_labels: [epic]\n"}


def run_suite(bench: BenchmarkConfig) -> list[Measurement]:
    directory = bench.output_directory / "startup"
    script = [sys.executable, str(Path(sys.executable).with_name("issuesmith"))]
    plain = write_directory(directory / "plain", TEMPLATES)
    configured = write_directory(directory / "configured", TEMPLATES | SETTINGS)
    commands = {
        BASELINE: [sys.executable, "-c", BASELINE],
        "`issuesmith --help`": [*script, "--help"],
        "`issuesmith validate`, four files": [*script, "validate", str(plain)],
        "The same, and `issuesmith.yml`": [*script, "validate", str(configured)],
    }
    # Both sides run from bytecode, as after `pip install`. The first round writes it.
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(directory / "bytecode")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    rounds = [
        {name: _time_command(command, environment) for name, command in commands.items()}
        for _ in range(1 + bench.scale_count(REPEATS))
    ]
    times = {name: median(each[name] for each in rounds[1:]) for name in commands}
    baseline = times.pop(BASELINE)
    return [
        Measurement(
            name,
            value=f"{seconds * 1000:.0f} ms",
            baseline=f"{baseline * 1000:.0f} ms for `{BASELINE}`",
            result=f"{seconds / baseline:.2f} times its time",
        )
        for name, seconds in times.items()
    ]


def _time_command(command: list[str], environment: dict[str, str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started
