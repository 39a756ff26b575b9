import pytest

from issuesmith_models.template.checks import (
    extract_short_line,
    is_grounded,
    remove_ungrounded_text,
)


@pytest.mark.parametrize(
    "text",
    [
        "A clear description of what you'd expect, e.g. the output.",
        "Do NOT paste secret keys; we can't remove them.",
        "1. Go to '...'",
        "- OS: [e.g. Windows 11]",
        "Which plugin(s) and/or themes do you use?",
    ],
)
def test_ordinary_guidance_is_plain(text):
    assert is_grounded(text, "")


@pytest.mark.parametrize(
    "text",
    [
        "See <|URL|> first.",
        "Ask USER_1.",
        "Which version of webpack do you use?",
        "Flask version:",
        "Which Home Assistant release is this?",
        "Go version:",
        "Read https://example.com/help first.",
        "Look at example.com for more.",
        "Write to team@example.com.",
        "Run `make report` and paste the output.",
        'Run "make report" and paste the output.',
        "Start it with --verbose.",
        "Attach your package.json.",
        "Attach /var/log/messages.",
        "Tell @admin about it.",
        "It is a duplicate of #12.",
        "请描述问题",
    ],
)
def test_what_the_instruction_lacks_is_not_plain(text):
    assert not is_grounded(text, "name: Bug report")


def test_the_instruction_supplies_names_and_commands():
    text = "Run `flask --version` to see which Flask you have."
    assert is_grounded(text, "summary: ask for the output of flask --version")
    assert not is_grounded(text, "summary: a template for Flask")


def test_a_token_is_never_plain_even_if_given():
    assert not is_grounded("<|MASK|>", "title: <|MASK|>")


def test_only_the_offending_sentence_goes():
    text = "<!-- Describe the bug. Ask on Discord first. -->\n- Node version:\n- Browser:"
    assert remove_ungrounded_text(text, "") == "<!-- Describe the bug. -->\n- Browser:"


def test_links_keep_their_words_and_images_go():
    text = "- [ ] I read the [guide](<|URL|>).\n![screen](screen.png)"
    assert remove_ungrounded_text(text, "") == "- [ ] I read the guide."


def test_a_fence_keeps_no_invented_code_and_is_closed():
    assert (
        remove_ungrounded_text("Paste the log:\n```sh\nmake clean", "")
        == "Paste the log:\n```\n```"
    )


def test_a_comment_is_closed_or_dropped_when_empty():
    assert remove_ungrounded_text("<!--\nDescribe the bug.", "") == "<!--\nDescribe the bug. -->"
    assert remove_ungrounded_text("<!--\nSee <|URL|>\n-->", "") == ""


def test_a_repeated_line_stands_once():
    assert remove_ungrounded_text("- Version:\n- Version:\n1.\n2.", "") == "- Version:\n1.\n2."


def test_a_short_line_ends_before_the_first_invention_or_the_cut():
    assert extract_short_line("Paste the log. Use Gist. It helps.", "") == "Paste the log."
    assert (
        extract_short_line("Paste the log. It helps us to", "", is_complete=False)
        == "Paste the log."
    )


def test_a_loop_is_dropped_though_its_list_counts_on():
    looping = "1. Open the page\n2. Click on it\n3. Open the page\n4. Click on it"
    assert remove_ungrounded_text(looping, "") == "1. Open the page\n2. Click on it"
    assert remove_ungrounded_text("1.\n2.\n3.", "") == "1.\n2.\n3."
