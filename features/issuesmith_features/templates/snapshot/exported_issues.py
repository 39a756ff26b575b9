"""Parses exported issues: REST API JSON, `gh` output or plain rows."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from issuesmith.issues.schema import Issue, IssueComment
from issuesmith.repository.snapshot import MAX_HISTORY_ISSUES, PastComment, PastIssue


def parse_past_issues(rows: Iterable[Mapping[str, Any]]) -> tuple[PastIssue, ...]:
    """Parse up to MAX_HISTORY_ISSUES of `rows`, skipping pull requests and bots' issues."""
    issues = (
        (Issue.from_json({"body": None, **row} if "title" in row else row), row) for row in rows
    )
    past_issues = (
        PastIssue(
            title=issue.title,
            body=issue.body,
            labels=issue.labels,
            comments=_parse_comments(row.get("comments"), issue),
            type=_parse_type(row.get("type") or row.get("issueType")),
        )
        for issue, row in issues
        if not issue.is_pull_request and not issue.author.is_bot
    )
    return tuple(islice(past_issues, MAX_HISTORY_ISSUES))


def _parse_comments(comments: object, issue: Issue) -> tuple[PastComment, ...]:
    """In the REST API's issue list, `comments` is a count and not a list."""
    parsed_comments = []
    for comment in comments if isinstance(comments, list) else ():
        row = comment if isinstance(comment, Mapping) else {"body": comment}
        reply = IssueComment.from_json(row)
        association = row.get("author_association") or row.get("authorAssociation")
        by_reporter = bool(reply.author.login) and reply.author.login == issue.author.login
        if not reply.author.is_bot:
            association_name = str(association).upper() if association else None
            parsed_comments.append(PastComment(reply.body, association_name, by_reporter))
    return tuple(parsed_comments)


def _parse_type(issue_type: object) -> str:
    return str(issue_type.get("name") or "") if isinstance(issue_type, Mapping) else ""
