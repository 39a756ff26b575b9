import gzip
import json
import subprocess
import sys

import pytest

from issuesmith.errors import IssuesmithError
from issuesmith_training.summary.config import SummaryConfig
from issuesmith_training.summary.prepare import (
    count_training_overlap,
    prepare_data,
    strip_title_tags,
)
from issuesmith_training.summary.reports import ReportRow, read_reports
from issuesmith_training.summary.sampling import select_samples
from issuesmith_training.summary.splits import prepare_only
from tests.support.tiny_llama import build_reports

ROW = ReportRow(title="It stalls", body="One, two;\nthree", repo="desk", labels=("a", "b"))


def write_file(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.parametrize(
    "text",
    [
        'title,body,repo,labels\nIt stalls,"One, two;\nthree",desk,"a,b"\n',
        '\ufeffTITLE;Body;Repo;Labels\r\n\r\nIt stalls;"One, two;\r\nthree";desk;a,b\r\n;;;\r\n',
        "Export\n\nsep=\t\nSubject\tDescription\tProject\tTags\n"
        'It stalls\t"One, two;\nthree"\tdesk\ta, b',
        "Title, Description, Project name, Labels, Labels\n"
        'It stalls, "One, two;\nthree", desk, a, b',
    ],
)
def test_read_reports_accepts_csv_variants(tmp_path, text):
    path = tmp_path / "Export.CSV"
    path.write_bytes(text.encode())
    assert list(read_reports(path)) == [ROW]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"id,title\n1,It stalls\n", "no header .* description"),
        ("a.csv", b"title,body\nIt stalls,one, two\n", r"a\.csv:2: more cells than columns"),
        ("a.csv", b'title,body\nIt stalls,"never closed\n', r"a\.csv:2"),
        ("a.csv", "title,body\ncafé,x\n".encode("cp1252"), "not UTF-8"),
        ("a.jsonl", b'{"title": "x", "body": null}\n{"title": \n', r"a\.jsonl:2: not JSON"),
        ("a.jsonl", b'{"title": "x", "text": "y"}\n', r"a\.jsonl:1: the row has no body"),
        ("a.csv", b'"Bug ID","Product","Summary"\n1,"Desk","It stalls"\n', "issuesmith collect"),
        ("a.jsonl", b'{"title": "x", "body": ["y"]}\n', "body must be text"),
        ("a.jsonl.gz", gzip.compress(b"[]\n" * 99)[:-9], "invalid gzip"),
        ("a.xlsx", b"PK", "read from .jsonl"),
    ],
)
def test_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(IssuesmithError, match=message):
        list(read_reports(tmp_path / name))


def test_githubs_own_json_without_its_pull_requests(tmp_path):
    issue = {
        "title": "It stalls\ud83d",
        "body": "One, two;\r\nthree",
        "repository": {"name": "desk"},
        "labels": [{"name": "a"}, {"name": "b"}],
    }
    path = tmp_path / "issues.json"
    path.write_text(json.dumps([issue, issue | {"pull_request": {}}], indent=2))
    assert list(read_reports(path)) == [ROW]


def test_short_row_and_pandas_numbers(tmp_path):
    (tmp_path / "a.csv").write_text("id,title,body\n7,It stalls\n")
    write_file(tmp_path / "a.jsonl", [{"id": 7.0, "title": "It stalls", "body": float("nan")}])
    for name in ("a.csv", "a.jsonl"):
        assert list(read_reports(tmp_path / name)) == [
            ReportRow(title="It stalls", body="", number="7")
        ]


def test_jiras_summary_is_a_title_and_not_yet_a_reference(tmp_path):
    path = tmp_path / "jira.csv"
    path.write_text("Summary,Issue key,Description\n[UI] It stalls,DESK-1,One\n")
    assert list(read_reports(path)) == [
        ReportRow(title="[UI] It stalls", body="One", number="DESK-1")
    ]


def test_leading_tags_are_not_part_of_the_reference():
    assert strip_title_tags("🐛 [Bug]: [UI] Feature request: Dark [mode]") == "Dark [mode]"
    assert strip_title_tags("Bugs in the list: two") == "Bugs in the list: two"


