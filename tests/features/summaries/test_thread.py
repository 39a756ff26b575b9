import pytest

from issuesmith.issues.schema import Author, Issue, IssueComment
from issuesmith_features.summaries.edits import quotes_removed_reply
from issuesmith_features.summaries.thread import extract_thread_updates
from tests.features.summaries.reports import FORM, summarize_body

MAINTAINER, REPORTER, USER = Author("mia", is_maintainer=True), Author("ann"), Author("cal")
CONFIRMATIONS = [IssueComment("Same here on a new laptop.", Author(name)) for name in ("al", "bo")]
REQUEST = IssueComment("Could you upload a workbook that triggers it?", MAINTAINER)
RELEASE = IssueComment("We shipped the fix in 5.3.1.", MAINTAINER)


def summarize_thread(*replies, closed=False, is_bug=True):
    issue = Issue(body=FORM, author=REPORTER, closed=closed)
    quotations = extract_thread_updates(issue, [*CONFIRMATIONS, *replies], is_bug=is_bug)
    return [(quotation.label, quotation.speaker, quotation.text) for quotation in quotations]


def test_outcome_precedes_cause_and_workaround():
    cause = "This is caused by the writer skipping merged header cells."
    workaround = "As a workaround, unmerge the header cells first."
    assert summarize_thread(
        IssueComment(f"Hi all! {workaround}", USER),
        IssueComment(f"> {workaround}\n\nThanks!", REPORTER),
        IssueComment(cause, MAINTAINER),
        RELEASE,
        IssueComment("Enjoy the weekend, everyone.", MAINTAINER),
        IssueComment("/summarize", MAINTAINER),
        IssueComment("Fixed by #99, closing as stale.", Author("stale[bot]", is_bot=True)),
        closed=True,
    ) == [
        ("Outcome", "mia", RELEASE.body),
        ("Reported cause", "mia", cause),
        ("Reported workaround", "cal", workaround),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "Is there a workaround for the merged header cells?",
        "The workaround is not helping with merged header cells.",
        "Was this fixed by #12?",
        "This wasn't fixed by #12.",
        "I hope it is fixed in 5.4.",
        "We will close this once 5.4 is released.",
        "Merged cells are a pain to deal with.",
    ],
)
@pytest.mark.parametrize("closed", [False, True])
def test_question_negation_or_remark_is_not_quoted(body, closed):
    assert summarize_thread(IssueComment(body, USER), closed=closed) == []


def test_recurrence_replaces_earlier_outcome():
    recurrence = IssueComment("It still crashes on 5.3.1 for me.", REPORTER)
    assert summarize_thread(RELEASE, recurrence) == [("Still occurs", "ann", recurrence.body)]


def test_proposed_fix_keeps_its_link():
    reply = IssueComment("I opened [a PR](https://example.com/a/b/pull/7) to fix this.", USER)
    assert summarize_thread(reply) == [
        ("Linked fix", "cal", "I opened a PR https://example.com/a/b/pull/7 to fix this.")
    ]


def test_workaround_includes_its_command():
    reply = IssueComment("As a workaround, run this first:\n```\nwidget unmerge\n```", USER)
    assert summarize_thread(reply)[0][2] == "As a workaround, run this first: `widget unmerge`"
    assert summarize_thread(reply, is_bug=False) == []


@pytest.mark.parametrize(
    ("previous_author", "label"),
    [(REPORTER, "Waiting for the reporter"), (USER, "Waiting for a reply")],
)
def test_request_is_addressed_to_previous_speaker(previous_author, label):
    reply = IssueComment("Mine has three sheets.", previous_author)
    assert summarize_thread(reply, REQUEST) == [(label, "asked by mia", REQUEST.body)]


def test_request_ends_with_reply_or_closing():
    assert summarize_thread(REQUEST, IssueComment("Here is mine.", REPORTER)) == []
    assert summarize_thread(REQUEST, closed=True) == []


def test_deletion_of_quoted_request_is_detected():
    thread = [*CONFIRMATIONS, REQUEST]
    comment = summarize_body(FORM, is_command=True, thread=thread).comment
    assert not quotes_removed_reply(comment, thread)
    assert quotes_removed_reply(comment, CONFIRMATIONS)


def test_short_thread_has_no_quotations():
    assert extract_thread_updates(Issue(body=FORM), [CONFIRMATIONS[0], RELEASE], is_bug=True) == []
