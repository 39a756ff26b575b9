import pytest

from issuesmith.github.markers import has_marker, parse_marker
from issuesmith.issues.schema import Author, IssueComment
from issuesmith_features.summaries.edits import parse_lines
from issuesmith_features.summaries.render import FOOTER, RETITLE_HINT
from issuesmith_features.summaries.spec import SummaryOptions
from tests.features.summaries.reports import FORM, LINE, WITHOUT_VERSION, summarize_body

OPENING = (
    "We send our customers a workbook every night, and since last week some of those files are "
    "useless."
)
SPECIFIC_TITLE = "Workbook export writes partial files"
BACKGROUND = (
    "Our team keeps its accounts in one large workbook, with a sheet for each month of the year. "
    "Several people edit it during the day, and a scheduled task hands it to the auditors. "
    "The sheets are mostly plain numbers, with a few charts and a shared header row on top. "
)


def test_comment_for_form_has_all_parts():
    assert summarize_body(FORM).comment.splitlines()[1:] == [
        f"**Summary:** {OPENING}",
        "",
        "- **Observed:** The progres bar freezes at 40 percent for Initech. "
        "Our tenant globex gets a truncated file.",
        "- **Error:** `AttributeError: 'MergedCell' object is read-only`",
        "- **Expected:** The file should hold all 1200 rows of the ledger.",
        "- **Steps:** Merge two cells in the first row of any sheet → "
        "Run `widget export --all` against db7.corp.example → Open the file in /srv/exports",
        "- **Environment:** Widget 4.2.0 · Ubuntu 24.04",
        f"- **Suggested title:** {LINE}{RETITLE_HINT}",
        "",
        FOOTER,
    ]


def test_free_text_is_classified_by_role():
    comment = summarize_body(
        f"Hi team, thanks for this tool! {BACKGROUND}"
        "When I export the totals, the dialog freezes and no file is written. "
        "I think the cache is to blame. The dialog should close and show the saved path.\n\n"
        "1. Open the workbook\n2. Select the totals sheet\n3. Click Export"
    ).comment
    assert "**Observed:** When I export the totals, the dialog freezes" in comment
    assert "**Expected:** The dialog should close and show the saved path." in comment
    assert "**Steps:** Open the workbook → Select the totals sheet → Click Export" in comment
    assert "cache" not in comment


@pytest.mark.parametrize(
    "remark",
    [
        "However, the export of the totals sheet is correct.",
        "It looks like the export error is caused by the cache.",
        "EDIT: I updated the export tool, and the error still persists.",
        "Why does the export not finish?",
    ],
)
def test_observed_excludes_side_remark(remark):
    assert "Observed" not in summarize_body(f"{BACKGROUND * 2}\n\n{remark}").comment


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (
            "I expected such sheets to be exported too, perhaps last.",
            "**Expected:** I expected such sheets to be exported too, perhaps last.",
        ),
        (
            "To see it:\n\n1. Put a chart in a sheet.\n2. Run `widget all`.\n\n```\na\nb\nc\n```",
            "**Steps:** Put a chart in a sheet → Run `widget all`\n",
        ),
        (
            "What I did:\n\n- open the workbook\n- press the export key",
            "**Steps:** open the workbook → press the export key\n",
        ),
        (
            "To reproduce, merge two cells and export the sheet.",
            "**Steps:** merge two cells and export the sheet\n",
        ),
        (
            "Some sheets hold a chart. In that case the export fails and no file is written.",
            "**Observed:** Some sheets hold a chart. In that case the export fails",
        ),
        (
            "I gave the sheet a number. The export doesn't show the number.",
            "**Observed:** I gave the sheet a number. The export doesn't show",
        ),
        ("### Actual\n\nHowever, the totals row is blank.", "**Observed:** The totals row"),
        ("### Actual\n\nBut xlsxtool leaves the row blank.", "**Observed:** xlsxtool leaves"),
        ("Expected: a row of totals.\n\nI am using a laptop.", "**Expected:** a row of totals.\n"),
    ],
)
def test_quotations_include_required_context(text, line):
    assert line in summarize_body(f"{BACKGROUND * 2}\n\n{text}").comment


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("### Expected behavior\n\nThe function succeeds", "Expected"),
        ("What I tried:\n\n1. Restart the laptop\n2. Install the tool again", "Steps"),
        (f"{BACKGROUND.replace('. ', '; ')}ok. In that case the export fails badly.", "Observed"),
    ],
)
def test_uninformative_or_misleading_part_is_omitted(text, label):
    assert label not in summarize_body(f"{BACKGROUND * 2}\n\n{text}").comment


def test_shortened_sentence_keeps_contrast_clause():
    sentence = (
        f"The export works {'on yet another of our machines and ' * 9}but hangs on the server."
    )
    assert (
        "but hangs on the server."
        in summarize_body(f"### Actual\n\n{sentence}", is_command=True).comment
    )


def test_only_configured_parts_are_shown():
    comment = summarize_body(FORM, options=SummaryOptions(parts=["error"])).comment
    assert comment.count("**") == 2
    assert "**Error:**" in comment


def test_version_is_not_missing_once_supplied():
    assert "**Not found:** version\n" in summarize_body(WITHOUT_VERSION).comment
    for supplied in ("Version: 4.2.0", "This is on the latest release.", "At commit 3fa9c21."):
        assert "Not found" not in summarize_body(f"{WITHOUT_VERSION}\n{supplied}").comment


