import pytest


@pytest.mark.parametrize(
    ("body", "marked", "expected"),
    [
        (
            "Hi team, however, the upload does not resume unless the tab stays open.",
            "resume",
            "The upload does not resume unless the tab stays open.",
        ),
        (
            "Thumbnails are cached per user. They outlive a deleted account by weeks.",
            "outlive",
            "Thumbnails are cached per user. They outlive a deleted account by weeks.",
        ),
        (
            "We have two printers. This started with the March firmware on both of them.",
            "started",
            "This started with the March firmware on both of them.",
        ),
        (
            "The importer must either:\n\n- skip unknown columns quietly, or\n- reject the file",
            "skip unknown",
            "The importer must either: skip unknown columns quietly, or reject the file.",
        ),
        (
            "When I run\n\n```\nkiln fire --dry\n```\n\nthe oven heats up anyway.",
            "heats",
            "When I run `kiln fire --dry` the oven heats up anyway.",
        ),
        (
            "Saving a rotated scan aborts with the following output:\n\n```\none\ntwo\n```",
            "rotated",
            "Saving a rotated scan aborts.",
        ),
        (
            "### Expected behavior\n\nThe draft survives a browser restart.",
            "draft",
            "Expected: The draft survives a browser restart.",
        ),
        ("The table below lists every slow query we found.", "table", ""),
        ("```\none\ntwo\n```\n\nThese rows never reach the archive table.", "rows", ""),
        ("The manual promises\n\n> Uploads always resume: \n\nNo luck.", "Uploads", ""),
    ],
    ids=[
        "greeting",
        "antecedent",
        "topic-reference",
        "either-or",
        "inline-code",
        "pointer",
        "expectation",
        "unresolvable",
        "antecedent-is-code",
        "quotation",
    ],
)
def test_summary_reads_alone(decode, body, marked, expected):
    assert decode(body, summary=[marked]).summary == expected


def test_restatement_of_the_title_is_not_worth_a_comment(decode):
    selection = decode(
        "The sidebar flickers when scrolling.",
        title="Sidebar flickers on scroll",
        summary=["sidebar"],
    )
    assert (selection.sentences, selection.is_worth_comment) == ((), False)


def test_other_language_gets_its_first_sentences(decode):
    body = "Der Export bricht bei leeren Zellen ab. Es entsteht keine Datei. Vielen Dank an alle."
    selection = decode(body, summary=["Dank"], in_english=False)
    assert selection.summary == "Der Export bricht bei leeren Zellen ab. Es entsteht keine Datei."


@pytest.mark.parametrize(
    ("body", "error", "expected"),
    [
        ("```\nE   KeyError: 'glaze'\n```", {"KeyError": 0.9}, "KeyError: 'glaze'"),
        ("```\nKeyError: 'glaze'\n```", {"KeyError": 0.2}, None),
        ('I only get "shelf 4 is not mounted" there.', {"shelf": 0.9}, "shelf 4 is not mounted"),
        ("I think it fails because of some lock.", {"lock": 0.9}, None),
        (
            "```\nValidation failed:\nport is 0\n```",
            {"failed": 0.9},
            "Validation failed: port is 0",
        ),
        (
            "```\nheader kiln.h is absent\nmake exited with code 2\n```",
            {"header": 0.2, "make": 0.7},
            "header kiln.h is absent",
        ),
    ],
    ids=["prefix", "unlikely", "quoted", "narrated", "next-line", "exit-status"],
)
def test_error_line(decode, body, error, expected):
    assert decode(body, error=error).error_line == expected


def test_unnamed_version_is_not_a_release_of_other_software(decode):
    body = "```\nVersion: 3.2.1\nPython: 3.13.1\n```"
    selection = decode(body, failing=["3.2.1", "Python", "3.13.1"], repo="example/kiln")
    assert selection.failing_versions == ("version 3.2.1", "Python 3.13.1")


def test_target_of_an_upgrade_is_a_failing_version(decode):
    selection = decode("We moved from 2.3.9 to 2.4.0.", failing=["2.3.9", "2.4.0"])
    assert selection.failing_versions == ("version 2.4.0",)


def test_versions_take_their_names_from_the_line_or_the_heading(decode):
    body = "### Kiln version\n\n2.4.0\n\n### System\n\nPython version: 3.13.1 on Fedora"
    selection = decode(body, failing=["Kiln", "2.4.0", "Python", "3.13.1", "Fedora"])
    assert selection.failing_versions == ("Kiln 2.4.0", "Python 3.13.1", "Fedora")


@pytest.mark.parametrize(
    ("body", "working"),
    [
        ("We migrated from 2.3.9. Broken in 2.4.0.", ["2.3.9"]),
        ("2.4.0\n\n### Last working\n\n2.3.9", []),
        ("It works on 2.3.9 but does not work on 2.4.0.", []),
        ("We run 2.4.0. Reverting to 2.3.9 cures it.", []),
        ("The crash does not occur with 2.3.9; 2.4.0 has it.", []),
    ],
    ids=["tagged", "form-field", "contrast", "downgrade", "absent-fault"],
)
def test_working_version_is_never_a_failing_one(decode, body, working):
    selection = decode(body, failing=["2.4.0", "2.3.9"], working=working)
    assert selection.failing_versions == ("version 2.4.0",)
    assert selection.last_working_version == "2.3.9"


@pytest.mark.parametrize(
    "sentence",
    [
        "Reverting to 2.3.9 did not help.",
        "It no longer works in 2.3.9.",
        "It worked before 2.3.9.",
        "It hangs, going back to 2.3.9.",
    ],
)
def test_failing_version_is_not_called_working(decode, sentence):
    selection = decode(f"We run 2.4.0. {sentence}", failing=["2.4.0", "2.3.9"])
    assert selection.last_working_version is None


@pytest.mark.parametrize(
    "text",
    [
        "```\nwarning: bootstrap path not set with -source 1.6\n```",
        "```\nScalar a = 1.6;\n```",
        "The driver version installed is 1.6",
        "Server [e.g. 1.6]: unknown",
        "It has been fixed in 1.6.",
        "The model is using 1.6 GiB.",
    ],
    ids=["log", "source-code", "other-software", "example", "fix-release", "quantity"],
)
def test_unrelated_number_is_not_a_failing_version(decode, text):
    selection = decode(f"The export stops halfway.\n\n{text}", failing=["1.6"])
    assert not any("1.6" in version for version in selection.failing_versions)


def test_sentence_after_a_stated_expectation_is_not_labelled_expected(decode):
    body = (
        "### Expected behavior\n\nIt should run all trials. "
        "The first trials succeed and every later trial fails."
    )
    assert decode(body, summary=["every later trial"]).sentences == ()


def test_shell_command_is_not_an_error_line(decode):
    body = "It returns nothing.\n\n```\ncurl -H Accept:application/json http://localhost/rack\n```"
    assert decode(body, error={"curl": 0.9}).error_line is None
