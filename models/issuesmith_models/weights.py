"""Where a model's weights are: a base, and what was trained on top of it."""

import hashlib
import json
import logging
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from issuesmith.errors import IssuesmithError
from issuesmith_models.integrity import find_damaged_files

log = logging.getLogger(__name__)

TOKENIZER_FILES = ["*.json", "*.jinja", "*.model", "merges.txt"]
BASE_FILES = [*TOKENIZER_FILES, "model*.safetensors"]


class Weights(BaseModel, frozen=True):
    """`base` is a Hugging Face name or a directory. `trained` has LoRA or full weights."""

    base: str
    revision: str | None = None
    trained: Path | None = None

    @property
    def is_lora(self) -> bool:
        return self.trained is not None and (self.trained / "adapter_config.json").exists()

    def resolve_directory(self, files: list[str] = BASE_FILES) -> Path:
        """Return the whole model's directory. Damaged downloads are downloaded again."""
        directory = self._get_local_directory()
        if directory is None:
            directory = self._download(files)
            if damaged_files := find_damaged_files(directory, files):
                log.warning("downloading damaged files of %s again: %s", self.base, damaged_files)
                self._download(damaged_files, force=True)
        if damaged_files := find_damaged_files(directory, files):
            raise IssuesmithError(_describe_damage(directory, damaged_files, "Replace them."))
        return directory

    def find_damage(self) -> str | None:
        """Describe the damaged files that are on this machine, if any. Needs no network."""
        from huggingface_hub import try_to_load_from_cache

        directory, remediation = self._get_local_directory(), "Replace them."
        if directory is None:
            config_path = try_to_load_from_cache(self.base, "config.json", revision=self.revision)
            if not isinstance(config_path, str):
                return None
            directory = Path(config_path).parent
            remediation = "Restart the model worker to download them again."
        damaged_files = find_damaged_files(directory, BASE_FILES)
        return _describe_damage(directory, damaged_files, remediation) if damaged_files else None

    def _get_local_directory(self) -> Path | None:
        if self.trained and not self.is_lora:
            return self.trained
        return Path(self.base) if Path(self.base).is_dir() else None

    def _download(self, files: list[str], *, force: bool = False) -> Path:
        """The hub's client shows progress, resumes, and downloads missing files."""
        from huggingface_hub import snapshot_download

        try:
            directory = snapshot_download(
                self.base,
                revision=self.revision,
                allow_patterns=files,
                ignore_patterns="*/*",
                force_download=force,
            )
        except Exception as error:  # The hub's errors and its HTTP library's share no base.
            problem = f"has damaged files ({', '.join(files)})" if force else "is not a directory"
            raise IssuesmithError(
                f"The base model {self.base} {problem}, and could not be downloaded from "
                f"Hugging Face ({type(error).__name__}). Check its name and the network."
            ) from error
        return Path(directory)

    def get_config_path(self) -> Path:
        """Return the path of config.json, without downloading the weights."""
        directory = self.resolve_directory(["config.json"])
        if not (directory / "config.json").exists():
            raise IssuesmithError(
                f"{directory} is not a transformers model: it has no config.json."
            )
        return directory / "config.json"

    def compute_fingerprint(self) -> str:
        """Hash the base's revision and the trained files, without network access."""
        digest = hashlib.sha256(f"{self.base}@{self.revision}".encode())
        for path in sorted(Path(self.base).glob("*.safetensors")):
            digest.update(f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}".encode())
        for pattern in ("*.safetensors", "*config.json"):
            for path in sorted(self.trained.glob(pattern)) if self.trained else []:
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:20]


def read_json_object(path: Path) -> dict[str, Any]:
    """Parse the JSON object in the model file `path`."""
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise IssuesmithError(f"{path} is not JSON: {error}") from None
    if not isinstance(content, dict):
        raise IssuesmithError(f"{path} is not a JSON object.")
    return content


def _describe_damage(directory: Path, file_names: list[str], remediation: str) -> str:
    return f"{directory} has damaged files ({', '.join(file_names)}). {remediation}"
