"""What the index stores about an issue. It contains no text except label names."""

import json
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from issuesmith_features.triage.terms import (
    Terms,
    extract_context_terms,
    extract_terms,
    fingerprint_error,
    fingerprint_text,
)
from issuesmith_features.triage.text import IssueText, extract_issue_text

# Increase it when the text selection, the terms or the serialized layout change.
RECORD_FORMAT = 1
_HEADER = struct.Struct("<BqdddqqqHHH")


class IssueEmbedder(Protocol):
    def embed_issues(self, titles: Sequence[str], bodies: Sequence[str]) -> NDArray[np.float32]:
        """Return unit vectors as [issue, 2, dimension]: the title's, then the body's."""


@dataclass(frozen=True, kw_only=True)
class TriageIssue:
    """An issue as triage reads it. Times are Unix timestamps; `labels` are those set by people."""

    number: int
    title: str
    body: str
    created_at: float
    closed_at: float | None = None
    labels: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class IndexRecord:
    """An indexed issue. Change its state or labels with `dataclasses.replace`."""

    number: int
    created_at: float
    closed_at: float | None
    labels: tuple[str, ...]
    title_fingerprint: int
    body_fingerprint: int
    error_fingerprint: int
    vector_bytes: bytes
    term_bytes: bytes
    context_term_bytes: bytes
    best_confidence: float | None = None
    """The confidence of this issue's best candidate, which calibrates the threshold."""

    @property
    def vectors(self) -> NDArray[np.int8]:
        """The title's and the body's vector, each scaled to a peak of 127."""
        return np.frombuffer(self.vector_bytes, np.int8).reshape(2, -1)

    @property
    def terms(self) -> Terms:
        return np.frombuffer(self.term_bytes, "<u4")

    def to_bytes(self) -> bytes:
        """Serialize the record."""
        arrays = (self.vector_bytes, self.term_bytes, self.context_term_bytes)
        header = _HEADER.pack(
            RECORD_FORMAT,
            self.number,
            self.created_at,
            math.nan if self.closed_at is None else self.closed_at,
            math.nan if self.best_confidence is None else self.best_confidence,
            self.title_fingerprint,
            self.body_fingerprint,
            self.error_fingerprint,
            *map(len, arrays),
        )
        return b"".join([header, *arrays, json.dumps(self.labels).encode()])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Parse the output of `to_bytes`. Raise ValueError if it is truncated or incompatible."""
        if len(data) < _HEADER.size or data[0] != RECORD_FORMAT:
            raise ValueError(f"data is not an issue record of format {RECORD_FORMAT}.")
        _, number, created_at, closed_at, confidence, *integers = _HEADER.unpack_from(data)
        fingerprints, sizes = integers[:3], integers[3:]
        _, terms_offset, context_offset, labels_offset = accumulate(sizes, initial=_HEADER.size)
        return cls(
            number=number,
            created_at=created_at,
            closed_at=None if math.isnan(closed_at) else closed_at,
            labels=tuple(json.loads(data[labels_offset:].decode())),
            title_fingerprint=fingerprints[0],
            body_fingerprint=fingerprints[1],
            error_fingerprint=fingerprints[2],
            vector_bytes=data[_HEADER.size : terms_offset],
            term_bytes=data[terms_offset:context_offset],
            context_term_bytes=data[context_offset:labels_offset],
            best_confidence=None if math.isnan(confidence) else confidence,
        )


def build_records(
    issues: Sequence[TriageIssue], embedder: IssueEmbedder, templates: Sequence[str] = ()
) -> list[IndexRecord]:
    """Parse and embed `issues`. `templates` are the repository's template files' contents."""
    texts = [extract_issue_text(issue.title, issue.body, templates) for issue in issues]
    vectors = embedder.embed_issues(
        [text.title for text in texts], [text.encoder_body for text in texts]
    )
    return list(map(assemble_record, issues, texts, vectors, strict=True))


def assemble_record(
    issue: TriageIssue, text: IssueText, vectors: NDArray[np.float32]
) -> IndexRecord:
    """Build the record of an issue that is already parsed and embedded."""
    return IndexRecord(
        number=issue.number,
        created_at=issue.created_at,
        closed_at=issue.closed_at,
        labels=issue.labels,
        title_fingerprint=fingerprint_text(text.title),
        body_fingerprint=fingerprint_text(f"{text.prose} {text.code}"),
        error_fingerprint=fingerprint_error(text.error_line),
        vector_bytes=quantize_vectors(vectors).tobytes(),
        term_bytes=extract_terms(text).astype("<u4").tobytes(),
        context_term_bytes=extract_context_terms(text).astype("<u4").tobytes(),
    )


def quantize_vectors(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Scale each vector to a peak of 127. Only its direction is preserved."""
    peaks = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    quantized: NDArray[np.int8] = (vectors / peaks * 127).round().astype(np.int8)
    return quantized


def normalize_vectors(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale each vector to unit length. A zero vector stays zero."""
    norms = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    normalized: NDArray[np.float32] = vectors / np.maximum(norms, 1e-9)
    return normalized


def stack_vectors(records: Sequence[IndexRecord]) -> NDArray[np.float32]:
    """Return the unit vectors of at least one record, as [record, 2, dimension]."""
    data = np.frombuffer(b"".join(record.vector_bytes for record in records), np.int8)
    return normalize_vectors(data.reshape(len(records), 2, -1).astype(np.float32))


def stack_terms(
    records: Sequence[IndexRecord], *, context: bool = False
) -> tuple[Terms, NDArray[np.intp]]:
    """Return the concatenated terms, or context terms, and the record index of each term."""
    buffers = [record.context_term_bytes if context else record.term_bytes for record in records]
    terms = np.frombuffer(b"".join(buffers), "<u4")
    lengths = [len(buffer) // terms.itemsize for buffer in buffers]
    return terms, np.repeat(np.arange(len(records)), lengths)
