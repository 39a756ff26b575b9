"""Triages a repository's open issues in one process, and writes nothing to GitHub."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing
from itertools import batched
from typing import Self

from pydantic import BaseModel

from issuesmith.github import issues
from issuesmith.github.client import PAGE_SIZE
from issuesmith.github.issues import IssueRecord
from issuesmith.github.repositories import Repo
from issuesmith.issues.schema import Issue
from issuesmith.text.markdown import remove_control_characters
from issuesmith.text.redaction import redact_secrets
from issuesmith_features.triage import queries
from issuesmith_features.triage.duplicates import find_cited_numbers
from issuesmith_features.triage.indexer import Indexer
from issuesmith_features.triage.label_names import is_workflow_label
from issuesmith_features.triage.record import IndexRecord
from issuesmith_features.triage.render import describe_state
from issuesmith_features.triage.spec import LabelOptions
from issuesmith_features.triage.storage import MAX_INDEXED_ISSUE_COUNT

# Takes a step's name, its count of finished items, and its total if that is known.
ProgressCallback = Callable[[str, int, int | None], None]


class IssueLink(BaseModel):
    number: int
    title: str
    url: str
    state: str

    @classmethod
    def from_api(cls, issue: IssueRecord, **fields: object) -> Self:
        title = " ".join(redact_secrets(remove_control_characters(issue.title)).split())
        state = describe_state(issue)
        return cls(number=issue.number, title=title, url=issue.html_url, state=state, **fields)


class DuplicateGroup(BaseModel):
    """`duplicates` are open, and each one's best match is `original` or another of them."""

    original: IssueLink
    duplicates: list[IssueLink]


class LabelSuggestion(IssueLink):
    labels: list[str]


class TitleSuggestion(IssueLink):
    suggested_title: str


class BacklogReport(BaseModel):
    repository: str
    open_count: int
    closed_count: int
    duplicate_groups: list[DuplicateGroup]
    labels: list[LabelSuggestion]
    titles: list[TitleSuggestion] = []


async def fetch_backlog(
    repo: Repo, *, open_limit: int, closed_limit: int, on_progress: ProgressCallback
) -> list[IssueRecord]:
    """Fetch the newest open and closed issues, up to each limit, newest first."""
    backlog: dict[int, IssueRecord] = {}
    limits: dict[issues.State, int] = {"open": open_limit, "closed": closed_limit}
    for state, limit in limits.items():
        max_count = min(len(backlog) + limit, MAX_INDEXED_ISSUE_COUNT)
        async with aclosing(issues.iter_issues(repo, state=state)) as iterator:
            while len(backlog) < max_count and (issue := await anext(iterator, None)):
                backlog[issue.number] = issue
                on_progress("Reading issues", len(backlog), None)
    on_progress("Reading issues", len(backlog), len(backlog))
    return [backlog[number] for number in sorted(backlog, reverse=True)]


async def triage_backlog(
    indexer: Indexer,
    backlog: Sequence[IssueRecord],
    options: LabelOptions,
    on_progress: ProgressCallback,
) -> BacklogReport:
    """Index `backlog`, and find duplicates and labels for its open issues."""
    repository = indexer.repo.info.full_name
    allowed_labels = await queries.list_allowed_labels(indexer.repo, options)
    await indexer.store.open()
    records: dict[int, IndexRecord] = {}
    for page in batched(backlog, PAGE_SIZE, strict=False):
        records |= {entry.record.number: entry.record for entry in await indexer.index_issues(page)}
        on_progress("Indexing", len(records), len(backlog))
    await indexer.calibrate_threshold()
    open_issues = [issue for issue in backlog if issue.state == "open"]
    best_matches, suggestions = {}, []
    for count, open_issue in enumerate(open_issues, 1):
        issue, record = Issue.from_api(open_issue, repository), records[open_issue.number]
        async with indexer.store.lock_triage() as triage:
            search = await asyncio.to_thread(triage.find_duplicates, record)
        if hints := search.select_hints(find_cited_numbers(issue.visible_text, repository)):
            best_matches[record.number] = hints[0].number
        if all(map(is_workflow_label, issue.labels)) and (
            labels := await queries.suggest_labels(indexer, issue, record, allowed_labels)
        ):
            suggestions.append(LabelSuggestion.from_api(open_issue, labels=labels))
        on_progress("Comparing", count, len(open_issues))
    return BacklogReport(
        repository=repository,
        open_count=len(open_issues),
        closed_count=len(backlog) - len(open_issues),
        duplicate_groups=_group_duplicates(best_matches, backlog),
        labels=suggestions,
    )


def _group_duplicates(
    best_matches: Mapping[int, int], backlog: Sequence[IssueRecord]
) -> list[DuplicateGroup]:
    """Return the largest group first. A match is always an earlier issue, so there is no cycle."""
    by_number = {issue.number: issue for issue in backlog}
    groups = defaultdict(list)
    for number in sorted(best_matches):
        original = best_matches[number]
        while original in best_matches:
            original = best_matches[original]
        groups[original].append(IssueLink.from_api(by_number[number]))
    return [
        DuplicateGroup(original=IssueLink.from_api(by_number[original]), duplicates=duplicates)
        for original, duplicates in sorted(groups.items(), key=lambda x: (-len(x[1]), -x[0]))
    ]
