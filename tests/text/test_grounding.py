import pytest

from issuesmith.text.grounding import find_ungrounded_terms

SOURCE = (
    'On Windows with v3.12.1, `load_sheet()` in src/io.py says "no such sheet" for 250 rows. '
    "It's the same with --dry-run, on a 64 bit GPU."
)


@pytest.mark.parametrize(
    "line",
    [
        "`load_sheet` fails on Windows with 3.12.1",
        'Loading says "No such sheet" in src/io.py',
        "Crash with --dry-run on 64-bit GPUs in 3.12",
        "It's broken and doesn't load",
    ],
)
def test_grounded_line_has_no_ungrounded_terms(line):
    assert find_ungrounded_terms(line, SOURCE) == []


@pytest.mark.parametrize(
    ("line", "ungrounded_term"),
    [
        ("load_sheets_fast fails", "load_sheets_fast"),
        ("It fails with 3.1", "3.1"),
        ("It fails with 12.1", "12.1"),
        ("It fails for 25 rows", "25"),
        ("It fails in src/main.py", "src/main.py"),
        ('It says "sheet not found"', "sheet not found"),
        ("It fails on Linux", "Linux"),
        ("It fails with --force", "--force"),
        ("It fails on the CPU", "CPU"),
    ],
)
def test_term_absent_from_source_is_reported(line, ungrounded_term):
    assert find_ungrounded_terms(line, SOURCE) == [ungrounded_term]
