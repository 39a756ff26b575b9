import pytest

from issuesmith.errors import IssuesmithError
from issuesmith.templates.markdown import read_markdown, write_markdown
from issuesmith_models.template.prompt import Instruction
from issuesmith_training.template.scores import is_valid
from tests.support.fake_models import TEMPLATE, FakeTemplateWriter


def sections(template):
    return [(field.label, field.text) for field in template.fields]


def test_an_instruction_tells_masked_from_empty():
    text = Instruction(name="Bug\nreport", title="", labels=(), headlines=("A, B", "C")).text()
    assert text.splitlines() == [
        "name: Bug report",
        "about: <|MASK|>",
        "title: <|EMPTY|>",
        "labels: <|EMPTY|>",
        "assignees: <|MASK|>",
        "headlines_type: <|MASK|>",
        "headlines: A, B | C",
        "summary: <|MASK|>",
    ]


def test_an_unknown_headline_style_is_refused():
    with pytest.raises(IssuesmithError, match="bold"):
        Instruction(headline_style="italic")


def test_masked_fields_are_the_models():
    template = FakeTemplateWriter().write(Instruction(), project="Sprocket")
    assert (template.name, template.labels) == ("Bug report", ("bug",))
    assert sections(template)[1] == ("Version", "Which version of Sprocket do you use?")


def test_given_fields_win_over_the_models():
    instruction = Instruction(
        name="Bug: crash",
        about="It stops",
        title="[Crash] ",
        labels=(),
        assignees=("ada",),
        headlines=("version:", "Graphics card"),
        headline_style="bold",
    )
    template = FakeTemplateWriter().write(instruction, project="Sprocket")
    assert (template.name, template.about, template.title) == ("Bug: crash", "It stops", "[Crash] ")
    assert (template.labels, template.assignees, template.headline_style) == ((), ("ada",), "bold")
    assert sections(template) == [
        ("version:", "Which version of Sprocket do you use?"),
        ("Graphics card", "Tell us about the graphics card."),
    ]


def test_no_headlines_when_none_are_requested():
    template = FakeTemplateWriter().write(Instruction(headlines=()))
    assert template.headlines == ()
    assert is_valid(write_markdown(template))


def test_a_draft_without_headlines_is_started_again_under_one():
    draft = TEMPLATE.partition("###")[0] + "A form for slow queries."
    template = FakeTemplateWriter(template=draft).write(Instruction(summary="slow queries"))
    assert template.labels == ("bug",)
    assert sections(template) == [
        ("Description", "Describe the problem."),
        ("Steps", "List what you did."),
    ]


def test_what_the_model_only_repeats_is_replaced():
    summary = "Report a slow query. Ask for the plan."
    draft = f"---\nname: Slow\nabout: {summary}\n---\n## Query\nPaste it.\n## Plan\nPaste it."
    template = FakeTemplateWriter(template=draft).write(Instruction(summary=summary))
    assert template.about == "Report a slow query"
    assert sections(template) == [("Query", "Paste it."), ("Plan", "Tell us about the plan.")]


def test_a_line_that_says_its_headline_again_is_no_guidance():
    writer = FakeTemplateWriter(
        template="## Logs\nPlease describe the logs.", lines={"Logs": "Describe the logs, please."}
    )
    assert sections(writer.write(Instruction(headlines=("Logs",)))) == [("Logs", "")]


def test_no_line_stands_under_two_headlines():
    writer = FakeTemplateWriter(template="## Page\nLink to it.", lines={"Fix": "Link to it."})
    template = writer.write(Instruction(headlines=("Page", "Fix")))
    assert sections(template) == [("Page", "Link to it."), ("Fix", "")]


def test_a_headline_with_bold_words_stays_a_headline():
    writer = FakeTemplateWriter(template="**Logs**\nPaste them.")
    text = write_markdown(writer.write(Instruction(headlines=("For staff **only**",))))
    assert read_markdown(text).headlines == ("For staff **only**",)


def test_nothing_invented_reaches_the_file():
    draft = (
        "---\nname: Vue bug\nabout: See <|URL|>\ntitle: '[Vue]'\nlabels: bug, vuex\n"
        "assignees: USER_1\n---\n\nMail <|Email|>.\n\n## Vue version\n\nWhich?\n\n"
        "## Logs\n\nRun `vue info`. Paste the log.\n\n## Logs\n\nAgain."
    )
    template = FakeTemplateWriter(template=draft).write(Instruction())
    text = write_markdown(template).lower()
    assert not any(word in text for word in ("vue", "<|", "user_"))
    assert sections(template) == [("Logs", "Paste the log.")]
    assert template.labels == ("bug",)


@pytest.mark.parametrize(
    "draft",
    ["", "---\nname: Bug", "---\nname: a: b: [\n---\n## Steps\nList them.", "---\n- 1\n---", "yes"],
)
def test_output_that_does_not_parse_still_gives_a_valid_file(draft):
    template = FakeTemplateWriter(template=draft).write(Instruction())
    assert template.headlines
    assert is_valid(write_markdown(template))


def test_a_comment_that_is_never_closed_hides_no_headline():
    draft = TEMPLATE.replace("### What", "<!--\n\n### What") + "\n\n<!-- Paste it here. -->"
    template = FakeTemplateWriter(template=draft).write(Instruction())
    assert template.headlines == ("What happened", "Version")
    assert write_markdown(template).count("<!--") == 1


def test_a_loop_of_bare_marks_reaches_no_file():
    draft = TEMPLATE + "\n\n###" * 9 + "\n\n---" * 9
    template = FakeTemplateWriter(template=draft).write(Instruction(), project="Sprocket")
    assert sections(template)[-1] == ("Version", "Which version of Sprocket do you use?\n\n---")


def test_a_line_that_was_cut_off_is_dropped():
    writer = FakeTemplateWriter(template=f"{TEMPLATE}\nPlease also", complete=False)
    assert "Please" not in write_markdown(writer.write(Instruction()))


def test_an_empty_name_is_refused():
    with pytest.raises(IssuesmithError, match="hides"):
        FakeTemplateWriter().write(Instruction(name=""))


def test_describe_asks_once_and_leaves_out_what_fails():
    writer = FakeTemplateWriter(lines={"Version": "Run `vue info` and paste it.", "Logs": "Yes."})
    bug = Instruction(name="Bug report", headlines=("Version", "Logs", "GPU model"))
    feature = Instruction(name="Feature request", headlines=("Problem",))
    assert writer.describe_fields([bug, feature, Instruction()]) == [
        {"GPU model": "Tell us about the gpu model."},
        {"Problem": "Tell us about the problem."},
        {},
    ]
    assert len(writer.engine.calls) == 1


@pytest.mark.parametrize(
    ("written", "expected"),
    [("[Bug] ", "[Bug] "), ("Bug: it fails", "Bug: "), ("[Bug] [name]", "[Bug] "), ("A bug", "")],
)
def test_the_models_title_is_only_a_prefix(written, expected):
    writer = FakeTemplateWriter(template=TEMPLATE.replace("title: ''", f"title: '{written}'"))
    assert writer.write(Instruction()).title == expected


def test_a_project_without_a_name_gets_one_article():
    writer = FakeTemplateWriter(template=TEMPLATE.replace("version of", "version of the"))
    assert sections(writer.write(Instruction()))[1][1] == "Which version of the project do you use?"
