"""The state file, which carries a run's state between steps and through the Actions cache."""

import logging
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from issuesmith.state.memory import MemoryStateStore

log = logging.getLogger(__name__)


class RunState(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    store: MemoryStateStore = Field(default_factory=MemoryStateStore)
    deferred_jobs: list[str] = []
    """The JSON of each job that is waiting for the models."""

    @classmethod
    def load(cls, path: Path | None) -> Self:
        """Read `path`. A missing or invalid file gives an empty state, which jobs rebuild."""
        if path is None or not path.exists():
            return cls()
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError:
            log.warning("%s is damaged or from another version, and is ignored", path)
            return cls()

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.model_dump_json(), encoding="utf-8")
