"""Generated trackers, and an embedder that needs no model."""

import random
import re
import zlib

import numpy as np

from issuesmith_features.triage.record import TriageIssue, build_records

DAY = 86_400
DIMENSION = 384


class WordEmbedder:
    """Sums one random vector per word."""

    def embed_issues(self, titles, bodies):
        pairs = zip(titles, bodies, strict=True)
        return np.array([[self._embed_text(text) for text in pair] for pair in pairs], np.float32)

    def _embed_text(self, text):
        seeds = [zlib.crc32(word.encode()) for word in re.findall(r"\w+", text.lower())] or [0]
        vector = sum(np.random.default_rng(seed).normal(size=DIMENSION) for seed in seeds)
        return vector / np.linalg.norm(vector)


def build_issue(number, title, body="", **fields):
    return TriageIssue(number=number, title=title, body=body, created_at=number * DAY, **fields)


def generate_words(seed, word_count):
    """Return words that no other seed is likely to produce."""
    generator = random.Random(seed)
    return " ".join("".join(generator.choices("bcdfghkmnprt", k=6)) for _ in range(word_count))


def generate_issue(number, **fields):
    title, body = generate_words(-number, 4), generate_words(number, 12)
    return build_issue(number, title, body, **fields)


def embed_records(issues):
    return build_records(issues, WordEmbedder())
