"""The cache of exported encoders. An entry is created atomically, by a rename."""

import shutil
import tempfile
from pathlib import Path

from filelock import FileLock

from issuesmith.errors import IssuesmithError
from issuesmith_models.encoder.checkpoint import load_merged_tensors, read_bert_config
from issuesmith_models.engines.onnx.cache import discard_if_damaged, find_damaged_cache_files
from issuesmith_models.integrity import write_checksums
from issuesmith_models.weights import Weights

FORMAT_VERSION = 1
GRAPH_FILE = "model.onnx"
CONFIG_FILE = "config.json"
TOKENIZER_FILE = "tokenizer.json"


def get_encoder_entry(weights: Weights, cache_dir: Path) -> Path:
    """Return the path of the int8 export of `weights`, whether or not it exists."""
    return cache_dir / "encoders" / f"int8-v{FORMAT_VERSION}-{weights.compute_fingerprint()}"


def export_cached(weights: Weights, cache_dir: Path) -> Path:
    """Return the directory of the int8 export, exporting it if it is absent or damaged."""
    directory = get_encoder_entry(weights, cache_dir)
    if not directory.is_dir() or find_damaged_cache_files(directory):
        directory.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(directory.parent / "lock"):
            discard_if_damaged(directory)
            if not directory.is_dir():
                _export_encoder(weights, directory)
    return directory


def _export_encoder(weights: Weights, directory: Path) -> None:
    # Only a cold start needs the `onnx` package, which is slow to import.
    from issuesmith_models.encoder.export import export_bert

    for interrupted in directory.parent.glob("partial-*"):
        shutil.rmtree(interrupted, ignore_errors=True)
    config = read_bert_config(weights.get_config_path())
    base_directory = weights.resolve_directory()
    if not (base_directory / TOKENIZER_FILE).is_file():
        raise IssuesmithError(f"The encoder in {base_directory} has no {TOKENIZER_FILE}.")
    with tempfile.TemporaryDirectory(prefix="partial-", dir=directory.parent) as temporary:
        partial = Path(temporary, "encoder")
        partial.mkdir()
        try:
            export_bert(config, load_merged_tensors(weights), partial / GRAPH_FILE)
        except KeyError as error:
            raise IssuesmithError(f"The encoder {weights.base} has no tensor {error}.") from None
        for name in (CONFIG_FILE, TOKENIZER_FILE):
            shutil.copyfile(base_directory / name, partial / name)
        write_checksums(partial)
        partial.rename(directory)
