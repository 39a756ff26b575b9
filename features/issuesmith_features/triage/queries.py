"""Finds an indexed issue's possible duplicates and labels, and checks them against GitHub."""

import asyncio
from collections.abc import Collection
from itertools import islice

from issuesmith.github.errors import Deleted, Moved, NotFound
from issuesmith.github.issues import IssueRecord, get_issue
from issuesmith.github.repositories import Repo, list_labels
from issuesmith.issues.classification import IssueType, classify_by_tags
from issuesmith.issues.language import is_english
from issuesmith.issues.parser import parse_issue_body
from issuesmith.issues.schema import Issue
from issuesmith_features.triage.duplicates import find_cited_numbers
from issuesmith_features.triage.indexer import Indexer
from issuesmith_features.triage.label_names import match_type_label
from issuesmith_features.triage.pipeline import MIN_LABEL_HISTORY_COUNT
from issuesmith_features.triage.record import IndexRecord
from issuesmith_features.triage.spec import LabelOptions

MIN_TYPE_CONFIDENCE = 0.9


async def find_duplicates(indexer: Indexer, issue: Issue, record: IndexRecord) -> list[IssueRecord]:
    """Return the possible duplicates as they are on GitHub now, without those that are cited."""
    async with indexer.store.lock_triage() as triage:
        search = await asyncio.to_thread(triage.find_duplicates, record)
    excluded_numbers = find_cited_numbers(issue.visible_text, indexer.repo.info.full_name)
    candidates: dict[int, IssueRecord] = {}
    while True:
        numbers = [match.number for match in search.select_hints(excluded_numbers)]
        number = next((number for number in numbers if number not in candidates), None)
        if number is None:
            return [candidates[number] for number in numbers]
        try:
            candidates[number] = await get_issue(indexer.repo, number)
        except Deleted, Moved, NotFound:
            excluded_numbers.add(number)
            await indexer.store.remove_issues([number])


async def list_allowed_labels(repo: Repo, options: LabelOptions) -> list[str]:
    """List the labels that exist, are not archived, and that `options` allow."""
    return [label.name for label in await list_labels(repo) if options.allows_label(label.name)]


async def suggest_labels(
    indexer: Indexer, issue: Issue, record: IndexRecord, allowed_labels: Collection[str]
) -> list[str]:
    """Return those of `allowed_labels` that fit `issue` and that it does not have."""
    missing_labels = [label for label in allowed_labels if label not in issue.labels]
    if not missing_labels:
        return []
    async with indexer.store.lock_triage() as triage:
        labelled_records = (other for other in triage.index if other.labels)
        if next(islice(labelled_records, MIN_LABEL_HISTORY_COUNT - 1, None), None):
            return await asyncio.to_thread(triage.suggest_labels, record, missing_labels)
    issue_type = await asyncio.to_thread(_classify_untyped_issue, issue, indexer)
    type_label = issue_type and match_type_label(issue_type, missing_labels)
    return [type_label] if type_label else []


def _classify_untyped_issue(issue: Issue, indexer: Indexer) -> IssueType | None:
    """Return None if the type is uncertain, or if a label of `issue` already states one."""
    if classify_by_tags(Issue(body="", labels=issue.labels)):
        return None
    if tagged_type := classify_by_tags(issue):
        return tagged_type
    report = parse_issue_body(issue.body, templates=indexer.templates)
    if not (report.sections and is_english(report)):
        return None
    selection = indexer.get_models().selector.select(issue.title, report, repo=issue.repo)
    is_certain = selection.type_confidence >= MIN_TYPE_CONFIDENCE
    return selection.issue_type if is_certain and selection.issue_type != "other" else None
