from dataclasses import replace

import pytest

from issuesmith.templates.schema import Field
from issuesmith_features.templates.detection.project import detect_project
from issuesmith_features.templates.edits.apply import TemplateEditor
from issuesmith_features.templates.edits.parser import parse_edits
from issuesmith_features.templates.edits.request import (
    TemplateRequest,
    merge_previous_requests,
    parse_request,
    render_marker,
)
from issuesmith_features.templates.planning.fields import PlannedForm, build_custom_field
from issuesmith_features.templates.planning.layout import (
    MAX_FIELDS,
    MAX_REQUIRED_FIELDS,
    build_environment_field,
)
from issuesmith_features.templates.planning.plan import build_plan
from tests.features.templates.planning import get_fields, get_form_names, plan_templates
from tests.support.snapshots import build_snapshot


@pytest.mark.parametrize(
    "text, label, kind",
    [
        ("ask for the GPU model", "GPU model", "input"),
        ("Please ask users which proxy they are using.", "Proxy", "input"),
        ("also include the version of Redis in bug reports", "Redis version", "input"),
        ("keep it short. We need the output of `ip addr`", "Output of `ip addr`", "textarea"),
        ("ask whether they use a VPN", "Do you use a VPN?", "dropdown"),
        ("ask if they are using a custom theme", "Are you using a custom theme?", "dropdown"),
        ("kernel version, disk size", "Disk size", "input"),
        ("add a screenshot field", "Screenshots", "textarea"),
        ("ask whether they are on X11 or Wayland", "Are you on X11 or Wayland?", "input"),
        ("ask if they tried a nightly", "Have you tried a nightly?", "dropdown"),
        ("I'd like the bug report to ask for the .NET version", ".NET version", "input"),
        ("ask for the OS and update channel", "Update channel", "input"),
        ("ask for the output of `:checkhealth`", "Output of `:checkhealth`", "textarea"),
        ("ask for the resolution (width and height), if known", "Resolution", "input"),
        ('add "Area" with options API, CLI', "Area", "dropdown"),
        ("users should include their values.yaml", "values.yaml", "textarea"),
    ],
)
def test_edit_adds_field(text, label, kind):
    assert get_fields(plan_templates(text))[label].kind == kind


@pytest.mark.parametrize(
    "text, expected",
    [
        ("ask for the GPU model and driver", ["add GPU model and driver"]),
        ("ask for the proxy and its version", ["add proxy and version"]),
        ("ask for the Java and Ant versions", ["add Java version", "add Ant version"]),
        ("ask for the logs and package versions", ["add logs", "add package version"]),
        ("don't ask for logs or the OS", ["drop logs", "drop OS"]),
        ("make logs and the OS required", ["require logs", "require OS"]),
        ("ask for a video instead of logs", ["replace video"]),
        ("replace logs with a video", ["replace video"]),
        ("we need to know the shell, e.g. Bash or Zsh", ["add shell"]),
        ("ask if they would send a fix", ["add if they would send a fix"]),
        ("the logs are not required", ["relax logs"]),
        ("the version shouldn't be optional", ["require version"]),
        ("the logs need to be mandatory", ["require logs"]),
        ("OS is not needed; no need for logs", ["drop OS", "drop logs"]),
        ("ask whether a restart is required", ["add whether a restart is required"]),
        ("I'd like a field for the device model", ["add device model"]),
        ("don't forget to ask users to share their shell", ["add shell"]),
        ("ask for a link to a demo", ["add link to a demo"]),
        ("ask which cloud (AWS, GCP) they deploy to", ["add cloud"]),
    ],
)
def test_parse_edits_actions_and_fields(text, expected):
    edits = [edit for edit in parse_edits(text) if edit.action != "comment"]
    actions = [(edit.action.removesuffix("_field"), edit) for edit in edits]
    assert [f"{action} {name}" for action, edit in actions for name in edit.fields] == expected


def test_dropdown_options_from_list():
    field = get_fields(plan_templates("add a dropdown for the cloud with AWS, Azure and GCP"))[
        "Cloud"
    ]
    assert field.options == ("AWS", "Azure", "GCP")


def test_edit_drops_and_requires_fields():
    bug = get_fields(
        plan_templates("don't ask for the logs; ask for the proxy and make it required")
    )
    assert "Logs" not in bug
    assert bug["Proxy"].required
    assert not get_fields(plan_templates("make the version optional"))["Lantern version"].required


