import pytest

from issuesmith_features.templates.detection.project import detect_project
from tests.support.snapshots import build_snapshot

INTRODUCTION = "# Lantern\n\n" + "It finds dead links.\n\n" * 5
REPOSITORY_URL = "https://github.com/acme/lantern"


def detect_url(category, text, path="README.md"):
    snapshot = build_snapshot({path: INTRODUCTION + text, "GUIDE.md": ""})
    link = detect_project(snapshot).links.get(category)
    return link and link.url


@pytest.mark.parametrize(
    "category, text, expected_url",
    [
        (
            "documentation",
            "See the [docs][1].\n\n[1]: https://lantern.test/a",
            "https://lantern.test/a",
        ),
        ("documentation", "Documentation: <https://lantern.test>", "https://lantern.test"),
        ("documentation", "Read https://docs.lantern.test.", "https://docs.lantern.test"),
        ("documentation", "[User guide](GUIDE.md)", f"{REPOSITORY_URL}/blob/HEAD/GUIDE.md"),
        ("chat", '<a href="https://discord.gg/abc"><img alt="Chat"></a>', "https://discord.gg/abc"),
        ("chat", "[Matrix](https://matrix.to/#/#a:b.test)", "https://matrix.to/#/#a:b.test"),
        ("forum", "[Ask](https://forum.acme.test/)", "https://forum.acme.test/"),
        ("faq", "[FAQ](https://lantern.test/faq)", "https://lantern.test/faq"),
    ],
)
def test_own_help_link_is_detected(category, text, expected_url):
    assert detect_url(category, text) == expected_url


def test_restructuredtext_link_is_detected():
    text = "`Documentation <https://lantern.test/en>`_"
    assert detect_url("documentation", text, "README.rst") == "https://lantern.test/en"


@pytest.mark.parametrize(
    "category, text",
    [
        ("documentation", "See Python's [documentation](https://docs.python.org)."),
        ("documentation", "[Wiki](https://github.com/other/tool/wiki#lantern)"),
        ("documentation", "[Docs](MISSING.md)"),
        ("documentation", "[Docs](https://sam:secret@lantern.test)"),
        ("documentation", "[Docs](<https://lantern.test/a) @sam>)"),
        ("chat", "## Sponsors\n\n[Chat](https://discord.gg/advert)"),
        ("chat", "```\nhttps://discord.gg/example\n```"),
        ("chat", "<!-- https://discord.gg/old -->"),
        ("forum", "https://stackoverflow.com/questions/tagged/python"),
    ],
)
def test_unrelated_or_unsafe_link_is_ignored(category, text):
    assert detect_url(category, text) is None
