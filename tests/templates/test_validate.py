import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from issuesmith.errors import IssuesmithError
from issuesmith.templates.validation.locations import check_location, find_ignored_templates
from issuesmith.templates.validation.validator import ensure_valid, validate_files

HEADER = "name: Bug report\ndescription: A bug\n"
INPUT = "{type: input, attributes: {label: Version}}"


def build_form(*elements, header=HEADER):
    """Build a form whose first element is on line 4 with the default `header`."""
    return header + "body:\n" + "".join(f"  - {element}\n" for element in elements)


def build_dropdown(options, extra_attributes=""):
    return f"{{type: dropdown, attributes: {{label: OS, options: {options}{extra_attributes}}}}}"


def build_checkboxes(label, *options, id=""):
    entries = ", ".join(f"{{label: {option}}}" for option in options)
    return f"{{type: checkboxes, {id}attributes: {{label: {label}, options: [{entries}]}}}}"


def get_diagnostics(text, name="bug.yml"):
    return validate_files({name: text}).get(name, [])


@pytest.mark.parametrize(
    "text, line, expected_message",
    [
        (build_form(INPUT, header="description: A bug\n"), 1, "no `name`"),
        (build_form(INPUT, header="name: Bug report\ndescription: true\n"), 2, "must be text"),
        (build_form(INPUT, header="name: '  '\ndescription: A bug\n"), 1, "blank"),
        (build_form(INPUT, header=HEADER + "title: ''\n"), 3, "empty"),
        (build_form(INPUT, header=HEADER + "assignees: '  '\n"), 3, "must be a name"),
        (build_form(INPUT, header=HEADER + "lables: bug\n"), 3, "write `labels`"),
        (build_form(INPUT, header=HEADER + "on: push\n"), 3, "true or false"),
        (build_form(INPUT, header=HEADER + "y: 1\n"), 3, "true or false"),
        (build_form(INPUT, header=f"name: Bug report\ndescription: {'x' * 201}\n"), 2, "over 200"),
        (build_form(INPUT, header="name: QA\ndescription: A bug\n"), 1, "under 3"),
        (build_form(INPUT, header="name: Bug\ndescription: 故障\n"), 2, "under 3"),
        (build_form(INPUT, header="name: &text Crash\ndescription: *text\n"), 2, "alias"),
        (HEADER + "body: []\n", 3, "empty"),
        (HEADER + f"body:\n---\n- {INPUT}\n", 5, "stray `---`"),
        ("", 1, "key: value"),
        (build_form("{type: markdown, attributes: {value: Hi}}"), 3, "only markdown"),
        (build_form(INPUT, "{type: markdown, attributes: {}}"), 5, "no `value`"),
        (build_form(INPUT, "{attributes: {label: A}}"), 5, "no `type`"),
        (build_form("{type: text, attributes: {label: A}}"), 4, "use one of checkboxes"),
        (build_form("{type: input, attributes: {label: 1.5}}"), 4, "must be text"),
        (build_form("{type: input, attributes: {label: ' '}}"), 4, "blank"),
        (build_form("{type: input, id: a b, attributes: {label: A}}"), 4, "only letters"),
        (build_form('{type: input, id: "a\\n", attributes: {label: A}}'), 4, "only letters"),
        (build_form("{type: input, attributes: {label: 2024-05-01}}"), 4, "must be text"),
        (build_form("{type: input, attributes: {label: .nan}}"), 4, "must be text"),
        (
            build_form("{type: input, attributes: {label: A, 2024-05-01: B}}"),
            4,
            "`2024-05-01` is not",
        ),
        (build_form("{type: input, required: true, attributes: {label: A}}"), 4, "not allowed"),
        (build_form("{type: input, attributes: {label: A, render: text}}"), 4, "not allowed"),
        (build_form("{type: textarea, attributes: {label: A, render: ''}}"), 4, "a language"),
        (build_form("{type: input, attributes: {label: Your Password}}"), 4, "forbids"),
        (
            build_form(*(f"{{type: input, id: a, attributes: {{label: {x}}}}}" for x in "AB")),
            5,
            "id `a`",
        ),
        (build_form(INPUT, INPUT), 5, "too similar"),
        (build_form(INPUT, "{type: input, attributes: {label: 'version?'}}"), 5, "too similar"),
        (build_form(INPUT, build_checkboxes("Checks", "Version")), 5, "too similar"),
        (build_form(build_checkboxes("Checks", "A", "A", id="id: c, ")), 4, "too similar"),
        (build_form(build_dropdown("[Linux, Linux]")), 4, "repeated"),
        (build_form(build_dropdown("[Linux, None]")), 4, "reserved"),
        (build_form(build_dropdown("[Yes, Maybe]")), 4, "quotes"),
        (build_form(build_dropdown("[Linux, n/a]", ", default: 0")), 4, "beside a `default`"),
        (build_form(build_dropdown("[Linux]", ", default: 1")), 4, "out of range"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_form_violation_reports_line_and_fix(text, line, expected_message):
    [diagnostic] = get_diagnostics(text)
    assert diagnostic.line == line
    assert expected_message in diagnostic.message
    assert "; " in diagnostic.message


@pytest.mark.parametrize(
    "text",
    [
        build_form(INPUT, "{type: input, id: other, attributes: {label: Version}}"),
        build_form(
            build_checkboxes("One", "A", id="id: a, "), build_checkboxes("Two", "A", id="id: b, ")
        ),
        build_form(INPUT, header=HEADER + "labels: []\nassignees: acme/triage\ntitle:\n"),
        build_form(INPUT, header=HEADER + "projects: octo/3,octo/7\n"),
        build_form("{type: textarea, attributes: {label: A, render: plaintext}}"),
        build_form(INPUT, "{type: markdown, id: hi, attributes: {value: Hi}}"),
        build_form("{type: upload, attributes: {label: Log}, validations: {accept: .log}}"),
        build_form(
            "{type: textarea, attributes: {label: A, placeholder: , render: python-traceback}}"
        ),
        build_form(
            *(f"{{type: input, attributes: {{label: {word}}}}}" for word in ("版本", "系统"))
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_forms_accepted_by_github_are_valid(text):
    assert get_diagnostics(text) == []


@pytest.mark.parametrize(
    "name, text, line, expected_message",
    [
        ("a.md", "## Bug\n", 1, "no front matter"),
        ("a.md", "---\nname: Bug report\n---\n", 1, "no `about`"),
        ("a.md", "---\nabout: A bug\nname: Bug\n---\n", 3, "hides the template"),
        ("a.md", "---\nname: Bug report\nabout: A bug\ntitle: [BUG]\n---\n", 4, "quotes"),
        ("a.md", "---\nabout: A bug\nname: Bug: crash\n---\n", 3, "not valid YAML"),
        (".github/ISSUE_TEMPLATE.md", "Tell us.", 1, "no longer reads"),
        ("config.yaml", "blank_issues_enabled: true\n", 1, "rename it to `config.yml`"),
        ("a.md", "---\nname: Bug report\nabout: A\n---\n", 3, "under 3"),
        ("config.yml", "blank_issues_enabled: 'no'\n", 1, "true or false"),
        ("config.yml", "contact_links:\n- name: A\n  about: B\n  url: a.org\n", 4, "https://"),
        ("Config.yml", "contact_links:\n- name: A\n  url: https://a.org\n", 2, "no `about`"),
    ],
)
def test_markdown_and_config_violations(name, text, line, expected_message):
    [diagnostic] = get_diagnostics(text, name)
    assert (diagnostic.line, expected_message in diagnostic.message) == (line, True)


def test_duplicate_name_across_formats_is_reported():
    files = {"a.md": "---\nname: Bug report\nabout: A bug\n---\n", "b.yml": build_form(INPUT)}
    assert list(validate_files(files)) == ["b.yml"]
    with pytest.raises(IssuesmithError, match=r"`a\.md` has the same `name`"):
        ensure_valid(files)


@pytest.mark.parametrize(
    "path, text, expected_message",
    [
        (".github/ISSUE_TEMPLATE/crash", build_form(INPUT), "extensions"),
        (".github/ISSUE_TEMPLATE/idea.txt", "---\nname: Idea\nabout: New\n---\n", "extensions"),
        (".github/ISSUE_TEMPLATE/old/crash.yml", build_form(INPUT), "move it"),
        (".github/ISSUE_TEMPLATES/crash.yml", build_form(INPUT), "move it"),
        (".github/config.yml", "blank_issues_enabled: false\n", "ISSUE_TEMPLATE/config.yml"),
        (".github/ISSUE_TEMPLATE/.gitkeep", "", None),
        (".github/workflows/ci.yml", "name: CI\non: push\n", None),
        (".github/PULL_REQUEST_TEMPLATE/fix.md", "---\nname: A fix\nabout: Bugs\n---\n", None),
    ],
)
def test_find_ignored_templates_by_content(tmp_path, path, text, expected_message):
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).write_text(text)
    assert list(find_ignored_templates(tmp_path)) == [tmp_path / path] * bool(expected_message)
    assert (expected_message or "") in check_location(path)


KEYS = "name description body type id attributes label options value default validations labels"
WORDS = st.sampled_from([*KEYS.split(), "input", "markdown", "dropdown", "checkboxes", ""])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(kind=VALUES, attributes=st.dictionaries(WORDS, VALUES, max_size=4), other=VALUES)
def test_arbitrary_input_never_raises(kind, attributes, other):
    body = [
        other,
        *({"type": t, "attributes": attributes} for t in (kind, "dropdown", "checkboxes")),
    ]
    assert get_diagnostics(json.dumps({"body": body, "labels": other, "assignees": other}))


def test_validator_agrees_with_schemastore_examples(shared_data):
    examples = list((shared_data / "schemastore").glob("*test/*/*"))
    assert examples
    for file in examples:
        name = "config.yml" if file.parent.name.endswith("config") else "form.yml"
        # GitHub accepts any `render` value, unlike the schema.
        must_fail = file.parts[-3] == "negative_test" and file.stem != "wrong_render_name"
        assert bool(get_diagnostics(file.read_text(encoding="utf-8"), name)) == must_fail, file