@pytest.mark.parametrize(
    "text, required",
    [
        ("make everything optional", []),
        ("nothing should be required", []),
        ("no required fields, except the version", ["Lantern version"]),
        ("make all fields optional except the version", ["Lantern version"]),
    ],
)
def test_edit_makes_all_fields_optional(text, required):
    fields = [field for form in plan_templates(text).forms for field in form.fields[1:]]
    assert [field.label for field in fields] == [
        *get_fields(plan_templates()),
        *get_fields(plan_templates(), 1),
    ]
    assert [field.label for field in fields if field.required] == required


@pytest.mark.parametrize(
    "text, old, new",
    [
        ("rename the logs field to Server output", "Logs", "Server output"),
        ("rename steps to reproduce to How to see it", "Steps to reproduce", "How to see it"),
        ('Rename "Logs" to "Logs and traces"', "Logs", "Logs and traces"),
        ("change the label of the OS to platform", "Operating system", "Platform"),
    ],
)
def test_rename_preserves_position_and_attributes(text, old, new):
    before, after = get_fields(plan_templates()), get_fields(plan_templates(text))
    assert list(after) == [new if label == old else label for label in before]
    assert after[new] == replace(before[old], label=new)


@pytest.mark.parametrize(
    "text, expected_names",
    [
        ("only the bug report", ["Bug report"]),
        ("We just need a feature request, and drop the example", ["Feature request"]),
        ("bug only", ["Bug report"]),
        ("keep only the bug form and the question form", ["Bug report", "Question"]),
        ("Could we also have a docs template?", ["Bug report", "Feature request", "Documentation"]),
        ("just add a question form", ["Bug report", "Feature request", "Question"]),
    ],
)
def test_revision_restricts_kinds(text, expected_names):
    request = merge_previous_requests(parse_request(text), render_marker(TemplateRequest()))
    later = merge_previous_requests(
        parse_request("make everything optional"), render_marker(request)
    )
    assert get_form_names(build_plan(build_snapshot(), later)) == expected_names


def test_edit_targets_named_form():
    plan = plan_templates("in the feature request, ask for prior art")
    assert "Prior art" in get_fields(plan, 1)
    assert "Prior art" not in get_fields(plan, 0)
    assert "Alternatives you've considered" not in get_fields(
        plan_templates("drop the alternatives"), 1
    )
    assert get_form_names(plan_templates("drop the feature request")) == ["Bug report"]


def test_dropdown_omits_reserved_none_option():
    field = get_fields(plan_templates("ask for the cloud: AWS, aws, None or Yes"))["Cloud"]
    assert field.options == ("aws", "Yes")


@pytest.mark.parametrize(
    "text, note",
    [
        ("ask for their password", "secrets"),
        ("ask for the API key", "secrets"),
        ("ask for @octocat", "changed nothing"),
        ("ask about #12", "changed nothing"),
        ("ask for <img src=x>", "changed nothing"),
        ("add the label wontfix", "no label `wontfix`"),
        ("add a security template", "the kinds are"),
        ("drop the weather", "no such field"),
        ("be friendly", "not an edit"),
        ("make it required", "one field"),
        ("remove everything", "at least one"),
        ("rename the weather to Climate", "no such field"),
        ("rename the logs to operating system", "another field"),
        ("rename the logs to @octocat", "changed nothing"),
        ("rename the logs to Password", "secrets"),
        ("only the logs matter", "not an edit"),
        ("ask for logs (stdout or stderr)", "already the case"),
        ("add a link to our Discord", "one URL"),
        ('add a checkbox "I told @octocat"', "plain words"),
        ('add a note saying "<img src=x>"', "HTML"),
        ("this project is a spaceship", "changed nothing"),
    ],
)
def test_rejected_edit_adds_note_and_changes_nothing(text, note):
    plan = plan_templates(text, labels=())
    assert (plan.forms, plan.changes) == (plan_templates(labels=()).forms, ())
    assert note in plan.notes[0]


def test_edits_exceed_field_limits_without_changing_other_fields():
    before = get_fields(plan_templates())
    after = get_fields(plan_templates("require the proxy, the kernel and the region"))
    assert len(after) > MAX_FIELDS
    assert sum(field.required for field in after.values()) > MAX_REQUIRED_FIELDS
    assert {label: after[label] for label in before} == before


