import pytest

from issuesmith_features.templates.detection.classifier import load_classifier
from issuesmith_features.templates.detection.rules import load_detection_rules
from issuesmith_features.templates.planning.catalog import load_fields, load_forms
from issuesmith_features.templates.snapshot.exported_issues import parse_past_issues
from tests.features.templates.planning import get_fields, get_form_names, plan_templates
from tests.support.snapshots import PYPROJECT, build_issues


def test_bug_form_has_project_details_with_evidence():
    bug = get_fields(plan_templates())
    assert bug["Lantern version"].description.startswith("Output of `lantern --version`.")
    assert bug["Lantern version"].evidence == ("`lantern --version` in `README.md`",)
    assert bug["Python version"].placeholder == "3.11 or later"
    assert bug["Python version"].evidence == ('`requires-python = ">=3.11"` in `pyproject.toml`',)
    assert bug["Installation method"].options == ("pipx", "Homebrew", "Other")
    assert bug["Operating system"].placeholder == "Ubuntu 24.04, macOS 15"


def test_bug_form_has_no_command_without_evidence():
    assert not any(
        "`" in field.description for field in get_fields(plan_templates(files={})).values()
    )


def test_documentation_site_has_no_version_field():
    bug = get_fields(
        plan_templates(files={"mkdocs.yml": "", "docs/index.md": ""}, name="acme/handbook")
    )
    assert list(bug)[:3] == ["What is wrong?", "Page or entry", "Suggested change"]
    assert not any("version" in label for label in bug)


def test_version_lookup_is_only_for_dependencies():
    files = {"pyproject.toml": PYPROJECT, "README.md": "A CLI tool.\n\n    pip install lantern"}
    assert "pip show" not in get_fields(plan_templates(files=files))["lantern version"].description
    files = {
        "setup.py": 'setup(name="lantern")',
        "README.md": "A library.\n\n    pip install lantern",
    }
    assert (
        "`pip show lantern`"
        in get_fields(plan_templates(files=files))["lantern version"].description
    )


def test_required_version_applies_to_primary_runtime_only():
    bug = get_fields(plan_templates(files={"mix.exs": 'app: :lantern, elixir: "~> 1.4"'}))
    assert bug["Elixir version"].placeholder == "1.4 or later"
    assert bug["Erlang/OTP version"].placeholder == ""


def test_ansible_role_has_version_hint():
    version = get_fields(plan_templates(files={"tasks/main.yml": ""}))["lantern version"]
    assert "`ansible-galaxy role list`" in version.description


def test_bug_form_omits_crash_label():
    plan = plan_templates(labels=("bug", "crash"), history=build_issues(5, labels=("crash",)))
    assert plan.forms[0].labels == ("bug",)


def test_single_line_fields_merge_above_field_limit():
    bug = get_fields(
        plan_templates(
            history=build_issues(3, asking="Could you attach a screenshot? Which GPU do you use?")
        )
    )
    assert (
        "- Python version (`python --version`):\n- Operating system and version:"
        in bug["Environment"].value
    )
    assert not any(field.required and field.value for field in bug.values())


@pytest.mark.parametrize(
    "comment, label",
    [
        ("Thanks! Could you attach a screenshot?", "Screenshots"),
        ("Which proxy are you using?", "Proxy"),
        ("What version of libcurl is that?", "Libcurl version"),
        ("What's the output of:\n```\nlantern doctor\n```", "Output of `lantern doctor`"),
    ],
)
def test_frequent_maintainer_request_adds_field(comment, label):
    bug = get_fields(plan_templates(history=build_issues(4, asking=comment) + build_issues(16)))
    assert bug[label].evidence == ("asked for in 4 of 20 issues",)
    assert not any("asked" in evidence for evidence in bug["Lantern version"].evidence)
    assert label not in get_fields(
        plan_templates(history=build_issues(2, asking=comment) + build_issues(18))
    )


def test_additional_kind_requires_history():
    history = (
        build_issues(9, title="How do I skip a link?")
        + build_issues(8, labels=("Type: Checker Request",))
        + build_issues(3, labels=("docs",))
        + build_issues(40)
    )
    plan = plan_templates(history=history)
    assert get_form_names(plan)[2:] == ["Question", "Checker request"]
    assert plan.forms[3].labels == ("Type: Checker Request",)
    assert plan.forms[2].evidence == "9 of 60 recent issues are of this kind"
    assert "Question" not in get_form_names(plan_templates(history=history, has_discussions=True))


def test_rule_files_reference_defined_fields_and_types():
    rules, forms = load_detection_rules(), load_forms().values()
    holders = (*rules.project_types, *rules.traits, *forms, *(form.for_content() for form in forms))
    field_ids = {field_id for holder in holders for field_id in holder.fields}
    field_ids |= {field_id for rule in rules.project_types for field_id in rule.feature_fields}
    assert field_ids | {field.topic for field in load_fields().values()} <= set(load_fields())
    type_ids = {name for trait in rules.traits for name in trait.project_types}
    type_ids |= {rule.fallback for rule in rules.project_types if rule.fallback}
    type_ids |= {name for weights in load_classifier().weights.values() for name in weights}
    assert type_ids <= {rule.id for rule in rules.project_types}


def test_notice_links_to_issue_search_and_releases():
    files = {"README.md": "A CLI tool: https://github.com/acme/lantern/releases", "FAQ.md": ""}
    bug, feature = (form.fields[0] for form in plan_templates(files=files).forms)
    assert bug.kind == feature.kind == "markdown"
    for path in ("issues?q=is%3Aissue", "blob/HEAD/FAQ.md", "releases"):
        assert f"](https://github.com/acme/lantern/{path})" in bug.description
    assert "search" in feature.description
    assert "latest" not in feature.description


def test_last_working_version_is_a_field_or_part_of_the_version_field():
    library = get_fields(plan_templates(files={"go.mod": "", "doc.go": ""}))
    assert "Last working version" in library
    assert "last working" not in library["lantern version"].description
    assert "last working version" in get_fields(plan_templates())["Lantern version"].description


@pytest.mark.parametrize("count, kind", [(35, "dropdown"), (150, "input")])
def test_repository_of_many_charts_asks_which(count, kind):
    files = {f"charts/app{index}/Chart.yaml": "" for index in range(count)}
    field = get_fields(plan_templates(files=files, name="acme/charts"))["Chart"]
    assert (field.kind, "app34" in field.options) == (kind, kind == "dropdown")


def test_single_platform_app_asks_for_that_platforms_version():
    files = {"README.md": "A menu bar app for macOS.", "Lantern.xcodeproj/project.pbxproj": ""}
    assert get_fields(plan_templates(files=files))["macOS version"].required


@pytest.mark.parametrize(
    "title, count, expected",
    [
        ("[BUG] It fails", 8, "[BUG] "),
        ("bug: it fails", 8, "bug: "),
        ("[BUG] It fails", 3, ""),
        ("Error: no file", 8, ""),
    ],
)
def test_title_prefix_follows_common_usage(title, count, expected):
    bug, feature = plan_templates(history=build_issues(count, title=title) + build_issues(12)).forms
    assert (bug.title, feature.title) == (expected, "")


def test_issue_type_follows_history():
    rows = [{"title": "It fails", "type": {"name": "Bug"}}] * 3 + [{"title": "A", "type": None}]
    bug, feature = plan_templates(history=parse_past_issues(rows)).forms
    assert (bug.type, feature.type) == ("Bug", "")
