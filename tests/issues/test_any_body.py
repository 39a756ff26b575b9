"""Seeded fuzzing of the parser with Markdown fragments."""

from hypothesis import given, settings
from hypothesis import strategies as st

from issuesmith.issues.parser import parse_issue_body

FRAGMENTS = [
    *["\n", "\n\n", "\n\n", "\n### ", "\n> ", "\n- ", "\n1. ", "\n- [x] ", "\n    ", "\n---\n"],
    *["\n```\n", "\n~~~", "`", "**", ":", "|", "\n|-|-|\n", "[", "](", "\\", "{code}", "\n$ "],
    *["<!--", "-->", "<details>", "</details>", "<summary>", "<pre>", "&#0;", "\t", "\u2028"],
    *["Expected behavior", "Steps to reproduce", "Version", "Logs", "_No response_", "1.2.3"],
    *["The export stops. ", "KeyError: 'a'", "Traceback (most recent call last):"],
]
bodies = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(bodies, bodies)
def test_parser_accepts_any_body_with_either_line_ending(body, template):
    report = parse_issue_body(body, templates=[template])
    crlf_report = parse_issue_body(body.replace("\n", "\r\n"), templates=[template])
    assert crlf_report.sections == report.sections