@pytest.mark.parametrize(
    "text, expected_changes",
    [
        ("have people confirm that they've updated their drivers",
         ["Bug report: added `Checklist` with `I have updated my drivers` (required)."]),
        ("remind people to redact their tokens",
         ["Bug report: added the notice `Redact your tokens.`."]),
        ("don't allow blank issues", ["Chooser: turned blank issues off."]),
        ("send questions to our forum at https://example.org/forum",
         ["Chooser: added the link `Forum` to `https://example.org/forum`."]),
        ("titles should start with [Feature]", ["Feature request: set the title to `[Feature]`."]),
        ("label bug reports with regression", ["Bug report: set the labels to `regression`."]),
        ("assign bugs to @octocat", ["Bug report: set the assignees to `octocat`."]),
        ("put the logs first", ["Bug report: moved `Logs` to position 1."]),
        ("we're a Helm chart", ["The project counts as a Helm chart."]),
        ("it's an Android app, not a library", ["The project counts as a mobile app."]),
        ("this is a React Native library", ["The project counts as a mobile library."]),
        ("this is a CLI", ["The project counts as a command-line tool."]),
        ("add conda as an option to the installation method",
         ["Bug report: set the options of `Installation method` to `pipx`, `Homebrew`, `conda`, "
          "`Other`."]),
        ('call it "Host" instead of "Operating system"',
         ["Bug report: renamed `Operating system` to `Host`."]),
        ("drop the logs and the weather", ["Bug report: removed `Logs`."]),
    ],
)  # fmt: skip
def test_plan_lists_each_change(text, expected_changes):
    assert list(plan_templates(text).changes) == expected_changes


def test_shorten_form_removes_only_optional_fields():
    before, after = get_fields(plan_templates()), get_fields(plan_templates("make it shorter"))
    assert after.keys() < before.keys()
    assert not any(before[label].required for label in before.keys() - after.keys())


def test_edit_changes_one_line_of_environment_field():
    lines = [
        build_custom_field(Field(kind="input", label=x)) for x in ("Kernel", "Shell", "Locale")
    ]
    form = PlannedForm(path="", fields=(build_environment_field(lines),))
    snapshot = build_snapshot()
    editor = TemplateEditor(
        snapshot=snapshot, project=detect_project(snapshot), forms={"bug": form}
    )
    editor.apply_edits(parse_edits("drop the kernel and make the locale required"))
    environment, locale = editor.forms["bug"].fields
    assert (environment.value, locale.label, locale.required) == ("- Shell:", "Locale", True)


def test_revision_preserves_previous_edits():
    earlier = (TemplateRequest(), TemplateRequest(text="ask for the proxy"))
    plan = build_plan(build_snapshot(), TemplateRequest(kinds=("docs",), earlier=earlier))
    assert get_form_names(plan) == ["Bug report", "Feature request", "Documentation"]
    assert "Proxy" in get_fields(plan)


@pytest.mark.parametrize(
    "text, plain_text",
    [
        ("ask for the browser, otherwise looks good. Thanks a lot!", "ask for the browser"),
        ("add screenshots if applicable, they help a lot", "add screenshots"),
        ("ask for the browser, not the OS", "add the browser; drop the OS"),
        ("hide the logs but keep the OS", "drop the logs; ask for the OS"),
        ("make logs required and the version optional", "require logs; don't require the version"),
        ("ask for the component; make the component required", "require the component"),
        ("ask for the proxy but don't make it required", "ask for the proxy"),
        ("Installation method should be required", "require the installation method"),
        ("the feature request is not needed", "drop the feature request"),
        ("ask for system info: browser, GPU", "ask for the browser and the GPU"),
        ("ask for the tier: Free or Pro, and drop the logs", "add the tier (Free, Pro); no logs"),
        ("remove these: logs, OS", "drop the logs or the OS"),
        ("add a field called region", "ask for the region"),
        ("make the example required", "in the feature request, require the example"),
        ("rename the OS to Host, and make the operating system required",
         "require the OS; rename the OS to Host"),
    ],
)  # fmt: skip
def test_verbose_edit_equals_concise_edit(text, plain_text):
    assert plan_templates(text).forms == plan_templates(plain_text).forms != plan_templates().forms


@pytest.mark.parametrize(
    "text",
    [
        "remvoe the logs",
        "if they pick Homebrew, ask for the brew version",
        "update python version",
        "People never include logs",
        "add a template for new devices",
        "ask for their GitHub token",
        "ask for their .env file",
        "Support Windows in the OS field",
    ],
)
def test_partially_parsed_edit_changes_nothing(text):
    plan = plan_templates(text)
    assert plan.forms == plan_templates().forms
    assert plan.notes


def test_edit_targets_all_forms_or_additional_form():
    plan = plan_templates("ask for the region in all forms, and add a question template")
    assert get_form_names(plan) == ["Bug report", "Feature request", "Question"]
    assert all("Region" in get_fields(plan, index) for index in range(3))
