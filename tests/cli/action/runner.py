"""Runs the steps of `action.yml` as a runner would, with a directory as the Actions cache."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from issuesmith.settings import PREFIX
from issuesmith_cli.action.prefilter import CACHE_WRITING_EVENTS

ROOT = Path(__file__).parents[3]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())

# Replaces `python -m venv DIR`, so that no test installs a package or loads a real model.
FAKE_PYTHON = f"""#!/bin/sh
set -e
test "$1 $2" = "-m venv"
mkdir -p "$3/bin"
printf '#!/bin/sh\\ntest -f requirements.lock\\n' > "$3/bin/pip"
printf '#!/bin/sh\\nexec "{sys.executable}" -m tests.support.fake_cli "$@"\\n' > "$3/bin/issuesmith"
chmod +x "$3/bin/pip" "$3/bin/issuesmith"
"""


@dataclass
class WorkflowRun:
    variables: dict
    context: dict
    step_names: list = field(default_factory=list)
    log: str = ""
    has_failed: bool = False

    @property
    def summary(self):
        return Path(self.variables["GITHUB_STEP_SUMMARY"]).read_text()

    def expand(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: self.get_value(match[1]), text)

    def get_value(self, name):
        """Only a step's output may be missing."""
        return self.context.get(name, "") if name.startswith("steps.") else self.context[name]

    def is_step_enabled(self, condition):
        terms = condition.removeprefix("${{ ").removesuffix(" }}").split(" && ")
        if self.has_failed and "!cancelled()" not in terms:
            return False
        comparisons = [term.split() for term in terms if term not in {"", "!cancelled()"}]
        return all(
            (self.get_value(name) == value.strip("'")) == {"==": True, "!=": False}[operator]
            for name, operator, value in comparisons
        )


class Runner:
    """Each run starts with an empty temporary directory, at the same path."""

    def __init__(self, directory, *, installs_package=False):
        self.directory, self.run_count = directory, 0
        self.cache = {}
        self.variables = {
            name: value for name, value in os.environ.items() if not name.startswith(PREFIX)
        }
        tools = directory / "tools"
        tools.mkdir()
        (tools / "python3").symlink_to(Path(sys.executable).resolve())
        if installs_package:
            (tools / "python").symlink_to(Path(sys.executable).resolve())
        else:
            (tools / "python").write_text(FAKE_PYTHON)
            (tools / "python").chmod(0o755)
            python_path = os.pathsep.join([str(ROOT), os.environ.get("PYTHONPATH", "")])
            self.variables |= {"PYTHONPATH": python_path, "STANDIN_DIR": str(directory)}
        self.variables["PATH"] = f"{tools}{os.pathsep}{os.environ['PATH']}"

    def run_workflow(self, variables):
        """Run the Action with the runner's `variables`, of which no step inherits the token."""
        self.run_count += 1
        temporary_directory = self.directory / "runner-temp"
        shutil.rmtree(temporary_directory, ignore_errors=True)
        temporary_directory.mkdir()
        variables = self.variables | variables
        variables |= {"RUNNER_TEMP": str(temporary_directory), "GITHUB_ACTION_PATH": str(ROOT)}
        context = {
            **{f"inputs.{name}": item["default"] for name, item in ACTION["inputs"].items()},
            "github.token": variables.pop("GITHUB_TOKEN"),
            "github.action_path": str(ROOT),
            "github.run_id": str(self.run_count),
            "github.run_attempt": "1",
            "runner.temp": str(temporary_directory),
            "runner.os": "Linux",
            "runner.arch": "X64",
        }
        run = WorkflowRun(variables, context)
        for step in ACTION["runs"]["steps"]:
            if run.is_step_enabled(step.get("if", "")):
                run.step_names.append(step.get("name") or step["uses"])
                outputs = (self._run_script if "run" in step else self._run_action)(run, step)
                context |= {f"steps.{step.get('id')}.outputs.{k}": v for k, v in outputs.items()}
        return run

    def _run_script(self, run, step):
        output_path = self.directory / "output"
        output_path.write_text("")
        step_variables = {name: run.expand(value) for name, value in step.get("env", {}).items()}
        process = subprocess.run(
            [step["shell"], "-eo", "pipefail", "-c", step["run"]],
            env=run.variables | step_variables | {"GITHUB_OUTPUT": str(output_path)},
            cwd=run.expand(step.get("working-directory", str(self.directory))),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        run.log += process.stdout
        run.has_failed |= process.returncode != 0
        return dict(line.split("=", 1) for line in output_path.read_text().splitlines())

    def _run_action(self, run, step):
        inputs = {name: run.expand(value) for name, value in step["with"].items()}
        match step["uses"].partition("@")[0]:
            case "actions/setup-python":
                return {"python-version": inputs["python-version"]}
            case "actions/cache/restore":
                return self._restore_cache(inputs)
            case "actions/cache/save":
                assert run.variables["GITHUB_EVENT_NAME"] in CACHE_WRITING_EVENTS
                assert inputs["key"] not in self.cache
                self.cache[inputs["key"]] = self.directory / f"cache-{len(self.cache)}"
                if Path(inputs["path"]).exists():
                    Path(inputs["path"]).copy(self.cache[inputs["key"]], **_COPY_OPTIONS)
                return {}
        raise AssertionError(f"no emulation of {step['uses']}")

    def _restore_cache(self, inputs):
        key, path = inputs["key"], Path(inputs["path"])
        prefix = key if key in self.cache else inputs.get("restore-keys", key)
        entries = [entry for name, entry in self.cache.items() if name.startswith(prefix)]
        if entries and entries[-1].exists():
            path.parent.mkdir(exist_ok=True)
            entries[-1].copy(path, **_COPY_OPTIONS)
        return {"cache-hit": json.dumps(key in self.cache), "cache-primary-key": key}


_COPY_OPTIONS = {"follow_symlinks": False, "preserve_metadata": True}
