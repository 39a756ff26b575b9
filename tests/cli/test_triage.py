import json

import pytest
from typer.testing import CliRunner

from issuesmith_cli.main import build_app
from tests.support.triage import WordEmbedder, generate_words

ROWS = [
    {"number": number, "title": generate_words(-seed, 4), "body": generate_words(seed, 20)}
    for number, seed in enumerate([1, 2, 1, 3, 4], 1)
]


@pytest.fixture
def run_triage(tmp_path, monkeypatch):
    monkeypatch.setattr("issuesmith_models.embedding.load_embedder", lambda _: WordEmbedder())

    def run(rows, *options):
        path = tmp_path / "issues.json"
        path.write_text(json.dumps(rows))
        result = CliRunner().invoke(build_app(), ["triage", str(path), *options])
        assert result.exit_code == 0, result.exception
        return result.stdout.splitlines()

    return run


def test_json_has_one_line_per_issue(run_triage):
    results = list(map(json.loads, run_triage(ROWS, "--json")))
    assert results[0] == {"number": 1, "candidates": [], "duplicates": [], "labels": []}
    assert [result["duplicates"] for result in results] == [[], [], [1], [], []]
    assert [len(result["candidates"]) for result in results] == [0, 1, 2, 3, 3]


def test_output_does_not_depend_on_later_rows_or_resolutions(run_triage):
    resolved = [row | {"duplicate_of": 2, "state_reason": "duplicate"} for row in ROWS[:4]]
    assert run_triage(resolved, "--json") == run_triage(ROWS, "--json")[:4]


def test_text_lists_only_issues_with_a_result(run_triage):
    assert run_triage(ROWS) == [
        "#3  possible duplicates: #1",
        "Issues: 5. With possible duplicates: 1. With suggested labels: 0.",
    ]
