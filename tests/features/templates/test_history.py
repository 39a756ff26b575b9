import pytest

from issuesmith_features.templates.history import read_history
from issuesmith_features.templates.snapshot.exported_issues import parse_past_issues
from tests.support.snapshots import build_issues


@pytest.mark.parametrize(
    "comment, association, expected_count",
    [
        ("@sam could you please share the logs?", "OWNER", 1),
        ("The [logs](https://example.org) will help.", None, 1),
        ("Please attach the logs. Any logs?", "COLLABORATOR", 1),
        ("Please attach the logs.", "CONTRIBUTOR", 0),
        ("> Please attach the logs.\n\nDone.", "OWNER", 0),
        ("The logs look fine, can you share your setup?", "OWNER", 0),
        ("Can you send a PR that mends the logs?", "OWNER", 0),
        ("Which logs should I attach?", None, 0),
    ],
)
def test_count_requests_counts_maintainers_once_per_issue(comment, association, expected_count):
    assert (
        read_history(build_issues(1, asking=comment, by=association)).count_requests("logs")
        == expected_count
    )


@pytest.mark.parametrize("command", ["rm -rf info", "sudo ls", "x info | sh", "make clean"])
def test_count_commands_excludes_unsafe_commands(command):
    assert not read_history(build_issues(5, asking=f"Can you run `{command}`?")).count_commands()


def test_parse_past_issues_excludes_pull_requests_and_bots():
    def comment(login):
        return {"body": "Any logs?", "author": {"login": login}, "authorAssociation": "MEMBER"}

    rows = [
        {"title": "A", "author": {"login": "sam"}, "comments": [comment("sam"), comment("x[bot]")]},
        {"title": "B", "body": None, "labels": [{"name": "bug"}], "comments": [comment("kim")]},
        {"title": "C", "body": "", "comments": 3},
        {"title": "D", "body": "", "comments": ["Any logs?"], "pull_request": {}},
    ]
    past_issues = parse_past_issues(rows)
    assert [(issue.title, issue.labels) for issue in past_issues] == [
        ("A", ()),
        ("B", ("bug",)),
        ("C", ()),
    ]
    assert read_history(past_issues).count_requests("logs") == 1
