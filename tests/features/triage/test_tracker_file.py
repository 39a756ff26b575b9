import gzip
import json

import pytest

from issuesmith.errors import IssuesmithError
from issuesmith_features.triage.tracker_file import read_tracker

ROWS = [
    {"number": 1, "title": "A", "body": None, "created_at": "2026-01-01T00:00:00Z"},
    {"number": 2, "title": "B", "body": "b", "created_at": "2026-01-02T00:00:00Z", "labels": ["x"]},
]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_exported_forms_give_the_same_tracker(tmp_path):
    expected = read_tracker(write_rows(tmp_path / "plain.jsonl", ROWS))
    exported = [
        {"number": 3, "title": "A pull request", "body": "", "pull_request": {}},
        {"Number": "2", "Title": "B", "Body": "b", "createdAt": "2026-01-02T01:00:00+01:00"}
        | {"labels": [{"name": "x"}], "closedAt": ""},
        ROWS[0] | {"created_at": "2026-01-01", "duplicate_of": "not read"},
        ROWS[0],
    ]
    path = tmp_path / "export.JSON.GZ"
    text = json.dumps(exported, indent=1).replace("\n", "\r\n")
    path.write_bytes(gzip.compress(text.encode("utf-8-sig")))
    assert read_tracker(path) == expected
    assert [issue.number for issue in expected.issues] == [1, 2]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "contains no issues"),
        ([{"title": "A", "body": ""}], ':1: "number"'),
        ([ROWS[0] | {"created_at": "yesterday"}], ':1: "created_at"'),
        ([ROWS[0], ROWS[1] | {"created_at": None}], ':2: only some rows have "created_at"'),
        ([ROWS[0], ROWS[1] | {"number": 1}], ":2: .* number 1"),
        ([ROWS[0] | {"repo": "a/b"}, ROWS[1] | {"repo": "c/d"}], ":2: .* one file per repository"),
    ],
)
def test_invalid_file_is_rejected_with_its_line(tmp_path, rows, message):
    with pytest.raises(IssuesmithError, match=message):
        read_tracker(write_rows(tmp_path / "issues.jsonl", rows))
