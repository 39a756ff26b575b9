"""Checks of this machine: its settings, models, memory and disk."""

import difflib
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from issuesmith.errors import IssuesmithError
from issuesmith.settings import PREFIX, Settings
from issuesmith.system import get_memory_bytes
from issuesmith_cli.doctor.result import CheckResult, Level, default_to_ok

GIB = 2**30
MIN_TOKEN_LENGTH = 16

# In GiB: the thresholds below which a check fails, and below which it warns.
MEMORY_THRESHOLDS = (3, 7)
DATA_DISK_THRESHOLDS = (0.1, 1)
CACHE_DISK_THRESHOLDS = (1, 10)


def check_settings(settings: Settings, variables: Collection[str]) -> list[CheckResult]:
    valid_names = {name.upper() for name in Settings.model_fields}
    provided_names = {name.upper() for name in variables if name.upper().startswith(PREFIX)}
    warnings = []
    for name in sorted({name.removeprefix(PREFIX) for name in provided_names} - valid_names):
        suggestions = difflib.get_close_matches(name, valid_names, n=1)
        fix = f"did you mean {PREFIX}{suggestions[0]}?" if suggestions else "remove it"
        warnings.append(f"{PREFIX}{name} is not a setting, and is ignored; {fix}")
    token = settings.operator_token
    if token and len(token.get_secret_value()) < MIN_TOKEN_LENGTH:
        warnings.append(
            f"{PREFIX}OPERATOR_TOKEN is short enough to guess; make one with `openssl rand -hex 24`"
        )
    results = [CheckResult(Level.WARN, "settings", text) for text in warnings]
    return default_to_ok(results, "settings", f"data is stored in {settings.data_dir}")


def check_machine(settings: Settings) -> Iterator[CheckResult]:
    yield _check_disk(settings.data_dir, DATA_DISK_THRESHOLDS, "DATA_DIR")
    yield _check_disk(settings.cache_dir, CACHE_DISK_THRESHOLDS, "CACHE_DIR")
    yield check_memory(get_memory_bytes(), settings.summary_adapter)
    yield _check_models(settings)
    if settings.engine == "openai":
        yield _check_model_server(settings)


def check_memory(size_bytes: int, summary_adapter: str) -> CheckResult:
    if summary_adapter.lower() in ("default", "small"):
        minimum = MEMORY_THRESHOLDS[0]
        return _check_size(
            "memory", size_bytes, (minimum, minimum), "in all", f"allow a worker {minimum} GiB"
        )
    fix = f"allow a model worker 8 GB, or set {PREFIX}SUMMARY_ADAPTER=small"
    return _check_size("memory", size_bytes, MEMORY_THRESHOLDS, "in all", fix)


def _check_disk(directory: Path, thresholds: tuple[float, float], setting: str) -> CheckResult:
    fix = f"set {PREFIX}{setting} elsewhere"
    try:
        existing_directory = next(path for path in (directory, *directory.parents) if path.exists())
        if not existing_directory.is_dir():
            return CheckResult(
                Level.FAIL, "disk", f"{existing_directory} is not a directory; {fix}"
            )
        free_bytes = shutil.disk_usage(existing_directory).free
    except OSError as error:
        return CheckResult(Level.FAIL, "disk", f"cannot use {directory} ({error.strerror}); {fix}")
    return _check_size(
        "disk", free_bytes, thresholds, f"free for {directory}", f"free some space, or {fix}"
    )


def _check_size(
    subject: str, size_bytes: int, thresholds: tuple[float, float], description: str, fix: str
) -> CheckResult:
    text = f"{size_bytes / GIB:.1f} GiB {description}"
    if size_bytes >= thresholds[1] * GIB:
        return CheckResult(Level.OK, subject, text)
    level = Level.FAIL if size_bytes < thresholds[0] * GIB else Level.WARN
    return CheckResult(level, subject, f"only {text}; {fix}")


def _check_models(settings: Settings) -> CheckResult:
    from issuesmith_models.registry import ModelRegistry

    models = ModelRegistry(settings)
    try:
        models.check()
        if problems := models.find_damage():
            return CheckResult(Level.FAIL, "models", " ".join(problems))
    except (IssuesmithError, OSError) as error:
        return CheckResult(Level.FAIL, "models", str(error))
    properties = (f"{name.replace('_', ' ')} {value}" for name, value in models.describe().items())
    return CheckResult(Level.OK, "models", ", ".join(properties))


def _check_model_server(settings: Settings) -> CheckResult:
    from issuesmith_models.engines.openai.client import ModelServerClient
    from issuesmith_models.engines.openai.discovery import discover_model
    from issuesmith_models.registry import ModelRegistry

    try:
        base = ModelRegistry(settings).summary_adapter.card.base
        model = discover_model(ModelServerClient(settings), settings.engine_model, base)
    except IssuesmithError as error:
        return CheckResult(Level.FAIL, "model server", str(error))
    text = f"issue text is sent to {settings.engine_url}, for the {model.kind} {model.name}"
    return CheckResult(Level.OK, "model server", text)
