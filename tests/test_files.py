import gzip
import json

import pytest

from issuesmith import files
from issuesmith.errors import IssuesmithError
from issuesmith.files import read_numbered_rows, read_rows

A, B = {"body": "a", "user": {"login": "x"}}, {"body": "b}"}


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"\ufeff{json.dumps(A)}\r\n\r\n{json.dumps(B)}", [1, 3]),
        (f"{json.dumps([A])}{json.dumps([B])}\n", [1, 1]),
        (f"[{json.dumps(A)}\n,{json.dumps(B)}]\n", [1, 1]),
        (f"\n{json.dumps([A, B], indent=2)}", [2, 2]),
        (f"{json.dumps(A, indent=2)}\n{json.dumps(B, indent=2)}", [1, 7]),
    ],
)
def test_json_as_people_save_it(tmp_path, text, lines):
    path = tmp_path / "a.json.GZ"
    path.write_bytes(gzip.compress(text.encode()))
    assert list(read_numbered_rows(path)) == list(zip(lines, [A, B], strict=True))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{}\n{"a": }\n{}\n', ":2: not JSON"),
        ('{}\n{\n"a": 1\n"b": 2}', ":4: not JSON"),
        ("{}\n[1]", ":2: each row"),
        ("[" * 100_000, ":1: not JSON"),
    ],
    ids=["line", "document", "no object", "deep"],
)
def test_parse_error_names_line(tmp_path, text, message):
    path = tmp_path / "a.json"
    path.write_text(text)
    with pytest.raises(IssuesmithError, match=message):
        list(read_rows(path))


def test_only_a_value_that_spans_lines_is_limited_in_size(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_CHARACTERS", 100)
    path = tmp_path / "a.json"
    path.write_text(f"{json.dumps(A)}\n" * 9)
    assert list(read_rows(path)) == [A] * 9
    path.write_text(json.dumps([A] * 9, indent=2))
    with pytest.raises(IssuesmithError, match="over 100 characters"):
        list(read_rows(path))