def test_template_text_does_not_supply_missing_info():
    body = (
        f"### Describe the bug\n\n{BACKGROUND * 2}\n\n### Steps to reproduce\n\n_No response_\n\n"
        "### Screenshots\n\n_No response_\n\n### Version\n\n_No response_\n\n### OS\n\nmacOS 14.3"
        "\n\n### Terms\n\n- [x] I follow the [rules](https://example.com/rules/2.1)"
    )
    assert "**Not found:** steps to reproduce, version\n" in summarize_body(body).comment


def test_traceback_alone_lacks_steps_and_version():
    frames = '  File "export.py", line 9, in write\n    write(cell)\n' * 9
    body = f"```\nTraceback (most recent call last):\n{frames}KeyError: 'A1'\n```"
    assert "**Not found:** steps to reproduce, version" in summarize_body(body, line=None).comment


@pytest.mark.parametrize(
    "issue",
    [
        {"labels": ("enhancement",)},
        {"labels": ("type: question",)},
        {"selection": {"issue_type": "feature"}, "title": "[Bug] Add a guide to merged cells"},
        {"selection": {"issue_type": "question"}, "labels": ("bug",)},
        {"selection": {"type_confidence": 0.5}},
        {"selection": {"failing_versions": ("widget 4",)}},
        {"title": "[Feature request] Export merged cells"},
    ],
)
def test_missing_info_skips_features_and_questions(issue):
    assert "Not found" not in summarize_body(WITHOUT_VERSION, **issue).comment


def test_missing_info_skips_report_with_image():
    assert "Not found" not in summarize_body(f"{WITHOUT_VERSION}\n![about](about.png)").comment


def test_thread_quotations_have_logins_without_mentions():
    thread = [
        IssueComment("Same here on a new laptop.", Author("al")),
        IssueComment("As a workaround, unmerge the header cells first.", Author("ann")),
        IssueComment("This should be fixed by #12.", Author("cal")),
        IssueComment(
            "@ann the patch ships with the next release.", Author("mia", is_maintainer=True)
        ),
    ]
    comment = summarize_body(FORM, is_command=True, thread=thread).comment
    assert "**Outcome (mia):** “@\u200bann the patch ships" in comment
    assert "**Reported workaround (ann):** “As a workaround, unmerge" in comment
    assert "**Linked fix (cal):** “This should be fixed by #\u200b12.”" in comment
    assert parse_marker(comment).shows_thread
    assert not parse_marker(summarize_body(FORM).comment).shows_thread


def test_has_marker_requires_marker_at_start():
    comment = summarize_body(FORM).comment
    assert has_marker(comment)
    assert has_marker(comment.replace("v1", "v2 more=1"))
    assert not has_marker(f"> {comment}")
    assert not has_marker(f"Look: {comment}")


def test_default_parts_omit_observed_expected_and_steps():
    comment = summarize_body(FORM, options=SummaryOptions(), title=SPECIFIC_TITLE).comment
    assert [label for label, _ in parse_lines(comment)] == ["Summary", "Error", "Environment"]


def test_selected_sentence_is_not_repeated_as_observed():
    sentence = "The progres bar freezes at 40 percent for Initech."
    assert summarize_body(FORM, selection={"sentences": (sentence,)}).comment.count("freezes") == 1


def test_long_summary_is_never_shortened():
    sentence = f"The export works {'on yet another of our machines and ' * 9}fails unless idle."
    assert f"**Summary:** {sentence}\n" in summarize_body(sentence, is_command=True).comment


@pytest.mark.parametrize("is_command", [False, True])
def test_long_report_that_adds_nothing_gets_comment_only_on_command(is_command):
    result = summarize_body(
        f"{BACKGROUND * 4}\n\nVersion: 4.2.0",
        title=SPECIFIC_TITLE,
        options=SummaryOptions(),
        selection={"adds_to_title": False, "issue_type": "other"},
        is_command=is_command,
    )
    assert result.skipped == (None if is_command else "nothing_to_add")


def test_working_version_is_shown_apart_from_environment():
    body = f"{BACKGROUND * 2}\n\nIt works in widget 3.1.6, but fails in widget 3.2.1."
    selection = {"failing_versions": ("widget 3.1.6", "widget 3.2.1")}
    lines = dict(parse_lines(summarize_body(body, selection=selection).comment))
    assert (lines["Environment"], lines["Last working version"]) == ("widget 3.2.1", "3.1.6")


def test_selected_exit_code_yields_to_known_error():
    body = f"{BACKGROUND * 2}\n\n```\nKeyError: 'A1'\nProcess completed with exit code 1\n```"
    selection = {"error_line": "Process completed with exit code 1"}
    assert "**Error:** `KeyError: 'A1'`" in summarize_body(body, selection=selection).comment


def test_non_english_report_gets_no_generated_title():
    description = "导出的时候程序卡住了。" * 40
    body = f"### 问题描述\n\n{description}\n\n```\nKeyError: 'A1'\n```\n\n### 版本\n\n4.2.0"
    result = summarize_body(body, line="Export hangs")
    assert result.suggested_title is None
    assert parse_lines(result.comment) == [
        ("Summary", "导出的时候程序卡住了。"),
        ("Error", "`KeyError: 'A1'`"),
        ("Environment", "version 4.2.0"),
    ]
