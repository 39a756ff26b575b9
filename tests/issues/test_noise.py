"""Text that resembles a version, a step or the end of an error."""

from issuesmith.issues.environment import extract_environment
from issuesmith.issues.parser import parse_issue_body
from issuesmith_features.summaries.steps import extract_steps


def test_environment_excludes_runtime_like_package_and_clock_speed():
    packages = "\n".join(f"{name}: 1.{n}.0" for n, name in enumerate(["numpy", "rich", "yarl"]))
    body = f"### System info\n\n```\ndesk: 4.2.0\npython-dotenv: 0.9.1\n{packages}\n```"
    assert extract_environment(parse_issue_body(body), "acme/desk") == ("desk 4.2.0",)
    assert (
        extract_environment(parse_issue_body("### Environment\n\nCPU: 12 Threads@3.6Ghz"), "") == ()
    )


def test_steps_exclude_import_statement():
    assert (
        extract_steps(
            parse_issue_body("### Reproduction\n\n```\nimport desk as dk\ndk.Calendar()\n```"),
            None,
            shown_texts=(),
        )
        == ()
    )


def test_quoted_error_keeps_nested_quotation_marks():
    body = 'Saving raises "ValueError: Argument "rate" is required for raw data."'
    assert parse_issue_body(body).primary_error.startswith(
        'ValueError: Argument "rate" is required'
    )
