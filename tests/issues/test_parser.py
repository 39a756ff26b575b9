import pytest

from issuesmith.issues.language import is_english
from issuesmith.issues.parser import parse_issue_body

FORM = """\
name: Bug
description: Something is wrong
body:
  - type: textarea
    attributes:
      label: What happened?
      value: |
        Please replace this line with your own story.
  - type: dropdown
    attributes:
      label: Operating system
      options: [Windows, Linux]
"""


def parse_outline(body, **options):
    sections = parse_issue_body(body, **options).sections
    return [(s.topic, [block.text for block in s.blocks]) for s in sections]


def parse_block_kinds(body):
    return [block.kind for block in parse_issue_body(body).get_blocks()]


@pytest.mark.parametrize(
    "body",
    [
        "",
        "### Logs\n\n_No response_",
        "<!-- Describe it.\n\nBe brief. -->",
        "- [x] I have searched the issues\n- [ ] I can help",
        "![shot](https://example.com/a.png)\n\n<img src='a.png' width=3>",
        "**Describe the bug**\nA clear and concise description of what the bug is.\n\n"
        "**To Reproduce**\nSteps to reproduce the behavior:\n1. Go to '...'\n2. Click on '....'\n"
        "3. Scroll down to '....'\n4. See error\n\n**Desktop (please complete the following "
        "information):**\n - OS: [e.g. iOS]\n - Version [e.g. 22]",
        "### Are you willing to submit a PR?\n\nYes, gladly",
        "[Describe what you saw]\n\\[x \\] Yes, I can help",
        "### Logs\n\n```shell\n\n```",
    ],
)
def test_template_text_is_dropped(body):
    assert parse_outline(body) == []


@pytest.mark.parametrize(
    "heading",
    [
        "### Expected behavior\n",
        "Expected behaviour\n---\n",
        "**Expected behavior**\n",
        "**Expected:** ",
        "Expected result:\n",
        "EXPECTED: ",
        "What did you expect to see?\n",
        "h3. Expected\n",
        "## 🤔 Expected Behavior\n",
    ],
)
def test_heading_is_parsed_in_each_style(heading):
    assert parse_outline(f"It hangs.\n\n{heading}A saved file.") == [
        ("description", ["It hangs."]),
        ("expected", ["A saved file."]),
    ]


def test_sentence_before_colon_is_not_heading():
    assert parse_outline("I expected the following:\n\nA saved file.")[0][0] == "description"


def test_nested_heading_inherits_topic():
    body = "### What happened?\n\nIt hangs.\n\n## On Mondays\n\nFor an hour.\n\n### Version\n\n2.1"
    assert parse_outline(body) == [
        ("observed", ["It hangs."]),
        ("observed", ["For an hour."]),
        ("environment", ["2.1"]),
    ]


@pytest.mark.parametrize(
    ("heading", "section"),
    [
        ("Python, Node and database driver or client version", ("environment", ["2.1"])),
        ("Steps to reproduce with the smallest possible config", ("steps", ["2.1"])),
        ("It fails since version two of the database driver", None),
        ("Export hangs forever after upgrading to the latest version", None),
    ],
)
def test_long_form_label_differs_from_statement(heading, section):
    outline = parse_outline(f"### What happened?\n\nIt hangs.\n\n### {heading}\n\n2.1")
    assert outline[-1] == (section or ("observed", ["It hangs.", heading, "2.1"]))


def test_form_defines_boilerplate_and_headings():
    body = (
        "### What happened?\n\nPlease replace this line with your own story.\nIt hangs.\n\n"
        "### On Mondays\n\nFor an hour.\n\n### Operating system\n\nLinux"
    )
    assert parse_outline(body, templates=[FORM]) == [
        ("observed", ["It hangs."]),
        ("observed", ["For an hour."]),
        ("environment", ["Linux"]),
    ]


def test_markdown_template_defines_boilerplate():
    template = "---\nname: Bug\n---\n_Read our [guide](https://example.com) first!_\r\n\r\n- Shell:"
    body = "_Read our [guide](https://example.com) first!_\n\nIt hangs.\n\n- Shell:"
    assert parse_outline(body, templates=[template]) == [("description", ["It hangs."])]


