from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from issuesmith.repository.snapshot import Snapshot
from issuesmith.templates.files import CONFIG_PATH, TEMPLATE_DIRECTORY, is_listed, read_template
from issuesmith.templates.validation.validator import validate_files
from issuesmith_features.templates.edits.request import TemplateRequest, parse_request
from issuesmith_features.templates.pipeline import write_templates
from issuesmith_features.templates.planning.catalog import load_forms
from issuesmith_training.rows import read_jsonl
from tests.support.fake_models import FakeTemplateWriter
from tests.support.snapshots import LANTERN, build_issues, build_snapshot

BUG, FEATURE = f"{TEMPLATE_DIRECTORY}/bug_report.yml", f"{TEMPLATE_DIRECTORY}/feature_request.yml"
EXISTING_TEMPLATES = {
    f"{TEMPLATE_DIRECTORY}/01-problem.md": "---\nname: 🐞 Bug\nabout: It broke\n---\n"
}


def build_proposal(arguments="", lines=None, **snapshot):
    models = SimpleNamespace(template_writer=FakeTemplateWriter(lines=lines))
    return write_templates(build_snapshot(**snapshot), parse_request(arguments), models=models)


def get_descriptions(proposal):
    return {f.label: f.description for f in read_template(BUG, proposal.files[BUG]).fields}


def test_default_proposal_has_two_forms_and_config():
    proposal = build_proposal(labels=("kind/bug",), has_discussions=True, has_security_policy=True)
    assert list(proposal.files) == [BUG, FEATURE, CONFIG_PATH]
    assert read_template(BUG, proposal.files[BUG]).labels == ("kind/bug",)
    assert "labels" not in proposal.files[FEATURE]
    assert proposal.files[CONFIG_PATH].startswith("blank_issues_enabled: true\n")
    assert "acme/lantern/discussions" in proposal.files[CONFIG_PATH]
    assert "acme/lantern/security/policy" in proposal.files[CONFIG_PATH]
    assert build_proposal().files[CONFIG_PATH] == "blank_issues_enabled: true\n"


@pytest.mark.parametrize("format", ["form", "markdown"])
def test_all_kinds_are_valid_in_both_formats(format):
    proposal = build_proposal(f"{' '.join(load_forms())} --format {format}")
    assert len(proposal.files) == len(load_forms()) + 1
    assert not validate_files(proposal.files)
    assert not any("{" in text for text in proposal.files.values())


def test_markdown_format_keeps_prefilled_lines():
    proposal = build_proposal(
        "--format markdown",
        history=build_issues(3, asking="Could you attach a screenshot? Which GPU do you use?"),
    )
    assert (
        "-->\n\n- Python version (`python --version`):\n"
        in proposal.files[f"{TEMPLATE_DIRECTORY}/bug_report.md"]
    )
    assert "(required)" not in proposal.body


def test_model_rewrites_only_generic_descriptions():
    descriptions = get_descriptions(
        build_proposal(lines={"Expected behavior": "Say what you expected to see."})
    )
    assert descriptions["Expected behavior"] == "Say what you expected to see."
    assert descriptions["Lantern version"].startswith("Output of `lantern --version`.")


@pytest.mark.parametrize(
    "line",
    [
        "",
        "]: {{ - :",
        "Tell <|Repo_Name|> what you expect.",
        "As expected, see https://a.org",
        "Add a new name here.",
        "The code is not working as expected",
    ],
)
def test_invalid_model_description_is_rejected(line):
    descriptions = get_descriptions(build_proposal(lines={"Expected behavior": line}))
    assert descriptions["Expected behavior"] == "What should have happened instead?"


def test_pull_request_lists_fields_with_evidence():
    body = build_proposal(
        history=build_issues(14, asking="Can you share the logs?") + build_issues(76)
    ).body
    assert "| **Lantern version** (required) | Output of `lantern --version`. " in body
    assert "asked for in 14 of 90 issues" in body
    assert '`requires-python = ">=3.11"` in `pyproject.toml`' in body
    assert "**Close** it to say no" in body


def test_pull_request_has_no_mentions_or_references():
    manifest = LANTERN["pyproject.toml"].replace('3.11"', '3.11" # @sam fixes #12 | <img>')
    proposal = build_proposal("ask @kim about #13", files=LANTERN | {"pyproject.toml": manifest})
    posted_text = proposal.body + "".join(proposal.notes)
    assert "sam" in posted_text
    prose = "".join(posted_text.split("`")[::2])
    assert not any(trigger in prose for trigger in ("@sam", "@kim", "#12", "#13"))


CLAUSES = st.tuples(
    st.sampled_from(["ask for", "require", "drop", "ask whether", "make", ""]),
    st.lists(
        st.sampled_from(
            "it the logs version environment context 版本 GPU _ ` (None,No) {x} :".split()
        ),
        max_size=3,
    ).map(" ".join),
).map(" ".join)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(CLAUSES, max_size=8).map(", ".join))
def test_arbitrary_request_yields_valid_form(text):
    history = build_issues(3, asking="Which environment do you use?")
    files = build_proposal(f"bug {text}", history=history).files
    assert not validate_files(files)
    assert read_template(BUG, files[BUG]).headlines


def test_existing_templates_limit_proposal_to_requested_kind():
    assert "name its kind: `feature`" in build_proposal(templates=EXISTING_TEMPLATES).declined
    assert (
        "01-problem.md` is already" in build_proposal("bug", templates=EXISTING_TEMPLATES).declined
    )
    assert list(build_proposal("bug feature", templates=EXISTING_TEMPLATES).files) == [FEATURE]


@pytest.mark.parametrize("text", ["", "name: Documentation\nbody: []"])
def test_existing_file_is_never_overwritten(text):
    assert not build_proposal("bug", templates={f"{TEMPLATE_DIRECTORY}/Bug_Report.yml": text}).files


def test_inherited_templates_decline_proposal():
    proposal = build_proposal("bug", inherited_templates=(BUG,))
    assert not proposal.files
    assert "would hide all of them" in proposal.declined


def test_existing_config_and_legacy_template_are_unchanged():
    assert list(build_proposal(templates={CONFIG_PATH: ""}).files) == [BUG, FEATURE]
    assert BUG in build_proposal(templates={".github/ISSUE_TEMPLATE.md": "Tell us."}).files
    assert "is a file" in build_proposal(templates={TEMPLATE_DIRECTORY: "Tell us."}).declined


def test_real_repository_forms_respect_limits(shared_data):
    models = SimpleNamespace(template_writer=FakeTemplateWriter())
    rows = list(read_jsonl(shared_data / "templates/repositories.train.jsonl.gz"))
    assert len(rows) > 20
    for row in rows:
        snapshot = Snapshot(name=row["repo"], paths=tuple(row["paths"]), files=row["files"])
        files = write_templates(snapshot, TemplateRequest(), models=models).files
        assert {BUG, FEATURE} <= set(files)
        for path in filter(is_listed, files):
            fields = read_template(path, files[path]).fields
            assert sum(field.kind != "markdown" for field in fields) <= 8
            assert 1 <= sum(field.required for field in fields) <= 4
            assert not any(f.kind == "checkboxes" or (f.required and f.value) for f in fields)


def test_redundant_model_description_is_rejected():
    def get_description(line):
        return get_descriptions(build_proposal(lines={"Describe the bug": line}))[
            "Describe the bug"
        ]

    assert get_description("Describe the bug that you saw.") == "Describe the bug that you saw."
    assert get_description("Please describe the bug.") != "Please describe the bug."
    assert "concise" not in get_description("A clear and concise description of what the bug is.")
