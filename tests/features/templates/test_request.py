import pytest

from issuesmith_features.templates.edits.request import (
    RequestError,
    TemplateRequest,
    merge_previous_requests,
    parse_kind,
    parse_request,
    render_help,
    render_marker,
)


@pytest.mark.parametrize(
    "arguments, expected",
    [
        ("", TemplateRequest()),
        ("BUG", TemplateRequest(kinds=("bug",))),
        (
            "bug, documentation and feature request",
            TemplateRequest(kinds=("bug", "docs", "feature")),
        ),
        ("—format=MD question", TemplateRequest(kinds=("question",), format="markdown")),
        (
            "bug ask for `x --all` --format yaml",
            TemplateRequest(kinds=("bug",), format="form", text="ask for `x --all`"),
        ),
        (
            '--reset "ask for the GPU model"',
            TemplateRequest(text="ask for the GPU model", reset=True),
        ),
        ("please add a question template", TemplateRequest(kinds=("question",))),
        ("a bug report that asks for logs", TemplateRequest(kinds=("bug",), text="asks for logs")),
        ("add a crash report", TemplateRequest(text="add a crash report")),
        ("bug in Markdown", TemplateRequest(kinds=("bug",), format="markdown")),
        ("support for ARM", TemplateRequest(text="support for ARM")),
    ],
)
def test_parse_request_arguments(arguments, expected):
    assert parse_request(arguments) == expected


@pytest.mark.parametrize(
    "arguments", ["--force", "-h", "help", "@evil", "--format", "--format @evil", "a " * 300]
)
def test_invalid_arguments_are_rejected_without_echo(arguments):
    with pytest.raises(RequestError) as caught:
        parse_request(arguments)
    assert "evil" not in str(caught.value)


def test_parse_kind_accepts_file_name_and_hyphen():
    assert parse_kind("feature_request") == parse_kind("Feature-Request") == "feature"


def test_help_lists_kinds_and_is_not_a_command():
    assert "`docs`" in render_help()
    assert not any(line.startswith("/") for line in render_help().splitlines())


def test_marker_preserves_requests_and_format():
    first = TemplateRequest(format="markdown", text="ask for --> the GPU")
    second = merge_previous_requests(
        TemplateRequest(text="drop the logs"), f"Hello\n{render_marker(first)}"
    )
    assert (second.format, second.earlier) == ("markdown", (first,))
    assert render_marker(
        merge_previous_requests(TemplateRequest(text="drop the logs"), render_marker(second))
    ) == render_marker(second)
    assert merge_previous_requests(TemplateRequest(reset=True), render_marker(second)).earlier == ()


@pytest.mark.parametrize(
    "body",
    ["", "<!-- issuesmith:requests v1 AAAA -->", render_marker(TemplateRequest(kinds=("gone",)))],
)
def test_invalid_marker_is_ignored(body):
    assert merge_previous_requests(TemplateRequest(), body) == TemplateRequest()
