"""Embeds issues with a sentence encoder, for duplicate search and label suggestion."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from issuesmith.settings import Settings
from issuesmith_models.encoder import Encoder, load_encoder
from issuesmith_models.weights import Weights

# The duplicate model's weights are fitted on this encoder's cosines.
ENCODER_WEIGHTS = Weights(
    base="sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
)
MAX_TITLE_TOKENS = 48
MAX_BODY_TOKENS = 128


class Embedder:
    """Mean-pools an encoder's hidden states. It is safe to share between threads."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def embed_texts(self, texts: Sequence[str], max_tokens: int) -> NDArray[np.float32]:
        """Return one unit vector for each of at least one text, truncated to `max_tokens`."""
        sequences = self._encoder.tokenize(texts, max_tokens)
        sums = {i: states.sum(axis=0) for i, states in self._encoder.encode_unordered(sequences)}
        vectors = np.stack([sums[index] for index in range(len(texts))])
        normalized: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return normalized

    def embed_issues(self, titles: Sequence[str], bodies: Sequence[str]) -> NDArray[np.float32]:
        """Return unit vectors as [issue, 2, dimension]: the title's, then the body's."""
        title_vectors = self.embed_texts(titles, MAX_TITLE_TOKENS)
        return np.stack([title_vectors, self.embed_texts(bodies, MAX_BODY_TOKENS)], axis=1)


def load_embedder(settings: Settings) -> Embedder:
    """Load the encoder, downloading and exporting it on first use."""
    return Embedder(
        load_encoder(ENCODER_WEIGHTS, cache_dir=settings.cache_dir, bases_dir=settings.bases_dir)
    )
