from dataclasses import replace

import numpy as np
import pytest

from issuesmith.settings import load_settings
from issuesmith_features.triage.duplicates import (
    calibrate_threshold,
    find_cited_numbers,
    load_duplicate_model,
)
from issuesmith_features.triage.pipeline import RepositoryTriage, replay_tracker
from issuesmith_models.embedding import load_embedder
from tests.support.triage import DAY, WordEmbedder, build_issue, embed_records, generate_issue

EXPORT_BODY = (
    "When I export a notebook that contains a table to PDF, the progress dialog freezes at "
    "ninety percent and the file on disk is empty. Notebooks without tables export correctly."
)
UNRELATED = [
    ("Add a dark theme", "The white editor background hurts my eyes at night. Offer a dark one."),
    ("Sync loses tags", "Tags that I add on the phone are missing on the laptop after a sync."),
]
FORM = (
    "### Checklist\n\n- [x] I searched the existing issues\n\n### What happened?\n\n{}\n\n"
    "### Version\n\n4.2.0\n\n### Operating system\n\nUbuntu 24.04\n\n### Logs\n\n_No response_"
)
SKELETON = (
    "Part of the toolkit migration. Rewrite {} with the new layout primitives, update its "
    "snapshot tests, and delete the legacy stylesheet."
)


@pytest.fixture(scope="module", params=["words", pytest.param("encoder", marks=pytest.mark.model)])
def embedder(request):
    return WordEmbedder() if request.param == "words" else load_embedder(load_settings())


def replay_hints(embedder, texts):
    issues = [build_issue(number, *text) for number, text in enumerate(texts, 1)]
    return {r.number: r.duplicates for r in replay_tracker(issues, embedder) if r.duplicates}


@pytest.mark.parametrize(
    "title", ["PDF export freezes", "Help", "Cannot save my notes", "PDF export is broken"]
)
def test_refiled_body_is_a_duplicate_in_a_repository_of_three(embedder, title):
    refiled = (title, EXPORT_BODY.replace(". ", ".\r\n"))
    texts = [("PDF export freezes", EXPORT_BODY), UNRELATED[0], refiled]
    assert replay_hints(embedder, texts) == {3: [1]}


@pytest.mark.model
def test_paraphrase_is_a_duplicate_in_a_small_repository():
    paraphrase = (
        "Export to PDF freezes if the notebook has a table",
        "The export dialog never finishes and leaves an empty PDF. It works without the table.",
    )
    texts = [("PDF export freezes on tables", EXPORT_BODY), *UNRELATED, paraphrase]
    assert replay_hints(load_embedder(load_settings()), texts) == {4: [1]}


@pytest.mark.parametrize("skeleton", [SKELETON, SKELETON.format("the component"), ""])
def test_sub_tasks_are_not_duplicates(embedder, skeleton):
    names = ["Slider", "DatePicker", "ColorPicker", "Tooltip", "Tooltip group", "Step 1", "Step 2"]
    texts = [(f"[Migration] Port {name}", skeleton.format(name)) for name in names]
    assert replay_hints(embedder, texts) == {}


def test_shared_form_headings_are_not_duplicates(embedder):
    texts = [*UNRELATED, ("PDF export freezes", EXPORT_BODY), ("Login loops", ""), ("Typo", "")]
    filled = [(title, FORM.format(body or "_No response_")) for title, body in texts]
    assert replay_hints(embedder, filled) == {}


@pytest.mark.parametrize("step", [1, -1])
def test_three_words_from_a_long_issue_are_not_a_duplicate(embedder, step):
    texts = [("PDF export freezes on tables", EXPORT_BODY), ("Notebook export dialog", "")]
    assert replay_hints(embedder, texts[::step]) == {}


def test_empty_issues_are_not_duplicates(embedder):
    assert replay_hints(embedder, [("Bug", ""), ("Bug", ""), ("", "")]) == {}


def test_cited_issue_is_a_candidate_but_no_hint():
    issues = [
        build_issue(1, "PDF export freezes", EXPORT_BODY),
        build_issue(2, "PDF export freezes, as in #1", EXPORT_BODY),
    ]
    _, result = replay_tracker(issues, WordEmbedder())
    assert (result.candidates, result.duplicates) == ([1], [])


def test_citations_of_other_repositories_do_not_count():
    text = "#1, GH-2, a/b#3, https://example.com/a/b/issues/4, c/d#5, xa/b#6, page#7, &#8;"
    assert find_cited_numbers(text, "a/b") == {1, 2, 3, 4}


def test_search_ignores_later_issues_and_later_closings():
    records = embed_records([generate_issue(number) for number in range(1, 12)])
    query = replace(records[2], number=6, created_at=6 * DAY)
    matches = RepositoryTriage(records).find_duplicates(query).matches
    assert sorted(match.number for match in matches) == [1, 2, 3, 4, 5]
    closed_later = [replace(record, closed_at=20 * DAY) for record in records]
    assert RepositoryTriage(closed_later).find_duplicates(query).matches == matches


def test_open_issue_outranks_an_identical_closed_one():
    first, second, query = embed_records(
        [build_issue(n, "Export", EXPORT_BODY) for n in (1, 2, 90)]
    )
    triage = RepositoryTriage([first, replace(second, closed_at=3 * DAY)])
    assert [match.number for match in triage.find_duplicates(query).matches] == [1, 2]


def test_threshold_rises_with_the_repository_s_confidences():
    model = load_duplicate_model()
    between = (model.min_threshold + model.max_threshold) / 2
    thresholds = [calibrate_threshold(np.full(100, value), model) for value in (0, between, 1)]
    assert thresholds == [model.min_threshold, between, model.max_threshold]
    assert calibrate_threshold(np.ones(3), model) == model.min_threshold
