"""Runs the commands with every package outside the plain install made unimportable."""

import os
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from issuesmith.settings import PREFIX
from issuesmith_cli.serve.serve import ISSUESMITH
from tests.cli.action.conftest import Workflow
from tests.support.job_fixtures import REPORT, TITLE

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))

IMPORT_ALL_MODULES = """
import importlib, pkgutil
skipped = ("__main__", "issuesmith_models.loading", "issuesmith_models.engines.transformers")
for suffix in ("", "_bot", "_cli", "_features", "_models", "_workers"):
    package = importlib.import_module(f"issuesmith{suffix}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        if not module.name.endswith(skipped):
            importlib.import_module(module.name)
"""

# SciPy raises AttributeError if `sys.modules["torch"]` is None, so a finder hides the modules.
HIDE_MODULES = """
import sys
from importlib.machinery import PathFinder

class FilteredPathFinder(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name in {names} else super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = FilteredPathFinder
"""


def resolve_dependencies(requirements, extras=("",)):
    names = set()
    for requirement in map(Requirement, requirements):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in extras):
            names.add(canonicalize_name(requirement.name))
            names |= resolve_dependencies(
                requires(requirement.name) or [], ("", *requirement.extras)
            )
    return names


@pytest.fixture(scope="module")
def plain_environment(tmp_path_factory):
    """Environment variables that hide the other packages from a process and its children."""
    plain_names = resolve_dependencies(PYPROJECT["project"]["dependencies"]) | {"issuesmith"}
    hidden_modules = [
        module
        for module, distributions in packages_distributions().items()
        if plain_names.isdisjoint(map(canonicalize_name, distributions))
        and module not in sys.stdlib_module_names
    ]
    assert {"torch", "transformers", "sklearn"} <= set(hidden_modules)
    directory = tmp_path_factory.mktemp("plain")
    (directory / "sitecustomize.py").write_text(HIDE_MODULES.format(names=set(hidden_modules)))
    return os.environ | {"PYTHONPATH": str(directory)}


@pytest.fixture
def run_plain(plain_environment, tmp_path):
    def run_command(*command, **settings):
        environment = plain_environment | {PREFIX + k.upper(): str(v) for k, v in settings.items()}
        return subprocess.run(
            command, env=environment, cwd=tmp_path, capture_output=True, text=True, check=False
        )

    return run_command


def test_lock_satisfies_every_requirement():
    lines = (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines()
    pins = dict(line.split()[0].split("==") for line in lines if not line.startswith("#"))
    project = PYPROJECT["project"]
    groups = [
        project["dependencies"],
        *project["optional-dependencies"].values(),
        *PYPROJECT["dependency-groups"].values(),
    ]
    for requirement in (Requirement(text) for group in groups for text in group):
        name = canonicalize_name(requirement.name)
        is_locked = name in pins and pins[name] in requirement.specifier
        assert is_locked or name == "issuesmith", f"run `make lock` for {requirement}"


def test_all_serving_modules_import(run_plain):
    process = run_plain(sys.executable, "-c", IMPORT_ALL_MODULES)
    assert process.returncode == 0, process.stderr


def test_train_names_missing_extra(run_plain, reports_file):
    process = run_plain(*ISSUESMITH, "train", "small", "--data", reports_file, "--out", "run")
    [line] = process.stderr.splitlines()
    assert (process.returncode, "needs the `train` extra" in line) == (1, True)


def test_adapter_is_converted_and_served(run_plain, tiny_adapter, tmp_path):
    code = (
        "from issuesmith.settings import load_settings;"
        "from issuesmith.issues.parser import parse_issue_body;"
        "from issuesmith_models.registry import ModelRegistry;"
        "from issuesmith_models.summary.prompt import Tags;"
        "report = parse_issue_body('The printer stalls each time, and only at login.');"
        "print(*ModelRegistry(load_settings()).summarizer.summarize_all([(Tags(), report)]))"
    )
    process = run_plain(
        sys.executable, "-c", code, summary_adapter=tiny_adapter, cache_dir=tmp_path
    )
    assert "printer" in process.stdout, process.stderr


@pytest.mark.model
def test_demo_runs(run_plain):
    """The demo starts a receiver and workers with real models, as `serve` does."""
    process = run_plain(*ISSUESMITH, "demo")
    assert process.returncode == 0, process.stderr


@pytest.mark.model
def test_action_runs(plain_environment, local_github, tmp_path):
    workflow = Workflow(local_github, tmp_path)
    issue = local_github.open_issue(workflow.repository, TITLE, REPORT)
    environment = plain_environment | workflow.build_variables()
    subprocess.run([*ISSUESMITH, "action"], env=environment, cwd=tmp_path, check=True)
    (comment,) = issue.comments
    assert "**Summary:**" in comment.body