def test_prepare_counts_dropped_rows_and_redacts_secrets(tmp_path):
    good, other = build_reports()[:2]
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    rows = [
        good | {"body": f"{good['body']} Mail ann@example.com, token {token}"},
        good | {"number": 900},
        other | {"title": "Stalls"},
        other | {"body": None},
        other | {"body": "Quite different words."},
        other | {"body": f"So: {other['title']}."},
    ]
    prepared = prepare_data([write_file(tmp_path / "a.jsonl", rows)], split="random", seed=0)
    [prepared_row] = [row for rows in prepared.sets.values() for row in rows]
    assert token not in prepared_row.body
    assert "ann@" not in prepared_row.body
    assert list(prepared.dropped.values()) == [1] * 5


def test_held_out_report_never_reaches_training(tmp_path):
    rows = build_reports()
    retitled = rows[1] | {"number": 901, "title": "Renamed", "body": rows[1]["body"].upper()}
    write_file(tmp_path / "train.jsonl", rows)
    write_file(tmp_path / "validation.github.jsonl", rows[:1])
    write_file(tmp_path / "test.github.jsonl", [retitled])
    prepared = prepare_data([tmp_path], split="auto", seed=0)
    assert [row.title for row in prepared.sets["train"]] == [row["title"] for row in rows[2:]]
    assert prepared.dropped == {"also in validation or test": 2}


def test_split_by_project_shares_no_project(tmp_path):
    rows = [row | {"repo": f"acme/p{row['number'] % 12}"} for row in build_reports()]
    sets = prepare_data([write_file(tmp_path / "a.jsonl", rows)], split="auto", seed=1).sets
    projects = [{row.repo for row in rows} for rows in sets.values()]
    assert sorted(map(len, projects)) == [2, 2, 8]
    assert len(set().union(*projects)) == 12


def test_few_large_projects_among_tiny_ones_are_split_at_random(tmp_path):
    rows = [
        row | {"repo": f"acme/p{n if n < 8 else 8 + n % 2}"}
        for n, row in enumerate(build_reports())
    ]
    sets = prepare_data([write_file(tmp_path / "a.jsonl", rows)], split="auto", seed=0).sets
    assert sorted(map(len, sets.values())) == [8, 8, 56]


def test_prepare_rejects_only_held_out_files(tmp_path):
    with pytest.raises(IssuesmithError, match="are held out"):
        prepare_data([write_file(tmp_path / "test.jsonl", build_reports())], split="auto", seed=0)


def test_reports_that_were_trained_on_are_counted(reports_file):
    sets = prepare_data([reports_file], split="auto", seed=0).sets
    assert count_training_overlap(read_reports(reports_file), sets["train"]) == 56
    assert count_training_overlap(sets["test"], sets["train"]) == 0


def test_prepare_only_avoids_torch_and_existing_runs(reports_file, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "issuesmith_cli", "train", "small"]
    command += ["--data", reports_file, "--out", tmp_path, "--prepare-only"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Prepared 8 test, 56 train, 8 validation" in done.stdout
    assert " torch\n" not in done.stderr
    (tmp_path / "adapter_model.safetensors").touch()
    with pytest.raises(IssuesmithError, match="contains a run"):
        prepare_only("small", data=[reports_file], output_directory=tmp_path)


def test_one_project_is_split_at_random(reports_file):
    sets = prepare_data([reports_file], split="auto", seed=0).sets
    assert {name: len(rows) for name, rows in sets.items()} == {
        "train": 56,
        "validation": 8,
        "test": 8,
    }
    with pytest.raises(IssuesmithError, match="split: random"):
        prepare_data([reports_file], split="project", seed=0)


def test_select_samples_interleaves_projects_and_drops_labels(reports_file, chat_tokenizer):
    rows = prepare_data([reports_file], split="random", seed=0).sets["train"]
    body = "The badge turns purple after sync."
    rare = ReportRow(title="", summary="Badge is purple after a sync", body=body, repo="acme/rare")
    invented = ReportRow(title="", summary="Badge is purple in 2.1", body=body, repo="acme/wrong")
    config = SummaryConfig(task="summary", base="", finetune={"batch_size": 1, "learning_rate": 1})
    samples, passed_over = select_samples(
        [*rows, rare, invented], config, chat_tokenizer, max_count=40
    )
    assert {sample.tags.product for sample in samples[:2]} == {"desk", "rare"}
    assert passed_over == {"title: states what the report does not": 1}
    assert 12 <= sum(sample.tags.component == "desktop" for sample in samples) <= 28
