import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from issuesmith.repository.config import check_config, parse_config
from issuesmith_features.registry import REGISTRY
from issuesmith_features.summaries.spec import SummaryOptions
from issuesmith_features.templates.spec import TemplateOptions

RepositoryConfig = REGISTRY.config_model
DOCS = Path(__file__).parents[2] / "docs"
SCHEMA = json.loads((DOCS / "issuesmith.schema.json").read_text(encoding="utf-8"))


def parse_text(text):
    return parse_config(RepositoryConfig, text, "issuesmith.yml")


@pytest.mark.parametrize(
    "text",
    [
        "summaries:\n  mode: off\n",
        "summaries:\n  mode: 'off'\n",
        "summaries:\n  mode: false\n",
        "summaries: off\n",
        "Summaries:\r\n  MODE: 'Off'\r\n",
        "\ufeff---\nsummaries: {mode: OFF}  # for now\ntemplates:\n",
    ],
)
def test_parse_config_accepts_each_spelling_of_off(text):
    config = parse_text(text)
    assert (config.summaries.mode, config.templates.mode) == ("off", "auto")


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n", "summaries: on\n"])
def test_parse_config_returns_defaults(text):
    assert parse_text(text).model_dump() == RepositoryConfig().model_dump()


def test_skip_lists_ignore_case():
    options = parse_text(
        "summaries:\n  skip-labels: [WontFix, 2024]\n  skip_authors: '@Ann'"
    ).summaries
    assert options.skips_label("wontfix")
    assert options.skips_label("2024")
    assert options.skips_author("ann")
    assert not options.skips_author("anna")


@pytest.mark.parametrize(
    ("text", "line", "expected"),
    [
        ("summaries:\n  mode: of\n", 2, "`summaries.mode` cannot be `of`; did you mean `off`?"),
        ("summaries: never\n", 1, "use auto, command or off"),
        ("templates:\n  mode:\n", 2, "`templates.mode` is empty"),
        ("\n\nSummary:\n  mode: off\n", 3, "did you mean `summaries`?"),
        (
            "summaries:\nmode: off\n",
            2,
            "indent it under `summaries:`, `templates:`, `duplicates:` or",
        ),
        ("summaries:\n  templates: off\n", 2, "remove its indentation"),
        ("summaries:\n  Min-Length: -1\n", 2, "whole number"),
        ("summaries:\n  min_length: yes\n", 2, "cannot be `true`"),
        ("summaries:\n  parts:\n    - steps\n    - eror\n", 4, "did you mean `error`?"),
        ("summaries:\n  parts: [logs]\n", 2, "use summary, title, observed"),
        ("summaries:\n  parts: []\n", 2, "is empty"),
        ("summaries:\n  skip_labels: [no]\n", 2, "quotes"),
        ("summaries:\n  - mode: off\n", 1, "takes settings"),
        ("summaries: off\nsummaries:\n  min_length: 5\n", 2, "already set on line 1"),
        ("summaries:\n\tmode: off\n", 2, "a tab indents this line"),
        ("summaries:\n  mode: off\n\tmin_length: 5\n", 3, "a tab indents this line"),
        ("summaries:\n\u00a0\u00a0mode: off\n", 2, "no-break space (U+00A0)"),
        ("summaries:\u00a0off\n", 1, "no-break space"),
        ("summaries:\u00a0off\ntemplates: off\n", 1, "no-break space"),
        ("summaries:\n  mode:\u3000off\n", 2, "ideographic space"),
        ('summaries:\n  min_length: "800"\n', 2, "because of its quotes; write 800"),
        ("```yaml\nsummaries: off\n```\n", 1, "remove the Markdown code fence"),
        ("off\n", 1, "holds no settings"),
    ],
)
def test_check_config_reports_line_and_fix(text, line, expected):
    [diagnostic] = check_config(RepositoryConfig, text)
    assert diagnostic.line == line
    assert expected in diagnostic.message


def test_apply_over_overrides_single_settings():
    owner = parse_text(
        "summaries: {mode: off, min_length: 5, skip_labels: [a]}\ntemplates: command"
    )
    merged = parse_text("summaries: {min_length: 400, skip_labels: [b]}\ntemplates:").apply_over(
        owner
    )
    assert (merged.summaries.mode, merged.templates.mode) == ("off", "command")
    assert (merged.summaries.min_length, merged.summaries.skip_labels) == (400, ("b",))


KEYS = [*RepositoryConfig.model_fields, *SummaryOptions.model_fields, *TemplateOptions.model_fields]
WORDS = st.sampled_from([*KEYS, "off", "steps", "a`\n@b", None, True, 3, 1.5, b"x"])
DATA = st.recursive(WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.dictionaries(st.sampled_from(KEYS[:2]), DATA) | DATA)
def test_check_config_reports_any_error_on_one_line(data):
    for diagnostic in check_config(RepositoryConfig, yaml.safe_dump(data, sort_keys=False)):
        assert "\n" not in diagnostic.message
        assert diagnostic.message.count("`") % 2 == 0


def test_published_schema_matches_model():
    """After a change, put the new `model_json_schema()` into the file."""
    published = {key: value for key, value in SCHEMA.items() if key != "$schema"}
    assert published == RepositoryConfig.model_json_schema()


@pytest.mark.parametrize(
    "text",
    [
        "summaries: off",
        "summaries: {mode: 'off', parts: steps, skip_labels: wontfix}\ntemplates:",
        "summaries: {mode: never}",
        "summaries: {parts: []}",
        "summaries: {min_length: -1}",
        "templates: {format: pdf}",
        "summary: {}",
    ],
)
def test_schema_and_parser_accept_the_same_files(text):
    accepted = jsonschema.Draft202012Validator(SCHEMA).is_valid(yaml.safe_load(text))
    assert accepted == (check_config(RepositoryConfig, text) == [])


def test_manual_lists_every_default():
    manual = (DOCS / "repository-settings.md").read_text(encoding="utf-8")
    example = yaml.safe_load(manual.partition("```yaml\n")[2].partition("```")[0])
    assert example == RepositoryConfig().model_dump(mode="json")
