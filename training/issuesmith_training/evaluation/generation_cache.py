"""On-disk cache of completions, which makes an interrupted evaluation resumable."""

import hashlib
import random
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property

from pydantic import TypeAdapter

from issuesmith.settings import Settings
from issuesmith_models.engines.base import Completion, Engine, GenerationParams
from issuesmith_models.engines.factory import create_engine, select_engine_device
from issuesmith_models.engines.onnx.cache import FORMAT
from issuesmith_models.tokenizer import ChatTokenizer, Prompt
from issuesmith_models.weights import Weights
from issuesmith_training.progress import track

CACHE_FILE = "answers.sqlite"
PROMPTS_PER_COMMIT = 32

_CREATE_TABLE = "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, candidates BLOB)"
_COMPLETIONS = TypeAdapter(list[Completion])


class CachedEngine:
    """An offline engine that reports progress and loads its model on the first cache miss."""

    def __init__(
        self, weights: Weights, settings: Settings, label: str, *, reference: bool = False
    ) -> None:
        self._weights = weights
        self._settings = settings
        self._label = label
        self._reference = reference

    @cached_property
    def _engine(self) -> Engine:
        return create_engine(self._weights, self._settings, reference=self._reference)

    @property
    def chat_tokenizer(self) -> ChatTokenizer:
        return self._engine.chat_tokenizer

    @property
    def batch_size(self) -> int:
        return PROMPTS_PER_COMMIT

    def generate(
        self, prompts: Sequence[Prompt], params: GenerationParams
    ) -> list[list[Completion]]:
        device = select_engine_device(self._settings)
        is_reference = self._reference or self._settings.engine == "transformers"
        key_prefix = (
            f"{self._weights.compute_fingerprint()} {FORMAT} {params} {device} {is_reference}"
        )
        keys = {p: hashlib.sha256(f"{key_prefix} {p}".encode()).hexdigest() for p in prompts}
        self._settings.cache_dir.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._settings.cache_dir / CACHE_FILE)) as cache:
            cache.execute(_CREATE_TABLE)
            uncached_prompts = [
                prompt for prompt, key in keys.items() if not _read_completions(cache, key)
            ]
            for group in track(self._group_by_length(uncached_prompts), self._label):
                completions = map(_COMPLETIONS.dump_json, self._engine.generate(group, params))
                with cache:
                    rows = zip(map(keys.get, group), completions, strict=True)
                    cache.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)
            return [_read_completions(cache, keys[prompt]) for prompt in prompts]

    def _group_by_length(self, prompts: list[Prompt]) -> list[list[Prompt]]:
        """Bucket `prompts` by length, and shuffle the buckets so that the ETA is unbiased."""
        ordered = sorted(prompts, key=lambda prompt: len(self.chat_tokenizer.encode_prompt(prompt)))
        groups = [
            ordered[start : start + PROMPTS_PER_COMMIT]
            for start in range(0, len(ordered), PROMPTS_PER_COMMIT)
        ]
        return random.Random(0).sample(groups, len(groups))


def _read_completions(cache: sqlite3.Connection, key: str) -> list[Completion]:
    row = cache.execute("SELECT candidates FROM answers WHERE key = ?", (key,)).fetchone()
    return _COMPLETIONS.validate_json(row[0]) if row else []
