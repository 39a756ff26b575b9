import pytest

from issuesmith_models.summary.reranking import compute_penalty, find_copied_background
from tests.models.sources import source_of

EXCERPT = (
    "The exporter writes page numbers. The sidebar is blue. I like it. "
    "With `numbers=False` the footer still shows the numbers, and the PDF won't open."
)


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("Footer still shows page numbers with `numbers=False`", 0),
        ("PDF does not open with `numbers=False`", 0),
        ("Add an option to hide page numbers", 0),
        ("How can I hide page numbers?", 0),
        ("The exporter writes page numbers", 1),
        ("The exporter writes page numbers?", 2),
        ("My footer still shows the numbers", 1),
        ("When the footer still shows the numbers", 1),
        ("When the footer still shows the numbers, and the PDF fails", 1),
        ("pdf.errors.OpenError: footer", 1),
        ("Footer does not show the numbers", 2),
        ("Blue sidebar crashes", 2),
    ],
)
def test_candidate_penalties(line, count):
    assert compute_penalty(line, source_of(EXCERPT)) == count


def test_expected_behavior_may_be_negated():
    source = source_of("After saving the dialog is open. It should close.")
    assert compute_penalty("Dialog does not close after saving", source) == 0
    assert compute_penalty("Dialog closes after saving", source) == 1


@pytest.mark.parametrize(
    ("line", "excerpt", "sentence"),
    [
        ("Exporter writes page numbers", EXCERPT, "The exporter writes page numbers."),
        ("Exporter should write page numbers", EXCERPT, None),
        ("Page numbers in the footer of a PDF", EXCERPT, None),
        ("Exporter writes page numbers", "It crashes. The exporter writes page numbers.", None),
    ],
)
def test_background_is_a_copied_sentence_that_leads_up_to_the_trouble(line, excerpt, sentence):
    assert find_copied_background(line, source_of(excerpt)) == sentence
