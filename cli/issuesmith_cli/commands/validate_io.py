"""Finds and validates the templates and the settings file on disk."""

from pathlib import Path

from issuesmith.errors import IssuesmithError
from issuesmith.repository import CONFIG_NAMES
from issuesmith.safe_yaml import MAX_CHARACTERS, Diagnostic
from issuesmith.templates.files import TEMPLATE_DIRECTORY, get_format, is_template_path
from issuesmith.templates.validation.locations import find_ignored_templates
from issuesmith.templates.validation.validator import validate_files

_SUFFIXES = (".yml", ".yaml", ".md")


def check_path(path: Path) -> dict[Path, list[Diagnostic]]:
    """Return the diagnostics of every file at `path`; a valid file has none."""
    if not path.exists():
        raise IssuesmithError(f"{path} does not exist; give a repository, a directory or a file")
    files_by_name = _find_files(path) if path.is_dir() else {_get_validation_name(path): path}
    if not files_by_name:
        raise IssuesmithError(
            f"{path} has no {TEMPLATE_DIRECTORY} and no issuesmith.yml; check the path"
        )
    texts: dict[str, str] = {}
    problems: dict[str, list[Diagnostic]] = {}
    for name, file in files_by_name.items():
        try:
            with file.open(encoding="utf-8-sig") as stream:
                text = stream.read(MAX_CHARACTERS + 1)
        except UnicodeDecodeError:
            problems[name] = [Diagnostic(1, "the file is not UTF-8; save it as UTF-8")]
        else:
            if file.name.lower() in CONFIG_NAMES:
                problems[name] = _check_settings(text)
            else:
                texts[name] = text
    problems |= validate_files(texts)
    return {file: problems.get(name, []) for name, file in files_by_name.items()}


def _check_settings(text: str) -> list[Diagnostic]:
    """The imports are lazy, because they take longer than validating the templates."""
    from issuesmith.repository.config import check_config
    from issuesmith_features.registry import REGISTRY

    return check_config(REGISTRY.config_model, text)


def _get_validation_name(file: Path) -> str:
    """Return the name that selects the format of `file`. JSON is validated as a YAML form."""
    is_json = file.suffix.lower() == ".json"
    if not is_json and file.suffix.lower() not in _SUFFIXES:
        raise IssuesmithError(f"{file} is not a template; give a .yml or .md file")
    return file.with_suffix(".yml").name if is_json else file.name


def _find_files(directory: Path) -> dict[str, Path]:
    """Return the files to validate, by their path in the repository."""
    root = directory / ".." if directory.resolve().name == ".github" else directory
    patterns = ("*", ".github/*", ".github/*/*", "docs/*")
    files = sorted(file for pattern in patterns for file in root.glob(pattern) if file.is_file())
    candidates = {file.relative_to(root).as_posix(): file for file in files}
    files_by_name = {
        name: file
        for name, file in candidates.items()
        if is_template_path(name) or name.lower().removeprefix(".github/") in CONFIG_NAMES
    }
    files_by_name |= {f.relative_to(root).as_posix(): f for f in find_ignored_templates(root)}
    if (root / ".github").is_dir() or (root / ".git").exists():
        return files_by_name
    # Not a repository, so a directory of templates, where Markdown may also be a README.
    return files_by_name | {
        name: file
        for name, file in candidates.items()
        if "/" not in name and file.suffix.lower() in _SUFFIXES
        if get_format(name) == "form" or file.stem.lower() != "readme"
    }
