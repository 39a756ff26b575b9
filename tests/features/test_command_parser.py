from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from issuesmith_features.command_parser import (
    MAX_ARGUMENTS_LENGTH,
    MAX_COMMENT_LENGTH,
    find_commands,
)
from issuesmith_features.registry import REGISTRY

parse_commands = partial(find_commands, commands=REGISTRY.commands)


@pytest.mark.parametrize(
    "body",
    [
        "/summarize",
        "\ufeff/summarize\r\n",
        "   /Summarize \t",
        "This is getting long.\r\n/summarize\r\nThanks!",
        "> what is this about?\n\n/summarize",
        "```\nlog\n```\n/summarize",
        "<!-- a note -->\n/summarize",
        "/summarize <!-- please -->",
        "/summarize\n-- \nSent from my phone",
        "<blockquote>\n\nold\n\n</blockquote>\n\n/summarize",
        "/summarize\n/summarize",
        "/summarize please",
        "/summarize.",
        "/summarize, por favor",
        "/summarize this thread, thanks!",
        "On 3 May 2026, at 10:02, Ida wrote:\n> Too long\n\n/summarize",
    ],
)
def test_command_at_line_start_is_found(body):
    assert parse_commands(body) == {"summarize": ""}


@pytest.mark.parametrize("command", ["/summarize", "/generate-template"])
@pytest.mark.parametrize(
    "body",
    [
        "> {}",
        "> quoted\n{}",
        "```\n{}\n```",
        "~~~text\r\n{}\r\n~~~",
        "```\n{}",
        "    {}",
        "`{}`",
        "see `this\n{}\nthat`",
        "<!--\n{}\n-->",
        "<!--\n\n{}\n\n-->",
        "text <!--\n{}\n--> more",
        "<pre>\n\n{}\n\n</pre>",
        "text <code>\n{}\n</code>",
        "<blockquote>\n\n{}\n\n</blockquote>",
        "- {}",
        "1. step\n   {}",
        "# {}",
        "Try {}",
        "\\{}",
        "{}s",
        "{}/docs",
        "**{}**",
    ],
)
def test_quoted_or_hidden_command_is_ignored(body, command):
    assert parse_commands(body.format(command)) == {}


def test_sentence_about_command_is_ignored():
    assert parse_commands("/summarize seems broken here") == {}


def test_arguments_are_returned_as_typed():
    typed = r"bug --format markdown ask for `nvidia-smi` &amp; the *GPU* [model] <name> C:\_x"
    assert parse_commands(f"/generate-template  {typed}\nThanks") == {"generate-template": typed}


@pytest.mark.parametrize(
    "body, arguments",
    [
        ("/generate-template remove:\r\n- logs\r\n- `env`.\r\n\r\nThanks", "remove: logs, `env`"),
        ("/generate-template bug\n\n1. drop logs\n2. add GPU\n   - why", "bug, drop logs, add GPU"),
        ("/generate-template\n* [ ] drop logs", "drop logs"),
        ("/generate-template bug\nOther news:\n- a release", "bug"),
    ],
)
def test_list_after_command_extends_arguments(body, arguments):
    assert parse_commands(body) == {"generate-template": arguments}


def test_list_after_summarize_is_ignored():
    assert parse_commands("/summarize\n- thanks") == {"summarize": ""}


def test_two_commands_in_one_comment_are_found():
    assert parse_commands("/generate-template bug\n/summarize\n/generate-template docs") == {
        "generate-template": "bug",
        "summarize": "",
    }


def test_comment_and_argument_lengths_are_limited():
    found = parse_commands("/generate-template " + "x" * 5000)
    assert len(found["generate-template"]) == MAX_ARGUMENTS_LENGTH
    assert parse_commands("/summarize\n" + "x" * MAX_COMMENT_LENGTH) == {}


_PIECES = [
    "/summarize",
    "/generate-template x",
    "\n",
    "\r\n",
    "\r",
    "`",
    "```",
    "<!--",
    "-->",
    "> ",
]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), max_size=12).map("".join))
def test_quoted_or_fenced_text_is_never_a_command(body):
    assert set(parse_commands(body)) <= {"summarize", "generate-template"}
    lines = body.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    assert parse_commands("\n".join(f"> {line}" for line in lines)) == {}
    fence = "~" * 60
    assert parse_commands(f"{fence}\n{body}\n{fence}") == {}
