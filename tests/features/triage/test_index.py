import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from issuesmith_features.triage import postings
from issuesmith_features.triage.index import IssueIndex
from issuesmith_features.triage.record import IndexRecord
from issuesmith_features.triage.terms import fingerprint_error
from tests.support.triage import build_issue, embed_records, generate_issue, generate_words


def get_scores(index, query):
    order = np.argsort(index.columns["number"])
    return np.stack([index.score_terms(query), index.score_vectors(query)])[:, order]


@pytest.mark.parametrize("fields", [{}, {"closed_at": 5.0, "labels": ("área: ui", "bug")}])
def test_record_survives_serialization(fields):
    [record] = embed_records([build_issue(7, "Export fails", "### OS\nIt stops.", **fields)])
    assert IndexRecord.from_bytes(record.to_bytes()) == record


def test_truncated_or_incompatible_record_is_rejected():
    data = embed_records([generate_issue(1)])[0].to_bytes()
    for damaged in (b"", data[:100], data[:-1], b"\xff" + data[1:]):
        with pytest.raises(ValueError):
            IndexRecord.from_bytes(damaged)


def test_record_contains_no_text():
    body = "### Heading\nThe invoice is lost.\n```\nKeyError: 'customer'\n```"
    data = embed_records([build_issue(1, "Payroll crash", body)])[0].to_bytes().lower()
    assert not any(word in data for word in (b"payrol", b"heading", b"invoic", b"custom"))


def test_error_fingerprint_ignores_directories_addresses_and_numbers():
    expected = fingerprint_error("IOError: /home/a/db.py line 3 at 0x7f01ab: locked")
    assert fingerprint_error(r"IOError: C:\Users\b\db.py line 41 at 0xdead00: locked") == expected
    assert fingerprint_error("IOError: /home/a/db.py line 3 at 0x7f01ab: missing") != expected


def test_updated_index_scores_like_a_new_one(monkeypatch):
    monkeypatch.setattr(postings, "MAX_RECENT_POSTING_COUNT", 50)
    generator, index, expected = random.Random(0), IssueIndex(), {}
    versions = embed_records([generate_issue(seed) for seed in range(1, 9)])
    for _ in range(200):
        number = generator.randrange(20)
        if generator.random() < 0.35:
            index.remove_record(number)
            expected.pop(number, None)
        else:
            expected[number] = replace(generator.choice(versions), number=number)
            index.upsert_records([expected[number]])
    assert {record.number: record for record in index} == expected
    rebuilt = IssueIndex(expected.values())
    for query in versions:
        assert get_scores(index, query) == pytest.approx(get_scores(rebuilt, query), abs=1e-5)


def test_issue_of_100_terms_takes_under_3_kb_in_the_index():
    [record] = embed_records([build_issue(1, generate_words(1, 10), generate_words(2, 500))])
    stored = [replace(record, number=number).to_bytes() for number in range(1000)]
    tracemalloc.start()
    index = IssueIndex(map(IndexRecord.from_bytes, stored))
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size / len(index) < 3000