def test_description_under_checklist_is_preserved():
    description = "The export stops halfway whenever a sheet holds a merged cell in its first row."
    assert parse_outline(f"## Checklist\n- [x] Searched\n\n{description}") == [
        ("description", [description])
    ]


def test_inline_markup_is_rendered():
    body = "See [the *docs*](https://example.com): `a*b` in __init__.py takes a Vec<T> &amp; ~~no~~"
    assert parse_outline(body)[0][1] == ["See the docs: `a*b` in __init__.py takes a Vec<T> &"]


def test_only_hard_wrapped_lines_are_joined():
    wrapped = "The export stops halfway whenever a sheet holds a merged cell in its\nfirst row."
    assert "\n" not in parse_issue_body(wrapped).get_blocks()[0].text
    assert parse_issue_body("open a sheet\nclick Export").get_blocks()[0].text.count("\n") == 1


@pytest.mark.parametrize(
    "output",
    [
        'Traceback (most recent call last):\n  File "a.py", line 1\n    go()\nKeyError: 1',
        "java.lang.IllegalStateException: closed\n\tat a.b.C.run(C.java:3)",
        "2024-01-02 10:11:12 INFO started\n2024-01-02 10:11:13 INFO stopped",
        "ann@box:~/app$ ls\nmain.py",
        'with open("a") as f:\n    print(ask("Is it in the box?"))\n# Then save it\nsave(f)',
        "import os\nx = os.getcwd()",
        "{code:java}\nwhatever it is\n{code}",
        "<details><summary>Log</summary>\n```\nwhatever it is\n```\n</details>",
        "<pre>\nwhatever it is\n</pre>",
    ],
)
def test_pasted_output_is_code_block(output):
    assert parse_block_kinds(
        f"This is what I get:\n{output}\n\nIt is the same on a new machine."
    ) == [
        "prose",
        "code",
        "prose",
    ]


def test_sentences_in_rendered_field_are_prose():
    assert parse_block_kinds(
        "### Current behavior\n\n```shell\nIt hangs when I save the file.\n```"
    ) == ["prose"]


def test_inline_version_gets_environment_section():
    description = "When I save a large sheet the window turns white and stays so."
    assert parse_outline(f"It hangs.\nOS: Linux\n\n{description}") == [
        ("description", ["It hangs."]),
        ("environment", ["OS: Linux"]),
        ("description", [description]),
    ]


def test_line_endings_and_control_characters_are_ignored():
    body = "### Steps\n\n1. Open it\n2. Save\n\n```\nError: full disk\n```"
    windows_body = "\ufeff" + body.replace("\n", "\r\n").replace("Error", "\x1b[31mError")
    assert parse_issue_body(windows_body) == parse_issue_body(body)


@pytest.mark.parametrize(
    "nested", ["- " * 99 + "a", "> " * 99 + "a", "".join(f"{'  ' * n}- a\n" for n in range(99))]
)
def test_text_after_deep_nesting_is_parsed(nested):
    assert parse_issue_body(f"{nested}\n\n```\nKeyError: 1\n```").primary_error == "KeyError: 1"


def test_secrets_are_redacted_in_all_blocks():
    token = "ghp_" + "aB3" * 12
    escaped = token.replace("_", "\\_")
    assert "aB3" not in repr(
        parse_issue_body(f"# {token}\n\n{escaped}\n\n```\nKeyError: {token}\n```")
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("The export stops halfway when a sheet holds a merged cell.", True),
        ("Export broken, 导出 button greyed out after upgrade on Windows laptop", True),
        ("```\nKeyError: 1\n```", True),
        ("导出的时候程序卡住了，使用 docker compose 启动", False),
        ("Экспорт зависает на большом файле", False),
        ("Der Export bleibt hängen, sobald eine Tabelle verbundene Zellen enthält.", False),
    ],
)
def test_is_english_classifies_prose(body, expected):
    assert is_english(parse_issue_body(body)) is expected


def test_fully_quoted_body_is_unquoted():
    body = "The export stops.\n\n### Steps\n\n1. Merge two cells\n2. Export the sheet"
    quoted = "\r\n".join(f"> {line}" for line in body.splitlines())
    assert parse_issue_body(quoted) == parse_issue_body(body)
    assert parse_issue_body("> The export stops.\n\nNot for me.").get_blocks()[0].kind == "quote"
