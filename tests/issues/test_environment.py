import pytest

from issuesmith.issues.environment import extract_environment, find_last_working_version
from issuesmith.issues.parser import parse_issue_body

PACKAGE_LIST = "\n".join(f"lib{letter}: 1.{number}.0" for number, letter in enumerate("abcdefg"))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("### Widget version\n\n2.1.0\n\n### OS\n\nUbuntu 24.04", ("Widget 2.1.0", "Ubuntu 24.04")),
        ("### What version are you using?\n\nv2.1", ("version v2.1",)),
        (
            "- OS: macOS Sonoma 14.2\n- Python version: 3.12.1",
            ("Python 3.12.1", "macOS Sonoma 14.2"),
        ),
        (
            f"## Environment\n```\n{PACKAGE_LIST}\nwidget: 2.1.0\nnode: v20.1.0\n```",
            ("widget 2.1.0", "node v20.1.0"),
        ),
        ("I am using widget 2.1.0 on Windows 11.", ("widget 2.1.0", "Windows 11")),
        ("We run version 1.14.2 on Debian 12.", ("version 1.14.2", "Debian 12")),
        ("I'm on 2.0.1, using router 5.1.0.", ("version 2.0.1", "router 5.1.0")),
        ("Expected: a saved file.\n\nI am using widget 2.1.0.", ("widget 2.1.0",)),
        ("### Browser\n\nFirefox 128", ("Firefox 128",)),
        ("Customers are charged 2.40 too much on an order.", ()),
        ("It works fine with widget 2.0.0 on Linux.", ()),
        ("It takes about 2.5 seconds with 1.5 GB of rows.", ()),
        ("### Environment\n\n- CUDA version: not installed", ()),
        (
            "## Setup\n| Widget | Node |\n|-|-|\n| 2.1.0 | 20.1.0 |",
            ("Widget 2.1.0", "Node 20.1.0"),
        ),
        (
            "## Setup\n<table><tr><th>Name</th><th>Version</th></tr>\n"
            "<tr><td><b>Widget</b></td><td>2.1.0</td></tr></table>",
            ("Widget 2.1.0",),
        ),
        (
            "```\n  Binaries:\n    npm: 9.1.0\n  npmPackages:\n    grid: ~2.0.0 => 2.0.7\n```",
            ("grid 2.0.7",),
        ),
        ("### Which version of Widget Pro has this problem?\n\n2.1.0", ("Widget Pro 2.1.0",)),
        (
            "- **Widget version:**\n  - 2.1.0\n- **OS:**\n  - Debian 12",
            ("Widget 2.1.0", "Debian 12"),
        ),
        ("### 환경\n\n버전：2.1.0", ("version 2.1.0",)),
    ],
)
def test_environment_lists_versions_and_platform(body, expected):
    assert extract_environment(parse_issue_body(body), "acme/widget") == expected


@pytest.mark.parametrize(
    "text",
    [
        "### What was the last version that worked?\n\n2.0.4",
        "### Setup\n\nLast known good version: 2.0.4",
        "### Did this work in an earlier release?\n\nYes, in 2.0.4",
        "It worked fine in 2.0.4, but 2.1.0 drops the header.",
        "It fails on 2.1.0 and works on 2.0.4.",
        "2.0.3 is fine. 2.0.4 works too.",
        "The header does not disappear. This does not happen with 2.0.4.",
        "It broke when we upgraded from 2.0.4 to 2.1.0.",
        "Rolling back to 2.0.4 restores the header.",
    ],
)
def test_working_version_is_separate_from_environment(text):
    report = parse_issue_body(f"{text}\n\n### Version\n\n2.1.0")
    assert find_last_working_version(report) == "2.0.4"
    assert extract_environment(report, "acme/widget") == ("version 2.1.0",)


@pytest.mark.parametrize(
    "body",
    [
        "It does not work in 2.0.4.",
        "It never worked in 2.0.4.",
        "It stopped working in 2.0.4.",
        "2.0.4 no longer works.",
        "Downgrading to 2.0.4 did not help.",
        "I upgraded from 2.0.4 to 2.1.0, but it still fails.",
        "Updating from 2.0.4 to 2.1.0 fixed it.",
        "I switched from 2.1.0 to 2.0.4.",
        "Can you confirm that it works in 2.0.4?",
        "It works on Ubuntu 22.04.",
        "It works with 2.1.0 on my laptop.\n\n### Version\n\n2.1.0",
        "### Last working version\n\nNever worked, even 2.0.4",
    ],
)
def test_last_working_version_is_none_without_evidence(body):
    assert find_last_working_version(parse_issue_body(body)) is None


@pytest.mark.parametrize(
    "body",
    [
        "### Which versions are affected? Did this work in previous versions?\n\n16.3.1",
        "It worked with Java 7.1 until today.",
        "It does not load the drivers, going back to 0.5.8.",
    ],
)
def test_affected_version_is_not_the_last_working_one(body):
    assert find_last_working_version(parse_issue_body(body)) is None


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("### If self-hosted\n\n- Server Version [e.g. 1.0.1]: 1.9.0", ("Server 1.9.0",)),
        ("### Environment\n\n- CUDA Driver Version / Runtime Version: 11.5", ("CUDA 11.5",)),
    ],
)
def test_long_label_names_its_software(body, expected):
    assert extract_environment(parse_issue_body(body), "acme/widget") == expected
