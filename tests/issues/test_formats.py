"""HTML, alerts, task lists, translated templates and generated system reports."""

import pytest

from issuesmith.issues.parser import parse_issue_body
from tests.issues.test_parser import parse_outline

DOCTOR = """\
[√] Flutter (Channel beta, 3.9.0, on Microsoft Windows)
[!] Android toolchain - develop for Android devices
    X Error: cmdline-tools component is missing"""


@pytest.mark.parametrize("separator", ["", "\n", "\n  "])
def test_html_body_is_parsed_like_markdown(separator):
    elements = [
        *['<H2 dir="auto">Steps</H2>', "<ol>", "<li><p>Open a sheet</p></li>", "<li>Save it</li>"],
        *["</ol>", "<h2><b>Expected</b></h2>", "<p>One file &amp; no dialog.</p>"],
    ]
    markdown = "## Steps\n1. Open a sheet\n2. Save it\n## Expected\nOne file & no dialog."
    assert parse_issue_body(separator.join(elements)) == parse_issue_body(markdown)


@pytest.mark.parametrize("wrapper", ["<pre>{}</pre>", 'Log: <pre lang="x"><code>{}</code></pre>'])
def test_preformatted_html_is_decoded(wrapper):
    report = parse_issue_body(wrapper.format("<b>KeyError</b>: &#x27;&lt;a&gt;&#x27;<br>done"))
    assert report.primary_error == "KeyError: '<a>'"


def test_secret_in_html_entities_is_redacted():
    body = "<pre>KeyError: password&#61;Vexq4Lunar8</pre>"
    assert "Vexq4" not in repr(parse_issue_body(body))


@pytest.mark.parametrize("body", ["```html\n<h1>Steps</h1>\n```", "Wrap it in `<h1>Steps</h1>`."])
def test_html_in_code_is_unchanged(body):
    ((topic, (text,)),) = parse_outline(body)
    assert topic == "description"
    assert "<h1>Steps</h1>" in text


def test_details_title_is_heading_until_its_end():
    body = (
        "<details>\n<summary><b>Steps to reproduce</b></summary>\n\n1. Save\n</details>\nIt hangs."
    )
    assert parse_outline(body) == [("steps", ["Save"]), ("description", ["It hangs."])]


@pytest.mark.parametrize("marker", ["[!CAUTION]", "[!note]", "**Warning**"])
def test_alert_is_prose(marker):
    (block,) = parse_issue_body(f"## Actual\n> {marker}\n> Rows are lost.").get_blocks("observed")
    assert (block.kind, block.text) == ("prose", "Rows are lost.")


def test_task_list_keeps_answers_and_drops_confirmations():
    body = (
        "## Steps\n- [x] I can reproduce it\n- [ ] Open a sheet\n- [x] Save it\n"
        "## Version\n- [ ] 1.9\n- [x] 2.0\n## Other\n- [x] Searched the forum"
    )
    assert parse_outline(body) == [("steps", ["Open a sheet", "Save it"]), ("environment", ["2.0"])]


@pytest.mark.parametrize(
    "headings",
    [
        ("重現步驟", "預期行為", "實際結果", "環境"),
        ("再現手順", "期待される動作", "実際の動作", "バージョン"),
        ("재현 방법", "예상 동작", "실제 동작", "버전"),
        ("Шаги воспроизведения", "Ожидаемое поведение", "Фактическое поведение", "Версия"),
        ("Schritte zum Reproduzieren", "Erwartetes Verhalten", "Aktuelles Verhalten", "Umgebung"),
        ("Pour reproduire", "Comportement attendu", "Comportement actuel", "Environnement"),
        ("Como reproduzir", "Resultado esperado", "Resultado atual", "Versão"),
    ],
)
def test_translated_headings_are_classified(headings):
    outline = parse_outline("\n\n".join(f"### {heading}\n\nx1" for heading in headings))
    assert [topic for topic, _ in outline] == ["steps", "expected", "observed", "environment"]


@pytest.mark.parametrize(
    "body",
    [
        "**Pour reproduire**\n1. Aller à « ... »\n2. Cliquer sur '....'\n3. Voir l'erreur",
        "**Umgebung**\n - Betriebssystem: [z. B. iOS]\n - Version [z.B. 22]",
        "**问题描述**\n清晰简洁地描述这个问题。\n\n**复现步骤**\n1. 前往 '...'\n2. 看到错误",
        "**Comportamento esperado**\nUma descrição clara e concisa do que deveria acontecer.",
        "### Steps\n\n[sample.zip](https://example.com/files/1/sample.zip)",
    ],
)
def test_translated_placeholders_and_attachments_are_dropped(body):
    assert parse_outline(body) == []


@pytest.mark.parametrize("fence", ["```", ""])
def test_flutter_doctor_keeps_only_versions(fence):
    report = parse_issue_body(f"The list flickers.\n\n{fence}\n{DOCTOR}\n{fence}")
    assert report.primary_error is None
    assert [block.text for block in report.get_blocks("environment")] == DOCTOR.splitlines()[:1]


def test_log_before_flutter_doctor_keeps_its_error():
    body = f"```\nStateError: No element\n\n{DOCTOR}\n```"
    assert parse_issue_body(body).primary_error == "StateError: No element"


def test_length_discounts_generated_system_report():
    rows = "\n".join(f"|feature{index}|enabled|" for index in range(200))
    body = f"It hangs.\n<details><summary>System Info</summary>\n\n|Item|Value|\n|-|-|\n{rows}"
    assert parse_issue_body(body).length < 200
