import pytest

from issuesmith.issues.schema import Issue
from issuesmith_features.summaries.edits import quotes_removed_text
from tests.features.summaries.reports import FORM, TITLE, summarize_body


def is_removal(before, after, **options):
    assert before in FORM
    comment = summarize_body(FORM, **options).comment
    return quotes_removed_text(comment, Issue(body=FORM.replace(before, after), title=TITLE))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Initech", "a customer"),
        ("globex", "REDACTED"),
        ("db7.corp.example", "db8.corp.example"),
        ("/srv/exports", "/srv/export"),
        ("1200", "120"),
        ("4.2.0", "4.2.1"),
        ("1. Merge two cells in the first row of any sheet.\n", ""),
        ("Our tenant globex gets a truncated file.", "<!-- Our tenant globex gets a file. -->"),
        (FORM, ""),
    ],
)
def test_removal_of_quoted_text_is_detected(before, after):
    assert is_removal(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("progres", "progress"),
        ("Initech", "Inittech"),
        ("should hold", "must hold"),
        ("the first row", "the **first** row"),
        ("\n", "\r\n"),
        ("Ubuntu 24.04", "Ubuntu 24.04, and also Debian 12"),
        ("so this took us a while to notice", "we noticed late"),
        ('"export.py", line 9', '"a.py", line 1'),
    ],
)
def test_typo_fix_or_unrelated_edit_is_not_removal(before, after):
    assert not is_removal(before, after)


def test_removal_of_name_in_summary_is_detected():
    body = FORM.replace("our customers", "hooli")
    comment = summarize_body(body, line="Workbooks for hooli are mangled overnight").comment
    assert not quotes_removed_text(comment, Issue(body=body, title=TITLE))
    assert quotes_removed_text(comment, Issue(body=FORM, title=TITLE))
