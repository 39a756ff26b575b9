import asyncio

import pytest

from issuesmith_training.collect import collection
from issuesmith_training.rows import read_jsonl


@pytest.fixture
def out(tmp_path):
    return tmp_path / "data" / "reports.jsonl.gz"


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the collection asks for, which are not really made."""
    asked = []

    async def note(seconds):
        asked.append(seconds)
        await asyncio.sleep(0)

    monkeypatch.setattr(collection, "sleep", note)
    return asked


@pytest.fixture
def collect(local_github, out):
    def run(*sources, **options):
        options = {"out": out, "api_url": local_github.api_url} | options
        count = collection.collect_reports(collection.Request(sources=sources, **options), print)
        rows = read_jsonl(options["out"])
        assert count == len(rows)
        return rows

    return run
