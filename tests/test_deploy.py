"""The files in deploy/ against the code that they run."""

import re
from pathlib import Path

from issuesmith.settings import PREFIX, Settings

ROOT = Path(__file__).parents[1]


def test_every_setting_that_a_file_names_exists():
    paths = [path for path in (ROOT / "deploy").rglob("*") if path.is_file()]
    text = "".join(path.read_text(encoding="utf-8") for path in [*paths, *ROOT.glob("docs/*.md")])
    named = set(re.findall(rf"{PREFIX}([A-Z_]+)", text))
    assert "REDIS_URL" in named
    assert named <= {name.upper() for name in Settings.model_fields}
