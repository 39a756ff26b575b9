"""Loads trackers with their marked duplicates, and caches what the encoder computes."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from issuesmith.files import read_rows
from issuesmith_features.triage.record import RECORD_FORMAT, IndexRecord, build_records
from issuesmith_features.triage.tracker_file import Tracker, read_tracker
from issuesmith_models.embedding import ENCODER_WEIGHTS, Embedder

BATCH_SIZE = 256
# The length at which Sentence Transformers truncates this encoder's input.
RAW_TEXT_TOKENS = 256


@dataclass(frozen=True)
class Dataset:
    """One tracker file, whose rows also have `duplicate_of`. Lists are in order of creation."""

    path: Path
    embedder: Embedder
    cache_directory: Path

    @property
    def name(self) -> str:
        return self.path.name.partition(".")[0]

    @cached_property
    def tracker(self) -> Tracker:
        return read_tracker(self.path)

    @cached_property
    def duplicate_of(self) -> dict[int, int]:
        rows = read_rows(self.path)
        return {row["number"]: row["duplicate_of"] for row in rows if row.get("duplicate_of")}

    @cached_property
    def chain_roots(self) -> dict[int, int]:
        """The first issue in each issue's chain of duplicates."""
        roots: dict[int, int] = {}
        for issue in self.tracker.issues:
            original = self.duplicate_of.get(issue.number, issue.number)
            roots[issue.number] = roots.get(original, issue.number)
        return roots

    @cached_property
    def records(self) -> list[IndexRecord]:
        path = self.get_cache_path(f"records-v{RECORD_FORMAT}.txt")
        if not path.exists():
            batches = batched(self.tracker.issues, BATCH_SIZE, strict=False)
            records = [row for batch in batches for row in build_records(batch, self.embedder)]
            path.write_text("\n".join(record.to_bytes().hex() for record in records))
        return [IndexRecord.from_bytes(bytes.fromhex(line)) for line in path.read_text().split()]

    @cached_property
    def raw_vectors(self) -> NDArray[np.float32]:
        """The baseline's embeddings, of the unparsed title and body."""
        path = self.get_cache_path("raw.npy")
        if not path.exists():
            texts = [f"{issue.title}\n{issue.body}" for issue in self.tracker.issues]
            np.save(path, self.embedder.embed_texts(texts, RAW_TEXT_TOKENS))
        vectors: NDArray[np.float32] = np.load(path)
        return vectors

    def get_cache_path(self, suffix: str) -> Path:
        """Return a path that changes with the file's content and with the encoder."""
        digest = hashlib.sha256(self.path.read_bytes())
        digest.update(ENCODER_WEIGHTS.compute_fingerprint().encode())
        self.cache_directory.mkdir(parents=True, exist_ok=True)
        return self.cache_directory / f"{self.name}-{digest.hexdigest()[:12]}-{suffix}"
