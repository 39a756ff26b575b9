"""The cache of merged int8 models. An entry is verified against its checksums before use."""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from rich.console import Console

from issuesmith.errors import IssuesmithError
from issuesmith_models.engines.onnx.support import find_unsupported_feature
from issuesmith_models.integrity import CHECKSUMS_FILE, find_checksum_mismatches, write_checksums
from issuesmith_models.weights import Weights

log = logging.getLogger(__name__)

FORMAT = 2
MAX_CACHE_ENTRIES = 6


def get_or_convert_model(weights: Weights, cache_dir: Path) -> Path | None:
    """Return the directory of these weights in int8, converting if it is absent or damaged.

    Return None if the converter does not support `weights`.
    """
    directory = get_cache_entry(weights, cache_dir)
    root = directory.parent
    if not directory.is_dir() or find_damaged_cache_files(directory):
        if find_unsupported_feature(weights):
            return None
        try:
            root.mkdir(parents=True, exist_ok=True)
            with FileLock(root / "lock"):
                discard_if_damaged(directory)
                if not directory.is_dir():
                    _prune_cache(root)
                    _run_converter(weights, directory)
        except OSError as error:
            raise IssuesmithError(
                f"Cannot build the converted model {directory}, which is absent or damaged "
                f"({error.strerror}). Set ISSUESMITH_CACHE_DIR to a writable directory."
            ) from error
    with suppress(OSError):  # A cache that is mounted read-only is never pruned.
        directory.touch()
    return directory


def get_cache_entry(weights: Weights, cache_dir: Path) -> Path:
    """Return the path of these weights in int8, whether or not it exists."""
    return cache_dir / "models" / f"int8-v{FORMAT}-{weights.compute_fingerprint()}"


def find_damaged_cache_files(entry: Path) -> list[str]:
    """Return the names of the files for which the cache entry `entry` must be rebuilt."""
    # A read-only entry that was converted without checksums can be neither verified nor rebuilt.
    if not (entry / CHECKSUMS_FILE).exists() and not os.access(entry, os.W_OK):
        return []
    return find_checksum_mismatches(entry)


def discard_if_damaged(entry: Path) -> None:
    if entry.is_dir() and (damaged_files := find_damaged_cache_files(entry)):
        log.warning("rebuilding %s; missing or damaged: %s", entry, ", ".join(damaged_files))
        shutil.rmtree(entry)


def _run_converter(weights: Weights, directory: Path) -> None:
    weights.resolve_directory()
    console = Console(stderr=True)
    console.print(f"Converting {weights.base} for this CPU, once.", markup=False, highlight=False)
    with (
        tempfile.TemporaryDirectory(prefix="partial-", dir=directory.parent) as scratch,
        console.status("Merging and quantizing"),
    ):
        temporary_directory = Path(scratch, "model")
        module = "issuesmith_models.engines.onnx.export"
        arguments = [weights.model_dump_json(), str(temporary_directory), str(os.getpid())]
        command = [sys.executable, "-P", "-m", module, *arguments]
        process = subprocess.run(command, capture_output=True, text=True, check=False)
        if process.returncode < 0:
            raise IssuesmithError(
                f"Converting {weights.base} was killed, most likely for lack of memory. "
                "Free some, or choose a smaller adapter."
            )
        if process.returncode:
            cause = process.stderr.strip().rpartition("\n")[2]
            raise IssuesmithError(f"Converting {weights.base} failed: {cause}")
        write_checksums(temporary_directory)
        temporary_directory.rename(directory)


def _prune_cache(root: Path) -> None:
    """Delete interrupted conversions and least recently used entries, to fit one more."""
    entries = sorted(root.glob("int8-*"), key=lambda path: path.stat().st_mtime, reverse=True)
    for stale in entries[MAX_CACHE_ENTRIES - 1 :]:
        stale.rename(root / f"partial-{stale.name}")
    for temporary_directory in root.glob("partial-*"):
        shutil.rmtree(temporary_directory, ignore_errors=True)
